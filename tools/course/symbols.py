"""Finds a symbol's lines in C, C++ or assembly, so that sources need no markers.

It matches brackets rather than parsing, which is enough for code laid out by clang-format.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from weft.errors import WeftError

NOT_CODE = re.compile(r"""
    //[^\n]* | /\*.*?\*/ | R"(\w*)\(.*?\)\1" | "(?:\\.|[^"\\\n])*" | (?<![0-9])'(?:\\.|[^'\\\n])+'
  | ^[ \t]*\#(?:\\\n|[^\n])* | \[\[.*?\]\] | \b(?:public|private|protected):(?!:)
  | \b(?:alignas|decltype)\([^()]*\) | \b__attribute__\s*\(\(.*?\)\)
""", re.VERBOSE | re.DOTALL | re.MULTILINE)
TEMPLATE_ARGUMENTS = re.compile(r"(?<!operator)<[^<>]*>")
NAMESPACE = re.compile(r"\s*(?:(?:inline\s+)?namespace\b[\w\s:]*|extern\s*)$")
TYPE = re.compile(r"[^(=]*?\b(?:enum class|enum|struct|class|union)\s+([\w:]+)"
                  r"\s*(?:final\s*)?(?::.*)?$", re.DOTALL)
FUNCTION = re.compile(r"[^(=]*?((?:\w+::)*(?:operator(?:\(\)|[^(]+)|~?\w+))\s*\((?!\*)")
POINTER = re.compile(r"[^(=]*\(\*(\w+)\)")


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


def splice(path: Path, name: str, replacement: str) -> str:
    """The whole file, with `replacement` in place of the code of a symbol."""
    symbol = find(path, name)
    lines = read_source(path).split("\n")
    return "\n".join([*lines[:symbol.start], replacement.rstrip("\n"), *lines[symbol.end:]])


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


def cpp_symbols(source: str) -> Iterator[Symbol]:
    """Functions, types, variables and macros. Members are named `Type::member`."""
    lines = source.split("\n")
    code = NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), source)

    def symbol(name: str, begin: int, end: int, is_prototype: bool = False) -> Symbol:
        start = reach_up(lines, source.count("\n", 0, begin), r"\s*\[\[.*\]\]$")
        return Symbol(name, reach_up(lines, start, r"\s*//"), start,
                      source.count("\n", 0, end) + 1, is_prototype)

    def scope(begin: int, end: int, prefix: str) -> Iterator[Symbol]:
        for first, brace, last in declarations(code, begin, end):
            head = without_templates(code[first:brace])
            has_body = brace < last
            if NAMESPACE.match(head):
                yield from scope(brace + 1, last, prefix)
            elif match := TYPE.match(head):
                yield symbol(prefix + match[1], first, last, not has_body)
                if has_body:
                    yield from scope(brace + 1, code.rindex("}", 0, last), f"{prefix}{match[1]}::")
            elif match := FUNCTION.match(head):
                yield symbol(prefix + match[1], first, last, not has_body)
            else:
                for name in variable_names(head):
                    yield symbol(prefix + name, first, last, head.startswith("extern"))

    yield from scope(0, len(code), "")
    for macro in re.finditer(r"^#define (\w+)(?:\\\n|[^\n])*", source, re.MULTILINE):
        yield symbol(macro[1], macro.start(), macro.end())


def declarations(code: str, begin: int, end: int) -> Iterator[tuple[int, int, int]]:
    """For each one: where it starts, its first `{` (or else its end), and its last character."""
    depth, brace = 0, None
    for match in re.compile(r"[(){};]").finditer(code, begin, end):
        mark, at = match[0], match.start()
        if mark == "{" and depth == 0 and brace is None:
            brace = at
        depth += (mark in "({") - (mark in ")}")
        goes_on = mark == "}" and code[at + 1:end].lstrip()[:1] in tuple(";,{(")
        if depth == 0 and mark in ";}" and not goes_on:
            yield at - len(code[begin:at].lstrip()), at if brace is None else brace, at
            begin, brace = at + 1, None


def without_templates(head: str) -> str:
    """`std::map<int, List<T>> table` as `std::map table`."""
    while (shorter := TEMPLATE_ARGUMENTS.sub("", head)) != head:
        head = shorter
    return head


def variable_names(head: str) -> list[str]:
    """The names that `int a = 0, b[2]` or `void (*f)()` declares."""
    if pointer := POINTER.match(head):
        return [pointer[1]]
    plain = re.sub(r"\[[^\]]*\]|\([^()]*\)", "", head)
    declarators = [re.split(r"=| : ", part)[0] for part in plain.split(",")]
    return [name for part in declarators for name in re.findall(r"\b([A-Za-z_]\w*)\s*$", part)]
