"""Turns the tree's Markdown into Doxygen pages.

Doxygen's own Markdown differs from a code host's in links, anchors and fences. So the text is
rendered here, as a code host would, and Doxygen gets the headings for its index and search.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from course.markdown import anchor_of
from course.step import ROOT

LEXERS = {"asm": "gas", "": "text", "gdb": "text"}
PICTURES = (".png", ".svg")


def colour(code: str, language: str, _attributes: str) -> str:
    lexer = get_lexer_by_name(LEXERS.get(language, language), stripnl=False)
    return str(highlight(code, lexer, HtmlFormatter(nowrap=True)))


MARKDOWN = MarkdownIt("commonmark", {"highlight": colour}).enable("table")


def page_id(path: Path) -> str:
    if path == ROOT / "README.md":
        return "index"
    name = str(path.relative_to(ROOT).with_suffix("")).removesuffix("/README")
    return re.sub(r"[^a-z0-9]+", "-", name.lower())


def plain(heading: Token) -> str:
    text = "".join(child.content for child in heading.children or [])
    return re.sub(r"([\\@<>#%&]|::)", r"\\\1", text)


@dataclass
class Page:
    path: Path
    children: list["Page"] = field(default_factory=list)
    footer: str = ""  # more Markdown, for the site only
    pictures: set[Path] = field(default_factory=set)

    def address(self, link: str) -> str:
        """Where a link leads on the site. Only Doxygen knows that for source, so those wait."""
        if "://" in link or link.startswith("live/"):
            return link
        file, _, anchor = unquote(link).partition("#")
        target = (self.path.parent / file).resolve() if file else self.path
        if (target / "README.md").exists():
            target /= "README.md"
        if target.suffix == ".md":
            return f"{page_id(target)}.html" + (f"#{page_id(target)}_{anchor}" if anchor else "")
        if target.suffix in PICTURES:
            self.pictures.add(target)
            return f"files/{target.relative_to(ROOT)}"
        return f"source:{target.relative_to(ROOT)}"

    def html(self, tokens: list[Token]) -> str:
        for child in (child for token in tokens for child in token.children or []):
            for attribute in {"href", "src"} & child.attrs.keys():
                child.attrs[attribute] = self.address(str(child.attrs[attribute]))
        rendered = MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
        # Neither may end Doxygen's comment, nor be read as one of its commands.
        safe = rendered.replace("*/", "*&#47;").replace("/*", "&#47;*").replace("\\", "&#92;")
        return f'\\htmlonly[block]\n<div class="prose">{safe}</div>\n\\endhtmlonly\n'

    def doxygen(self) -> str:
        tokens = MARKDOWN.parse(self.path.read_text(encoding="utf-8") + self.footer)
        tokens = [token for token in tokens if not token.content.startswith("<!--")
                  or token.type != "html_block"]
        starts = [index for index, token in enumerate(tokens)
                  if token.type == "heading_open" and token.level == 0]
        name = page_id(self.path)
        parts: list[str] = []
        used = set()
        for start, end in zip(starts, [*starts[1:], len(tokens)]):
            heading = tokens[start + 1]
            label = f"{name}_{anchor_of(heading.content)}"
            label += f"-{start}" if label in used else ""
            used.add(label)
            if not parts:
                command = "mainpage" if name == "index" else f"page {name}"
            else:
                command = f"{'section' if tokens[start].tag == 'h2' else 'subsection'} {label}"
            parts.append(f"\\{command} {plain(heading)}\n\n{self.html(tokens[start + 3:end])}")
        parts += [f"- \\subpage {page_id(child.path)}" for child in self.children]
        return "/**\n" + "\n".join(parts) + "\n*/\n"

    def family(self) -> list["Page"]:
        return [self, *(page for child in self.children for page in child.family())]
