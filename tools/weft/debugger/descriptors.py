"""What a live process's descriptors are, in the words of the trace. Linux says, in /proc."""

import ipaddress
import os
import re
import struct
from functools import cached_property
from pathlib import Path

import gdb

_TCP_LISTENS, _UNIX_LISTENS = "0A", "00010000"


def _address(field: str) -> str:
    """'127.0.0.1:80' for '0100007F:0050'."""
    host, _, port = field.partition(":")
    words = [int(word, 16) for word in re.findall(".{8}", host)]
    address = ipaddress.ip_address(struct.pack(f"<{len(words)}I", *words))
    return f"{address}:{int(port, 16)}" if address.version == 4 else f"[{address}]:{int(port, 16)}"


class Descriptors:
    """Good until the program runs again."""

    def __init__(self) -> None:
        inferior = gdb.selected_inferior()
        self._is_here = bool(inferior.connection and inferior.connection.type == "native")
        self._folder = Path(f"/proc/{inferior.pid}")

    def describe(self, number: int) -> str:
        """'listener 127.0.0.1:80', 'peer 192.0.2.7:5123', 'pipe'; '' for a core file."""
        try:
            target = os.readlink(self._folder / f"fd/{number}") if self._is_here else ""
        except OSError:
            return ""
        if found := re.fullmatch(r"(\w+):\[(\w+)\]", target):
            kind, inode = found.groups()
            return {"socket": self._sockets.get(inode, kind), "anon_inode": inode}.get(kind, kind)
        return "terminal" if target.startswith(("/dev/pts/", "/dev/tty")) else target

    def _table(self, name: str) -> list[list[str]]:
        path = self._folder / "net" / name
        lines = path.read_text(errors="replace").splitlines()[1:] if path.exists() else []
        return [line.split() for line in lines]

    @cached_property
    def _sockets(self) -> dict[str, str]:
        found = {row[6]: " ".join(["listener" if row[3] == _UNIX_LISTENS else "unix socket"]
                                  + row[7:]) for row in self._table("unix") if len(row) > 6}
        for name in ("tcp", "tcp6", "udp", "udp6"):
            for _, local, peer, state, *rest in self._table(name):
                kind = "udp" if "udp" in name else "listener" if state == _TCP_LISTENS else "socket"
                found[rest[5]] = (f"{kind} {_address(local)}" if peer.endswith(":0000")
                                  else f"peer {_address(peer)}")
        return found
