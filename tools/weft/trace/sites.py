"""Turns call sites into file:line, with addr2line."""

import os
import re
import subprocess
from collections.abc import Iterable

from weft.sources import is_users_file
from weft.trace.format import Array

_LOCATION = re.compile(r"(.+):([1-9]\d*)(?: \(discriminator \d+\))?")


def _users_line(frames: list[str]) -> str | None:
    """Of addr2line's inlined frames, innermost first, the first that the user wrote."""
    places = [found.groups() for frame in frames if (found := _LOCATION.fullmatch(frame))]
    if not places:
        return None
    source, line = next((place for place in places if is_users_file(place[0])), places[-1])
    return f"{os.path.basename(source)}:{line}"


class Sites:
    """The call sites of one process. Where no line is known, a site reads 'program+0x1234'."""

    def __init__(self, modules: Array) -> None:
        self.notes: list[str] = []  # Why lines are missing.
        self._modules = modules.tolist()
        self._known: dict[int, str] = {0: ""}

    def __getitem__(self, address: int) -> str:
        if address not in self._known:
            self.look_up([address])
        return self._known[address]

    def look_up(self, addresses: Iterable[int]) -> None:
        """Resolve many sites at once, which takes one run of addr2line for each module."""
        wanted = set(addresses) - self._known.keys()
        self._known.update(dict.fromkeys(wanted, ""))
        for bias, start, end, modified, raw_path in self._modules:
            inside = [address for address in wanted if max(start, bias + 1) <= address < end]
            if not inside:
                continue
            path = os.fsdecode(raw_path.partition(b"\0")[0])
            name = os.fsencode(os.path.basename(path)).decode(errors="replace")
            # A site is a return address, so the call itself is the byte before.
            lines = self._lines(path, modified, [address - 1 - bias for address in inside])
            for address, line in zip(inside, lines):
                self._known[address] = line or f"{name}+{address - bias:#x}"

    def _lines(self, path: str, modified: int, offsets: list[int]) -> list[str | None]:
        if not os.path.isfile(path) or os.stat(path).st_mtime_ns != modified:
            return self._no_lines(f"{path} has changed or gone since the run", len(offsets))
        try:
            answer = subprocess.run(
                ["addr2line", "--addresses", "--inlines", f"--exe={path}"],
                input="\n".join(map(hex, offsets)), capture_output=True, errors="replace")
        except FileNotFoundError:
            return self._no_lines("addr2line (from binutils) is not installed", len(offsets))
        blocks = re.split(r"^0x[0-9a-f]+\n", answer.stdout, flags=re.MULTILINE)[1:]
        lines = [_users_line(block.splitlines()) for block in blocks]
        if len(lines) != len(offsets) or not any(lines):
            return self._no_lines(f"{path} was built without -g", len(offsets))
        return lines

    def _no_lines(self, why: str, how_many: int) -> list[str | None]:
        note = f"{why}, so its call sites have no file:line"
        if note not in self.notes:
            self.notes.append(note)
        return [None] * how_many
