"""What is in a Markdown text, read as a code host reads it."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token


def tokens(text: str) -> list[Token]:
    """Its blocks, in order."""
    return MarkdownIt("commonmark").enable("table").parse(text)


def lines_of(block: Token) -> range:
    """The indices of the lines that a block fills."""
    assert block.map
    return range(*block.map)


def fences(text: str, *languages: str) -> list[Token]:
    """The fences in these languages. Each has its language in `info` and its code in `content`."""
    return [block for block in tokens(text) if block.type == "fence" and block.info in languages]


def headings(text: str) -> list[str]:
    """As they are written, without the #."""
    blocks = tokens(text)
    return [inside.content for block, inside in zip(blocks, blocks[1:])
            if block.type == "heading_open"]


def sections(text: str) -> list[str]:
    """What stands under each second-level heading, as it is written."""
    places = [lines_of(block) for block in tokens(text)
              if block.type == "heading_open" and block.tag == "h2"]
    lines = text.split("\n")
    ends = [*(place.start for place in places[1:]), len(lines)]
    return ["\n".join(lines[place.stop:end]).strip() for place, end in zip(places, ends)]


def anchor_of(heading: str) -> str:
    """The anchor that a code host gives to a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def links(text: str) -> list[tuple[int, str]]:
    """Where each link and picture leads, with its line."""
    return [(line, str(part.attrs[attribute])) for line, part in _prose(text)
            for attribute in ("href", "src") if attribute in part.attrs]


def code_spans(text: str) -> list[tuple[int, str]]:
    """What is in each `code span`, with its line."""
    return [(line, part.content) for line, part in _prose(text) if part.type == "code_inline"]


def _prose(text: str) -> Iterator[tuple[int, Token]]:
    line = 1
    for block in tokens(text):
        line = block.map[0] + 1 if block.map else line  # A table's cell is on its row's line.
        for part in block.children or []:
            line += part.type in ("softbreak", "hardbreak")
            yield from ((line, each) for each in (part, *(part.children or [])))
