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


@cache
def declared() -> dict[Path, list[Symbol]]:
    """What each header declares in namespace weft."""
    sources = {path: read_source(path) for path in sorted(ROOT.glob("src/weft/*/*.hpp"))}
    return {path: list(cpp_symbols(source)) for path, source in sources.items()
            if "\nnamespace weft {" in source}


def copies(topic: Topic) -> dict[Path, str]:
    """What Doxygen should read for a topic, in place of each header."""
    opening = f"/** @addtogroup {topic.label}"
    if topic.header:
        source = read_source(ROOT / topic.header).replace("/** @file", opening)
        source = re.sub(r"^#define WEFT_\w+_H$", "", source, flags=re.MULTILINE)
        return {ROOT / topic.header: source.replace("*/", "*/ /** @{ */", 1) + "/** @} */\n"}
    names = topic.names.split()
    known = {symbol.name for symbols in declared().values() for symbol in symbols}
    if missing := set(names) - known:
        raise WeftError(f"docs/site/public.ini lists {min(missing)}, which no header declares")
    return {path: f"namespace weft {{ {opening} */ /** @{{ */{pruned(path, topic)}\n/** @}} */ }}\n"
            for name in names for path, symbols in declared().items()
            if any(symbol.name == name for symbol in symbols)}


def pruned(path: Path, topic: Topic) -> str:
    """A header's text, blank but for the topic's names."""
    source = ATTRIBUTE.sub("", read_source(path)).split("\n")
    lines = [""] * len(source)
    comments: dict[str, str] = {}
    for symbol in declared()[path]:
        place = slice(symbol.comment, symbol.end)
        owner, _, member = symbol.name.rpartition("::")
        if symbol.name in topic.names.split():
            lines[place] = PRIVATE.sub(lambda part: "\n" * part[0].count("\n"),
                                       "\n".join(source[place])).split("\n")
        if not lines[symbol.start]:
            continue
        own = " ".join(re.findall(r"///<? ?(.*)", "\n".join(
            [*source[symbol.comment:symbol.start], source[symbol.end - 1]])))
        comments[symbol.name] = own or comments.get(symbol.name, "")
        code = " ".join(source[symbol.start:symbol.end])
        is_routine = member in (f"~{owner}", "operator=") or (
            member == owner and re.search(rf"\b{owner}\((\)|(const )?{owner}&)", code))
        if symbol.name in topic.hidden.split() or (is_routine and not own):
            lines[place] = [""] * len(lines[place])
        elif not own:  # An overload shares the comment before it, and a constructor its type's.
            shared = comments[symbol.name] or (comments[owner] if member == owner else "")
            lines[symbol.start] = f"/** {shared} */" * bool(shared) + lines[symbol.start]
    return "\n".join(lines)
