"""Names from a program's symbols, by the same rules in traces and in gdb.

src/weft/inspect has them again, for the messages that end a program.
"""

import os
import re
from fnmatch import fnmatchcase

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
