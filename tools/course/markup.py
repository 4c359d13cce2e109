"""Reads the comments in a lesson that say where a fence or a picture comes from."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from markdown_it.token import Token

from course import markdown
from weft.errors import WeftError

COMMENT = re.compile(r"<!-- *(quote|run|figure|xray|foreign)\b:? *(.*?) *-->")
PICTURE_KINDS = ("figure", "xray")
FOLD = re.compile(r"<details>\s*<summary>[^<>\n]+</summary>")


@dataclass(frozen=True)
class Block:
    """A comment and what it governs: the inside of a fence, or a picture's path."""

    kind: str
    request: str
    line: int  # of the comment, from 1
    body: list[str]
    indent: str = ""

    @property
    def span(self) -> slice:
        """Where the inside of the fence is among the page's lines."""
        return slice(self.line + 1, self.line + 1 + len(self.body))


@dataclass
class Page:
    """A Markdown file."""

    lines: list[str]
    blocks: list[Block] = field(default_factory=list)
    foreign: set[str] = field(default_factory=set)  # names that belong to other software
    folds: list[range] = field(default_factory=list)  # the lines, from 0, of each <details>


def parse(text: str) -> Page:
    """Raises WeftError for a comment that governs nothing, since that would check nothing."""
    page = Page(text.split("\n"), folds=folds(text))
    tokens = [token for token in markdown.tokens(text) if not token.nesting]
    for token, following in zip(tokens, [*tokens[1:], None]):
        if token.type == "fence":
            require_closed(token)
        elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            line = markdown.lines_of(token).start + 1
            comment = COMMENT.fullmatch(token.content.strip())
            if not comment:
                raise WeftError(f"line {line}: a comment is one line, and starts with quote, run, "
                                "figure, xray or foreign")
            if comment[1] == "foreign":
                page.foreign.update(re.findall(r"\w+", comment[2]))
            else:
                page.blocks.append(governed(page, line, comment[1], comment[2], following))
    return page


def folds(text: str) -> list[range]:
    """The lines of each `<details>`.

    A tag with no blank line after it makes raw HTML of what follows, which nothing would check.
    A heading inside would start a section of the book, and so end the fold.
    """
    found = []
    opened = None
    for token in markdown.tokens(text):
        is_tag = token.type == "html_block" and re.search("</?details", token.content)
        if not is_tag and (token.type != "heading_open" or opened is None):
            continue
        lines = markdown.lines_of(token)
        if opened is None and FOLD.fullmatch(token.content.strip()):
            opened = lines.start
        elif opened is not None and token.content.strip() == "</details>":
            found.append(range(opened, lines.stop))
            opened = None
        else:
            raise WeftError(f"line {lines.start + 1}: write <details><summary>Answer</summary>, "
                            "Markdown with no heading, and </details>, with blank lines between")
    if opened is not None:
        raise WeftError(f"line {opened + 1}: this <details> is never closed")
    return found


def governed(page: Page, line: int, kind: str, request: str, token: Token | None) -> Block:
    """The block of the comment on `line`, which `token` follows."""
    if token and token.map and token.map[0] == line:
        if kind in PICTURE_KINDS and token.children and token.children[0].type == "image":
            return Block(kind, request, line, [unquote(str(token.children[0].attrs["src"]))])
        if kind not in PICTURE_KINDS and token.type == "fence":
            indent = page.lines[line].partition(token.markup)[0]
            return Block(kind, request, line, token.content.split("\n")[:-1], indent)
    raise WeftError(f"line {line}: the next line must be a "
                    + ("picture" if kind in PICTURE_KINDS else "fence"))


def require_closed(fence: Token) -> None:
    """Markdown lets a fence run on to the end of the page, where it would hide all the rest."""
    lines = markdown.lines_of(fence)
    inside = fence.content.removesuffix("\n").split("\n") if fence.content else []
    if len(lines) != len(inside) + 2:
        raise WeftError(f"line {lines.start + 1}: this fence is never closed")
