"""Runs Sphinx on the course and the manual."""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from lexers import Assembly, Transcript
from outline import FRONT, README, REFERENCE, SITE, SYLLABUS, Page
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace
from weave import PICTURES, Weaver

from course.step import ROOT
from weft.errors import WeftError

LABELS = {README: "Overview", SYLLABUS: "Syllabus and plans"}  # in place of their titles


def contents(pages: list[Page], caption: str = "") -> str:
    """The directive that puts pages in the sidebar, and in the order of next and previous."""
    entries = [f"{LABELS[page.path]} </{page.name}>" if page.path in LABELS else f"/{page.name}"
               for page in pages]
    options = [":hidden:", *[f":caption: {caption}"] * bool(caption)]
    return "\n".join(["", "```{toctree}", *options, "", *entries, "```", ""]) if pages else ""


def write(file: Path, text: str) -> None:
    """Makes its folder too."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")


def build(site: Path, parts: dict[str, list[Page]], weaver: Weaver, api_listing: str) -> None:
    """Writes `site`/html. Any warning is an error."""
    html = site / "html"
    endings = {FRONT: "".join(contents(pages, title) for title, pages in parts.items()),
               REFERENCE: f"\n{api_listing}"}
    for page in weaver.pages:
        ending = endings.get(page.path) or contents(page.children)
        write(site / "pages" / f"{page.name}.md", page.text + ending)
        for picture in (path for path in page.targets() if path.suffix in PICTURES):
            (html / picture.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(picture, html / picture.relative_to(ROOT))

    with docutils_namespace():
        app = Sphinx(str(site / "pages"), str(SITE), str(html), str(site / "doctrees"), "html",
                     status=None, warning=sys.stderr, warningiserror=True, keep_going=True)
        app.add_lexer("console", Transcript)
        app.add_lexer("asm", Assembly)
        app.connect("doctree-read", weaver.weave, priority=0)
        app.connect("html-page-context", add_excerpts)
        app.build()
    if app.statuscode:
        raise WeftError("Sphinx gave warnings")
    write(html / "_static/sections.js", f"window.bookSections = {json.dumps(weaver.sections)};\n")
    mend_theme(html / "_static")


def add_excerpts(app: Sphinx, page: str, *_: Any) -> None:
    """Only the search page needs the text of every section."""
    if page == "search":
        app.add_js_file("sections.js")


def mend_theme(static: Path) -> None:
    """Mends Debian 12's build of Furo, and leaves any other as it is.

    Its script and style have imports that only a web server can meet, and its style has lost the
    rule that follows a dark system.
    """
    script, style = static / "scripts/furo.js", static / "styles/furo.css"
    write(script, re.sub(r'^import \w+ from "(.*)";',
                         lambda match: (script.parent / match[1]).read_text("utf-8") + ";",
                         script.read_text("utf-8")))
    rules = re.sub(r"^@import url\(/(.*)\);",
                   lambda match: Path("/usr/share", match[1]).read_text("utf-8"),
                   style.read_text("utf-8"))
    write(style, re.sub(r'(?m)^  body\[data-theme="dark"\] ({[^}]*})', r"\g<0> @media "
                        r'(prefers-color-scheme: dark) { body[data-theme="auto"] \1 }', rules))
