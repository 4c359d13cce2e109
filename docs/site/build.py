"""Builds the site: the book, its animations, the API reference and the source."""

import argparse
import os
import shutil
import sys
from pathlib import Path

import book
import live
import outline
from reference import Reference
from source import Source
from weave import PICTURES, Weaver

from weft.errors import WeftError


def build_site(build: Path) -> Path:
    """Returns its front page."""
    site = build / "docs"
    shutil.rmtree(site, ignore_errors=True)
    (site / "html/live").mkdir(parents=True)

    parts = outline.parts()
    pages = [outline.Page(outline.FRONT),
             *(page for part in parts.values() for top in part for page in top.family())]
    linked = {path: page for page in pages for path in page.targets()}
    for path, page in linked.items():
        if not path.exists():
            raise WeftError(f"{page.path} links to {path}, which does not exist")
    source = Source(site, {path for path in linked.keys() - {page.path for page in pages}
                           if path.suffix not in PICTURES})
    reference = Reference(site, source)
    animations: dict[Path, live.Animation] = {}
    for page in pages:
        source.link_to_quotes(page)
        if page.is_lesson:
            animations |= live.record(page, build, site / "html")
    weaver = Weaver(pages, source, reference.addresses(), animations)
    book.build(site, parts, weaver, reference.listing())
    return site / "html/index.html"


def main() -> None:
    """Takes the build directory from the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory, with the steps built")
    try:
        print(f"Open {os.path.relpath(build_site(parser.parse_args().build.resolve()))}")
    except WeftError as error:
        sys.exit(f"weft: {error}")


if __name__ == "__main__":
    main()
