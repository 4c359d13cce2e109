"""Where the tests find the site that `make docs` built."""

import os
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from bs4 import BeautifulSoup

ROOT = Path(__file__).resolve().parents[2]
HTML = Path(os.environ["WEFT_BUILD_DIR"]).resolve() / "docs/html"
LESSONS = sorted(ROOT.glob("steps/[0-9][0-9]_*/README.md"))
MARKDOWN = [*(path for path in ROOT.glob("steps/**/README.md") if "mine" not in path.parts),
            *ROOT.glob("docs/*.md")]


def page_of(markdown):
    """The book's page for a Markdown file."""
    name = "index" if markdown.stem == "README" else markdown.stem
    return HTML / markdown.relative_to(ROOT).with_name(f"{name}.html")


BOOK = [*(HTML / f"{name}.html" for name in ("index", "overview", "reference", "source")),
        *sorted(map(page_of, MARKDOWN))]


def name_of(path):
    return str(path.relative_to(HTML if HTML in path.parents else ROOT))


@cache
def parsed(page):
    return BeautifulSoup(page.read_text("utf-8"), "html.parser")


def follow(page, link):
    """The file that a link on a page leads to, and the anchor in it."""
    file, _, anchor = unquote(link).partition("#")
    return (page.parent / file.partition("?")[0]).resolve() if file else page, anchor
