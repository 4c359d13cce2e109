"""Turns a process's addresses into file:line with addr2line, and into names with nm and gdb."""

import linecache
import os
import re
import shutil
import subprocess
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from weft.sources import is_users_file
from weft.symbols import (SYSTEM_LIBRARIES, Wrappers, array_lengths, brief, is_lambda, part_of,
                          spellings)
from weft.trace.format import Array

_FRAME = re.compile(r"^(.*)\n(.+):([1-9]\d*)(?: \(discriminator \d+\))?$", re.MULTILINE)
_SYMBOL = re.compile(r"^([0-9a-f]{16}) ([0-9a-f]{16}) \w (.+)$", re.MULTILINE)
_PLAIN = re.compile(r"(?!weft::|std::|_)[\w:]+")  # A name that may be of the program's own array.
_PAGE = 1 << 10  # gdb is slow to start, so it is asked about all variables in so many bytes.


class _Frame(NamedTuple):
    function: str
    source: str
    line: str

    def __str__(self) -> str:
        return f"{os.path.basename(self.source)}:{self.line}"


@dataclass
class _Module:
    """A program or library, which may have changed or gone since the run."""

    bias: int
    start: int
    end: int
    modified: int
    path: str
    failure: str = ""  # Why a tool could not be asked.
    _arrays: dict[int, dict[int, int]] = field(default_factory=dict)  # By page.

    @property
    def name(self) -> str:
        """Its file's name."""
        return os.fsencode(os.path.basename(self.path)).decode(errors="replace")

    def ask(self, tool: str, *arguments: str, text: str = "") -> str:
        """What a tool prints; nothing if it cannot be trusted or run."""
        if not os.path.isfile(self.path) or os.stat(self.path).st_mtime_ns != self.modified:
            self.failure = f"{self.path} has changed or gone since the run"
            return ""
        try:
            return subprocess.run([tool, *arguments], input=text, capture_output=True,
                                  errors="replace").stdout
        except FileNotFoundError:
            self.failure = f"{tool} (from binutils) is not installed"
            return ""

    def elements(self, variable: int) -> int:
        """The length of the array that starts at this address; 1 if it is not known to be one."""
        if (page := variable // _PAGE) not in self._arrays:
            near = self.symbols[bisect(self.symbols, (page * _PAGE,)):
                                bisect(self.symbols, ((page + 1) * _PAGE,))]
            names = filter(_PLAIN.fullmatch, (brief(name) for _, _, name in near))
            questions = [f"-ex=print &{each}" for name in names for each in spellings(name)]
            self._arrays[page] = array_lengths(
                self.ask("gdb", "-nx", "-batch", *questions, "-se", self.path)
                if questions and shutil.which("gdb") else "")
        return self._arrays[page].get(variable - self.bias, 1)

    @cached_property
    def symbols(self) -> list[tuple[int, int, str]]:
        """The start, end and name of each function and variable, in order."""
        listing = self.ask("nm", "--demangle", "--print-size", "--defined-only", "--", self.path)
        return sorted((first := int(start, 16) + self.bias, first + int(size, 16), name)
                      for start, size, name in _SYMBOL.findall(listing))


class Sites:
    """The code and globals of one process. Where no line is known, a site reads 'program+0x1234'.
    """

    def __init__(self, modules: Array) -> None:
        self.notes: list[str] = []  # Why lines are missing.
        entries = [_Module(bias, start, end, modified, os.fsdecode(path.partition(b"\0")[0]))
                   for bias, start, end, modified, path in modules.tolist()]
        self._modules = [each for each in entries if each.end]
        recorded = "".join(each.path for each in entries if not each.end)
        self.wrappers = Wrappers(os.environ.get("WEFT_WRAPPERS", recorded))
        self._frames: dict[int, list[_Frame]] = {}  # Those inlined at a site, innermost first.
        self._known: dict[int, str] = {0: ""}
        self._starts: dict[int, str] = {}

    def __getitem__(self, address: int) -> str:
        if address not in self._known:
            self.look_up([address])
        return self._known[address]

    def look_up(self, addresses: Iterable[int]) -> None:
        """Resolve many sites at once, which takes one run of addr2line for each module."""
        wanted = set(addresses) - self._known.keys()
        self._known.update(dict.fromkeys(wanted, ""))
        for module, inside in self._resolve(wanted):
            for address in inside:
                frames = self._frames[address]
                users = [frame for frame in frames if is_users_file(frame.source)]
                choices = self._unwrapped(users) or users or frames[-1:]
                self._known[address] = str(choices[0]) if choices else self._offset(address)
            note = (f"{module.failure or module.path + ' was built without -g'}, so its call sites "
                    "have no file:line")
            if note not in self.notes and not module.name.startswith(SYSTEM_LIBRARIES) \
                    and not any(map(self._frames.get, inside)):
                self.notes.append(note)

    def outside_wrappers(self, addresses: Iterable[int]) -> list[int]:
        """Those of these sites that are on a line of the user's which is not a wrapper's."""
        wanted = [each for each in addresses if (module := self._module_of(each))
                  and not module.name.startswith(SYSTEM_LIBRARIES)]
        return [address for _, inside in self._resolve(wanted) for address in inside
                if any(is_users_file(frame.source)
                       for frame in self._unwrapped(self._frames[address]))]

    def in_standard_library(self, addresses: list[int]) -> bool:
        """Whether any of these sites is in a function of its headers that was not inlined."""
        self._resolve(addresses)
        return any("/include/c++/" in frame.source
                   for address in addresses for frame in self._frames.get(address, [])[-1:])

    def code(self, address: int) -> str:
        """The text of a site's line, or '' if its source cannot be read."""
        frame = self._shown(address)
        if not frame or not os.path.isfile(frame.source):
            return ""
        return " ".join(linecache.getline(frame.source, int(frame.line)).split())

    def function(self, address: int) -> str:
        """The function that a site's line is in, or '' if it has no name."""
        name = brief(frame.function) if (frame := self._shown(address)) else "??"
        return "" if name == "??" or is_lambda(name) else name

    def variable(self, address: int) -> str:
        """The global that an address is in: 'counter', 'forks[1]', or '' if there is none."""
        (name, offset, size), module = self._symbol(address), self._module_of(address)
        is_own = name and module and not module.name.startswith(SYSTEM_LIBRARIES)
        return part_of(name, offset, size,
                       module.elements(address - offset) if module and is_own else 1)

    def starts(self, addresses: Iterable[int]) -> dict[int, str]:
        """What to call the threads that start at these addresses: the function, or a line."""
        symbols = {each: self._symbol(each) for each in set(addresses) - self._starts.keys()}
        # An address inside a function is the site that made the thread.
        sites = [address for address, (_, offset, _) in symbols.items() if offset]
        entries = [address + 1 for address, (name, offset, _) in symbols.items()
                   if not offset and (not name or is_lambda(name))]
        self._resolve(sites + entries)
        self._starts.update({address: name for address, (name, *_) in symbols.items()})
        self._starts.update({address: self[address] for address in sites})
        for site in entries:
            frames = self._frames.get(site)
            self._starts[site - 1] = str(frames[-1]) if frames else self._offset(site)
        return self._starts

    def _shown(self, address: int) -> _Frame | None:
        place = self[address]
        return next((each for each in self._frames.get(address, []) if str(each) == place), None)

    def _unwrapped(self, frames: list[_Frame]) -> list[_Frame]:
        return [each for each in frames if not self.wrappers.include(each.function, each.source)]

    def _module_of(self, address: int) -> _Module | None:
        return next((each for each in self._modules
                     if max(each.start, each.bias + 1) <= address < each.end), None)

    def _offset(self, address: int) -> str:
        module = self._module_of(address)
        return f"{module.name}+{address - module.bias:#x}" if module else ""

    def _symbol(self, address: int) -> tuple[str, int, int]:
        """The name of what an address is in, how far in, and its size."""
        module = self._module_of(address)
        symbols = module.symbols if module else []
        before = bisect(symbols, (address + 1,))
        start, end, name = symbols[before - 1] if before else (0, 0, "")
        # C's static local is `lock.0`, and a library's variable `stderr@GLIBC_2.2.5`.
        name = re.split("[.@]", brief(name))[0]
        return (name, address - start, end - start) if address < end else ("", 0, 0)

    def _resolve(self, addresses: Iterable[int]) -> list[tuple[_Module, list[int]]]:
        """Fill in `_frames`. Returns the addresses by module."""
        owners = {address: self._module_of(address) for address in addresses}
        found = [(module, [address for address, owner in owners.items() if owner is module])
                 for module in self._modules]
        for module, inside in found:
            if new := [address for address in inside if address not in self._frames]:
                self._frames.update(dict.fromkeys(new, []))
                self._frames.update(zip(new, _frames_at(module, new)))
        return [(module, inside) for module, inside in found if inside]


def _frames_at(module: _Module, sites: list[int]) -> Iterator[list[_Frame]]:
    # A site is a return address, so the call itself is the byte before.
    answer = module.ask("addr2line", "--addresses", "--inlines", "--functions", "--demangle",
                        f"--exe={module.path}",
                        text="\n".join(hex(site - 1 - module.bias) for site in sites))
    for block in re.split(r"^0x[0-9a-f]+\n", answer, flags=re.MULTILINE)[1:]:
        yield [_Frame(*each) for each in _FRAME.findall(block)]
