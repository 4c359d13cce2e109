"""Builds the site: the course, the manual, the API reference and the source."""

import argparse
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from pages import Page
from pygments.formatters import HtmlFormatter

from course.step import ROOT, WEFT, Step

XRAYED_STEPS = ("01", "02", "06", "11")


def record_live_pages(step: Step, folder: Path) -> str:
    """Runs a step to make its interactive pages, and returns Markdown that links to them."""
    trace = folder.parent.parent / f"{step.number}.trace"
    subprocess.run(step.command([]), env=step.environment() | {"WEFT_TRACE": str(trace)},
                   stdout=subprocess.DEVNULL, check=True)
    view, xray = f"{step.number}-view.html", f"{step.number}-xray.html"
    subprocess.run([*WEFT, "view", trace, "-o", folder / view], check=True)
    text = f"\n\n## Explore it here\n\n- [Step through a run, event by event](live/{view})\n"
    if step.number in XRAYED_STEPS:
        subprocess.run([*WEFT, "xray", "--switch", "2", "-o", folder / xray, "--",
                        *step.command([])], env=step.environment(), stdout=subprocess.DEVNULL,
                       check=True)
        text += f"- [Watch its second switch, instruction by instruction](live/{xray})\n"
    return text


def with_subfolders(folder: Path) -> Page:
    return Page(folder / "README.md", [Page(path) for path in sorted(folder.glob("*/README.md"))])


def outline(build: Path, live: Path) -> list[Page]:
    """The course first, then the manual in the order in which the README lists it."""
    lessons = []
    for folder in sorted(ROOT.glob("steps/[0-9][0-9]_*")):
        lessons.append(with_subfolders(folder))
        lessons[-1].footer = record_live_pages(Step(folder, build), live)
    others = (ROOT / "steps/project", ROOT / "steps/gallery")
    course = Page(ROOT / "steps/README.md", [*lessons, *map(with_subfolders, others)])
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    manual = sorted(ROOT.glob("docs/*.md"), key=lambda path: readme.rfind(f"docs/{path.name}"))
    return [Page(ROOT / "README.md"), course, *map(Page, manual)]


def link_to_source(site: Path, html: Path) -> None:
    """Points each `source:` link at Doxygen's page for that file or folder, or at a plain copy."""
    pages = {}
    for file in ElementTree.parse(site / "tags.xml").findall("compound[@kind='file']"):
        path = Path(file.findtext("path", ""), file.findtext("name", ""))
        pages[path] = file.findtext("filename", "").replace(".html", "_source.html")
    for page in html.glob("dir_*.html"):
        for folder in re.findall(r"<title>Weft: (.*) Directory", page.read_text(encoding="utf-8")):
            pages[ROOT / folder] = page.name

    def address(match: re.Match[str]) -> str:
        if ROOT / match[1] in pages:
            return f'href="{pages[ROOT / match[1]]}"'
        copy(ROOT / match[1], html / f"files/{match[1]}.txt")
        return f'href="files/{match[1]}.txt"'

    for page in html.glob("*.html"):
        text = page.read_text(encoding="utf-8")
        page.write_text(re.sub(r'href="source:([^"]*)"', address, text), encoding="utf-8")


def copy(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory, with the steps built")
    build = parser.parse_args().build.resolve()
    site = build / "docs"
    html = site / "html"
    shutil.rmtree(site, ignore_errors=True)
    (html / "live").mkdir(parents=True)

    pages = [page for top in outline(build, html / "live") for page in top.family()]
    (site / "pages.dox").write_text("".join(page.doxygen() for page in pages), encoding="utf-8")
    (site / "code.css").write_text(HtmlFormatter().get_style_defs(".prose pre"), encoding="utf-8")
    for picture in {picture for page in pages for picture in page.pictures}:
        copy(picture, html / "files" / picture.relative_to(ROOT))
    subprocess.run(["doxygen", "docs/site/Doxyfile"], cwd=ROOT, check=True,
                   env=os.environ | {"WEFT_SITE": str(site)})
    link_to_source(site, html)
    print(f"Open {os.path.relpath(html)}/index.html")


if __name__ == "__main__":
    main()
