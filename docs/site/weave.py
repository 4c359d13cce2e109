"""What the book adds to a page's Markdown: captions, figures' frames, and links that lead round it.

A code host shows the same Markdown, so none of this is written in it.
"""

import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from urllib.parse import unquote

from docutils import nodes
from live import Animation
from outline import Page
from source import Source
from sphinx.application import Sphinx

from course.markdown import anchor_of
from course.markup import COMMENT
from course.step import ROOT

PICTURES = (".png", ".svg")
SHORT = 20  # A code span of up to this many characters is kept on one line.


def raw(html: str) -> nodes.raw:
    """HTML that goes into the page as it is."""
    return nodes.raw("", html, format="html")


def has_dark_theme(picture: Path) -> bool:
    """A drawing has one. A plot is made for paper, so the book's style turns it."""
    return b"prefers-color-scheme" in picture.read_bytes()


@dataclass
class Weaver:
    """Knows where everything in the site is."""

    pages: list[Page]
    source: Source
    api: dict[str, str]
    animations: dict[Path, Animation]
    sections: dict[str, list[list[str]]] = field(default_factory=dict)  # for the search's excerpts

    def weave(self, app: Sphinx, tree: nodes.document) -> None:
        """Changes a page that Sphinx has just read."""
        [page] = [page for page in self.pages if page.name == app.env.docname]
        self.name_sections(page, tree)
        for link in tree.findall(nodes.reference):
            if "://" not in link["refuri"]:
                link["refuri"] = self.address(page, link["refuri"])
        self.link_names(page, tree)
        self.link_steps(page, tree)
        self.caption_quotes(page, tree)
        for span in tree.findall(nodes.literal):
            span["classes"] += ["short"] * (len(span.astext()) <= SHORT)
        for image in list(tree.findall(nodes.image)):
            self.frame(page, image)

    def name_sections(self, page: Page, tree: nodes.document) -> None:
        """Gives each the anchor that a code host does."""
        found = self.sections[f"{page.name}.html"] = []
        for section in tree.findall(nodes.section):
            title = section[0].astext()
            anchor = anchor_of(title)
            repeats = sum(anchor_of(earlier[1]) == anchor for earlier in found)
            section["ids"] = [f"{anchor}-{repeats}" if repeats else anchor]
            prose_first = sorted(section[1:], key=lambda part: type(part) is not nodes.paragraph)
            parts = [part.astext() for part in prose_first
                     if not isinstance(part, (nodes.section, nodes.raw))]
            found.append([section["ids"][0], title, " ".join(" ".join(parts).split())])

    def address(self, page: Page, link: str) -> str:
        """Where a link into the tree leads in the site."""
        target = page.target(link)
        anchor = "".join(unquote(link).partition("#")[1:])
        names = [other.name for other in self.pages if other.path == target]
        return page.address_of(f"{names[0]}.html{anchor}" if names else self.source.address(target))

    def link_names(self, page: Page, tree: nodes.document) -> None:
        """Makes a link of each `code span` that is a public name.

        A plain word may mean something else, and a lesson may have its own `spawn`. So `weft::` may
        be left out only in the manual, and only from what looks like code.
        """
        for span in list(tree.findall(nodes.literal)):
            call = re.fullmatch(r"([\w:]+)(\(.*\))?", span.astext())
            if not call or isinstance(span.parent, (nodes.reference, nodes.title)):
                continue
            is_short = page.name.startswith("docs/") and re.search(r"[A-Z_(]", call[0])
            address = self.api.get(call[1]) or (is_short and self.api.get(f"weft::{call[1]}"))
            if address:
                span.replace_self(nodes.reference(
                    "", "", span.deepcopy(), refuri=page.address_of(address), classes=["name"]))

    def link_steps(self, page: Page, tree: nodes.document) -> None:
        """Makes a link of each number in a table's column headed "Step"."""
        lessons = {other.path.parent.name[:2]: page.address_of(f"{other.name}.html")
                   for other in self.pages if other.is_lesson}
        for table in tree.findall(nodes.table):
            for heading, *cells in zip(*table.findall(nodes.row)):
                if heading.astext() != "Step":
                    continue
                for text in [text for cell in cells for text in cell.findall(nodes.Text)
                             if isinstance(text.parent, nodes.paragraph)]:
                    text.parent.replace(text, [
                        nodes.reference("", word, refuri=lessons[word]) if word in lessons
                        else nodes.Text(word) for word in re.split(r"(\d+)", text) if word])

    def caption_quotes(self, page: Page, tree: nodes.document) -> None:
        """Puts the file and lines of each quote in the place of its comment."""
        comments = [node for node in tree.findall(nodes.raw)
                    if (comment := COMMENT.match(node.astext().strip())) and comment[1] == "quote"]
        for number, (node, passage) in enumerate(zip(comments, page.passages, strict=True), 1):
            labels = [f"{run.start + 1}" + f"–{run.stop}" * (len(run) > 1) for run in passage.runs]
            labels[0] = f"{escape(str(passage.path.resolve().relative_to(ROOT)))}:{labels[0]}"
            addresses = [self.source.address(passage.path, run.start + 1) for run in passage.runs]
            links = ", ".join(f'<a href="{page.address_of(address)}">{label}</a>'
                              for address, label in zip(addresses, labels))
            if passage.part_of:
                links += f" <span>in {escape(', '.join(passage.part_of))}</span>"
            node.replace_self(raw(f'<p class="quoted-from" id="quote-{number}">{links}</p>'))

    def frame(self, page: Page, image: nodes.image) -> None:
        """Makes a figure of a picture: it links to itself, over its description and animation."""
        paragraph = image.parent
        picture = page.target(image["uri"])
        file = str(picture.relative_to(ROOT))
        shown = escape(page.address_of(file))
        description = escape(image["alt"])
        look = "themed" if has_dark_theme(picture) else "on-white"
        tag = f'<img class="{look}" src="{shown}" alt="{description}">'
        parts = [f'<figure><a class="enlarge" href="{shown}" title="Enlarge">{tag}</a>',
                 f"<figcaption>{description}</figcaption>"]
        if animation := self.animations.get(picture):
            address = page.address_of(animation.file)
            offer = ("X-ray: step through a real switch, one instruction at a time"
                     if animation.is_xray else "Viewer: step through a run, one event at a time")
            parts.append(f'<details class="live"><summary>{offer}</summary>'
                         f'<iframe data-src="{address}" title="{offer}"></iframe>'
                         f'<a href="{address}">Fill the window</a></details>')
        if len(paragraph) == 1:
            paragraph.replace_self(raw("".join([*parts, "</figure>"])))
        else:
            image.replace_self(raw(tag))
