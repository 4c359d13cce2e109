"""Which Markdown files make the book, in what order, and what each is called there."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from course import markdown, markup, quotes
from course.step import ROOT
from course.symbols import read_source

SITE = ROOT / "docs/site"
README, SYLLABUS = ROOT / "README.md", ROOT / "steps/README.md"
FRONT, REFERENCE, SOURCE = (SITE / f"pages/{name}.md" for name in ("index", "reference", "source"))


@dataclass
class Page:
    """A Markdown file, and those that stand under it in the contents."""

    path: Path
    children: list["Page"] = field(default_factory=list)

    @property
    def name(self) -> str:
        """Its address in the book, without `.html`."""
        if self.path == README:
            return "overview"
        if SITE in self.path.parents:
            return self.path.stem
        stem = "index" if self.path.name == "README.md" else self.path.stem
        return str(self.path.relative_to(ROOT).with_name(stem))

    @property
    def is_lesson(self) -> bool:
        """Whether it is that of a numbered step."""
        return self.path.match("steps/[0-9][0-9]_*/README.md")

    @cached_property
    def text(self) -> str:
        """Its Markdown."""
        return read_source(self.path)

    @property
    def title(self) -> str:
        """Its first heading."""
        return markdown.headings(self.text)[0]

    @cached_property
    def blocks(self) -> list[markup.Block]:
        """Its quotes, transcripts and figures. Only the course has them."""
        return markup.parse(self.text).blocks if ROOT / "steps" in self.path.parents else []

    @cached_property
    def passages(self) -> list[quotes.Passage]:
        """What it quotes, in order."""
        return [quotes.locate(block.request, self.path.parent)
                for block in self.blocks if block.kind == "quote"]

    def target(self, link: str) -> Path:
        """The file or folder that one of its relative links leads to."""
        file = unquote(link).partition("#")[0]
        path = Path(os.path.normpath(self.path.parent / file)) if file else self.path
        return path / "README.md" if (path / "README.md").exists() else path

    def targets(self) -> set[Path]:
        """Every file and folder of the tree that it links to, shows or quotes."""
        links = [link for _, link in markdown.links(self.text) if "://" not in link]
        return {*map(self.target, links), *(passage.path.resolve() for passage in self.passages)}

    def address_of(self, file: str) -> str:
        """A link from it to a file of the site."""
        return "../" * self.name.count("/") + file

    def family(self) -> list["Page"]:
        """Itself and all that stands under it."""
        return [self, *(page for child in self.children for page in child.family())]


def folder_page(folder: Path) -> Page:
    """A folder's README, with those of its subfolders in the order in which it mentions them."""
    page = Page(folder / "README.md")
    page.children = [folder_page(path.parent)
                     for path in as_listed(page, list(folder.glob("*/README.md")))]
    return page


def as_listed(page: Page, paths: list[Path]) -> list[Path]:
    """In the order of the page's last link to each. Any that it has no link to come last."""
    places = {page.target(link): line for line, link in markdown.links(page.text)}
    return sorted(paths, key=lambda path: (places.get(path, len(page.text)), path))


def parts() -> dict[str, list[Page]]:
    """The book's parts, by title. A new step or page of the manual is found by itself."""
    steps = sorted(path.parent for path in ROOT.glob("steps/*/README.md"))
    steps.sort(key=lambda folder: (not folder.name[0].isdigit(), folder.name == "gallery"))
    overview = Page(README)
    return {
        "The course": [Page(SYLLABUS),
                       *(folder_page(folder) for folder in steps if folder.name != "mine")],
        "The manual": [overview, *map(Page, as_listed(overview, list(ROOT.glob("docs/*.md"))))],
        "The code": [Page(REFERENCE), Page(SOURCE)],
    }
