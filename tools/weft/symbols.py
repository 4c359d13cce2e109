"""Names from a program's symbols, by the same rules in traces and in gdb.

src/weft/inspect has them again, for the messages that end a program.
"""

import os
import re
from fnmatch import fnmatchcase

_ARRAY = re.compile(r"(?:^|= )\((?:std::array<.*, (\d+)> \*|.*\(\*\)\[(\d+)\].*)\) (0x\w+) ")
LAMBDA = "a lambda"
SYSTEM_LIBRARIES = ("libc.so", "libstdc++.so", "libgcc_s.so", "ld-linux", "libweft")


def brief(function: str) -> str:
    """A C++ name without its parameters and template arguments."""
    function = function.replace("(anonymous namespace)::", "").replace("operator()", "operator{}")
    count = 1
    while count:
        function, count = re.subn(r"<[^<>]*>|\([^()]*\)(?: const)?|\[[^\[\]]*\]", "", function)
    name = (function.split() or ["??"])[-1].replace("operator{}", "operator()")
    return LAMBDA if name.endswith("operator()") else name


def is_lambda(name: str) -> bool:
    """Of a brief name. The others are g++'s and clang's for one passed as a function pointer."""
    return name.endswith((LAMBDA, "_FUN", "__invoke"))


def spellings(name: str) -> list[str]:
    """What gdb may call the global with this brief name."""
    return [f"'{name}'", f"'(anonymous namespace)::{name}'"]


def array_lengths(answers: str) -> dict[int, int]:
    """How many elements each array has, by its address, from gdb's answers to `print &name`."""
    return {int(start, 16): int(one or other) for one, other, start in _ARRAY.findall(answers)}


def part_of(name: str, offset: int, size: int, elements: int) -> str:
    """A place in a variable: 'table', 'table+8', or in an array 'forks[1]' or 'accounts[1]+8'."""
    if 1 < elements <= size:
        index, offset = divmod(offset, size // elements)
        name += f"[{index}]"
    return f"{name}+{offset}" if offset else name


class Wrappers:
    """The code that the user wants to see past, as patterns with commas between them."""

    def __init__(self, text: str) -> None:
        self.patterns = [each.strip() for each in text.split(",") if each.strip()]

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def include(self, function: str, source: str) -> bool:
        """Whether a pattern matches the function, or the end of its file's path."""
        return any(fnmatchcase(brief(function), pattern)
                   or fnmatchcase("/" + os.path.normpath(source), "*/" + pattern)
                   for pattern in self.patterns)
