"""Copies the headers with only what public.ini lists left in them, each on its own line still."""

import configparser
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from outline import SITE

from course.step import ROOT
from course.symbols import Symbol, cpp_symbols, read_source
from weft.errors import WeftError

PRIVATE = re.compile(r"^ (private|protected):.*?(?=^ public:|^};)", re.MULTILINE | re.DOTALL)
# Doxygen would make up a name for a nameless union, and show that.
UNION = re.compile(r"^  union {$(.*?)^  };", re.MULTILINE | re.DOTALL)
ATTRIBUTE = re.compile(r"\[\[[\w:, ]+\]\] ?")


@dataclass(frozen=True)
class Topic:
    """A section of public.ini."""

    title: str
    manual: str
    header: str = ""
    names: str = ""
    hidden: str = ""

    @property
    def label(self) -> str:
        """What Doxygen calls its group."""
        return re.sub(r"[^a-z0-9]+", "-", self.title.lower())


def topics() -> list[Topic]:
    """In order."""
    ini = configparser.ConfigParser()
    ini.read_string(read_source(SITE / "public.ini"))
    return [Topic(title, **ini[title]) for title in ini.sections()]


@dataclass(frozen=True)
class Header:
    """A C++ header of the kernel."""

    path: Path
    namespace: str
    symbols: list[Symbol]

    def listed(self, names: list[str]) -> list[Symbol]:
        """Its symbols among these names, which are written as they are inside namespace weft."""
        return [symbol for symbol in self.symbols
                if f"{self.namespace}::{symbol.name}".removeprefix("weft::") in names]


@cache
def headers() -> list[Header]:
    """All of them. Where one opens two namespaces, the first only names a type of another's."""
    sources = {path: read_source(path) for path in sorted(ROOT.glob("src/weft/*/*.hpp"))}
    return [Header(path, namespaces[-1], list(cpp_symbols(source)))
            for path, source in sources.items()
            if (namespaces := re.findall(r"^namespace (weft[\w:]*) {", source, re.MULTILINE))]


def copies(topic: Topic) -> dict[Path, str]:
    """What Doxygen should read for a topic, in place of each header."""
    opening = f"/** @addtogroup {topic.label}"
    if topic.header:
        source = read_source(ROOT / topic.header).replace("/** @file", opening)
        source = re.sub(r"^#define WEFT_\w+_H$", "", source, flags=re.MULTILINE)
        return {ROOT / topic.header: source.replace("*/", "*/ /** @{ */", 1) + "/** @} */\n"}
    texts = {}
    for name in topic.names.split():
        found = [header for header in headers() if header.listed([name])]
        if not found:
            raise WeftError(f"docs/site/public.ini lists {name}, which no header declares")
        for header in found:
            texts[header.path] = (f"namespace {header.namespace} {{ {opening} */ /** @{{ */"
                                  f"{pruned(header, topic)}\n/** @}} */ }}\n")
    return texts


def pruned(header: Header, topic: Topic) -> str:
    """A header's text, blank but for the topic's names."""
    text = ATTRIBUTE.sub("", read_source(header.path))
    source = PRIVATE.sub(lambda part: "\n" * part[0].count("\n"), text).split("\n")
    lines = [""] * len(source)
    for symbol in header.listed(topic.names.split()):
        lines[symbol.comment:symbol.end] = source[symbol.comment:symbol.end]
    hidden = header.listed(topic.hidden.split())
    comments: dict[str, str] = {}
    for symbol in (symbol for symbol in header.symbols if lines[symbol.start]):
        owner, _, member = symbol.name.rpartition("::")
        own = " ".join(re.findall(r"///<? ?(.*)", "\n".join(
            [*source[symbol.comment:symbol.start], source[symbol.end - 1]])))
        comments[symbol.name] = own or comments.get(symbol.name, "")
        if symbol in hidden or (not own and is_routine(owner, member, lines[symbol.start])):
            lines[symbol.comment:symbol.end] = [""] * (symbol.end - symbol.comment)
        elif not own:  # An overload shares the comment before it, and a constructor its type's.
            shared = comments[symbol.name] or (comments[owner] if member == owner else "")
            lines[symbol.start] = f"/** {shared} */" * bool(shared) + lines[symbol.start]
    return UNION.sub(r"/** @name In one union */ /** @{ */\1/** @} */", "\n".join(lines))


def is_routine(owner: str, member: str, line: str) -> bool:
    """Whether a member only destroys, copies, moves or makes an empty one."""
    return member in (f"~{owner}", "operator=") or (
        member == owner and re.search(rf"\b{owner}\((\)|(const )?{owner}&)", line) is not None)
