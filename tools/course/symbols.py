"""Finds a symbol's lines in C, C++ or assembly, so that sources need no markers.

Universal Ctags reads the C and C++.
"""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weft.errors import WeftError

CTAGS = ("ctags", "--quiet", "--options=NONE", "--language-force=C++", "--sort=no",
         "--kinds-C++=+px-e",  # with prototypes and `extern`s, and without enumerators
         "--fields=+neKZ", "--output-format=json", "-o", "-")
# Ctags passes over some declarations that have these, so it gets a copy without them.
BEYOND_CTAGS = re.compile(r"""
    \b(alignas|_Alignas)\(.*?\)
  | (\btemplate\ |(?<=\w)(?<!operator))<[^<>{};"'\n]*>  # a template's parameters or arguments
  | (?<==\ )[\w:]+(?=\{)                                # the type in `= size_t{1}`
""", re.VERBOSE)
# A line that is part of the declaration below it, such as `template <class T>` or `[[noreturn]]`.
UNFINISHED = r"(?!\s*(#|//|/?\*))(?!.*[;{}:]\s*(//.*|/\*.*)?$)\s*\S"


@dataclass(frozen=True)
class Symbol:
    """Where a symbol is, as indices into the file's lines: `lines[start:end]` is its code."""

    name: str
    comment: int  # where the comment above it begins; `start` if it has none
    start: int
    end: int
    is_prototype: bool = False


def is_assembly(path: Path) -> bool:
    """Whether the file's name says that it is assembly."""
    return path.suffix in (".S", ".s")


def read_source(path: Path) -> str:
    """A text file, whatever its line endings, without a byte order mark."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise WeftError(f"{path} is not UTF-8 text") from error


def find(path: Path, name: str) -> Symbol:
    """`take`, `Slab::take` or `take#2`. A definition is preferred to a prototype."""
    wanted, _, which = name.partition("#")
    source = read_source(path)
    symbols = list(assembly_symbols(source) if is_assembly(path) else cpp_symbols(source))
    found = ([symbol for symbol in symbols if symbol.name == wanted]
             or [symbol for symbol in symbols if symbol.name.endswith("::" + wanted)])
    found = [symbol for symbol in found if not symbol.is_prototype] or found
    for number, symbol in enumerate(found, 1):
        if str(number) == (which or "1"):
            return symbol
    raise WeftError(f"{path} does not define {name}")


def extract(path: Path, name: str) -> str:
    """The code of a symbol, without the comment above it."""
    symbol = find(path, name)
    return "\n".join(read_source(path).split("\n")[symbol.start:symbol.end]) + "\n"


def reach_up(lines: list[str], start: int, pattern: str) -> int:
    """The first of the lines matching `pattern` that lie directly above line `start`."""
    while start > 0 and re.match(pattern, lines[start - 1]):
        start -= 1
    return start


def assembly_symbols(source: str) -> Iterator[Symbol]:
    """Macros, and labels with their `.globl` and `.type` lines, down to their `.size`."""
    lines = source.split("\n")
    for number, line in enumerate(lines):
        if match := re.match(r"\s*\.macro\s+(\w+)|([A-Za-z_]\w*):", line):
            name = match[1] or match[2]
            last = r"\s*\.endm" if match[1] else rf"\s*\.size\s+{name}\b"
            end = next((later + 1 for later in range(number, len(lines))
                        if re.match(last, lines[later])), len(lines))
            start = reach_up(lines, number, r"\s*\.(globl|type|p2align)\b")
            yield Symbol(name, reach_up(lines, start, r"\s*//"), start, end)


def ctags(source: str) -> list[dict[str, Any]]:
    """The tags of a C or C++ text, in order."""
    while BEYOND_CTAGS.search(source):  # Templates nest.
        source = BEYOND_CTAGS.sub("", source)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as copy:
        print(source, file=copy, flush=True)
        ran = subprocess.run([*CTAGS, copy.name], capture_output=True, encoding="utf-8")
    if ran.returncode != 0:
        raise WeftError(f"ctags, which must be Universal Ctags, failed: {ran.stderr.strip()}")
    return [json.loads(line) for line in ran.stdout.splitlines()]


def cpp_symbols(source: str) -> Iterator[Symbol]:
    """Functions, types, variables and macros. Members are named `Type::member`."""
    tags = ctags(source)
    namespaces = {tag["name"] for tag in tags if tag["kind"] == "namespace"}
    lines = source.split("\n")
    for tag in tags:
        if tag["kind"] == "namespace" or tag.get("scopeKind") == "function":
            continue
        scopes = [scope for scope in tag.get("scope", "").split("::")
                  if scope and scope not in namespaces and not scope.startswith("__anon")]
        name = re.sub(r"^operator (?=\W)", "operator", tag["name"])
        start = reach_up(lines, tag["line"] - 1, UNFINISHED)
        # Ctags does not say where a `using` ends.
        ends = (number + 1 for number in range(start, len(lines)) if ";" in lines[number])
        end = tag["end"] if "end" in tag else next(ends, len(lines))
        yield Symbol("::".join([*scopes, name]), reach_up(lines, start, r"\s*//"), start, end,
                     tag["kind"] in ("prototype", "externvar"))
