"""Reads a lesson: its prose, and the comments that say where a fence or a picture comes from."""

import re
from dataclasses import dataclass, field

from weft.errors import WeftError

COMMENT = re.compile(r"<!-- *(quote|run|figure)\b:? *(.*?) *-->\s*$")
FENCE = re.compile(r"( *)(`{3,})[^`]*$")
PICTURE = re.compile(r"\s*!\[.*\]\((.+)\)\s*$")


@dataclass(frozen=True)
class Block:
    """A comment and what it governs: the inside of a fence, or for a figure the picture's path."""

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
    prose: list[tuple[int, str]] = field(default_factory=list)  # numbered lines outside fences
    blocks: list[Block] = field(default_factory=list)


def parse(text: str) -> Page:
    """Raises WeftError for a comment that governs nothing, since that would check nothing."""
    page = Page(text.split("\n"))
    lines, at = page.lines, 0
    while at < len(lines):
        if FENCE.match(lines[at]):
            at = closing_fence(lines, at)
        elif comment := COMMENT.match(lines[at].lstrip()):
            page.blocks.append(governed(lines, at + 1, comment[1], comment[2]))
        elif re.match(r"\s*<!--(?! *foreign:)", lines[at]):
            raise WeftError(f"line {at + 1}: a comment is one line, and starts with quote, run, "
                            "figure or foreign")
        else:
            page.prose.append((at + 1, lines[at]))
        at += 1
    return page


def governed(lines: list[str], at: int, kind: str, request: str) -> Block:
    """The block whose fence or picture is at index `at`."""
    match = (PICTURE if kind == "figure" else FENCE).match("".join(lines[at:at + 1]))
    if not match:
        raise WeftError(f"line {at}: the next line must be a "
                        + ("picture" if kind == "figure" else "fence"))
    if kind == "figure":
        return Block(kind, request, at, [match[1]])
    inside = lines[at + 1:closing_fence(lines, at)]
    return Block(kind, request, at, [line.removeprefix(match[1]) for line in inside], match[1])


def closing_fence(lines: list[str], opening: int) -> int:
    """The index of the line that ends the fence."""
    ticks = "`" * lines[opening].count("`")
    for at in range(opening + 1, len(lines)):
        if lines[at].strip() == ticks:
            return at
    raise WeftError(f"line {opening + 1}: this fence is never closed")
