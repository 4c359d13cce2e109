"""What Linux says about a running server."""

import contextlib
import os
import re
from pathlib import Path


def _stat(pid: int) -> list[str]:
    """The fields of /proc/PID/stat, from the state on."""
    return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()


def group_members(leader: int) -> list[int]:
    """The other processes in a process group."""
    members = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(ProcessLookupError):
            if pid != leader and os.getpgid(pid) == leader:
                members.append(pid)
    return members


def processor_seconds(pid: int) -> float:
    return sum(map(int, _stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def memory_mib(pids: list[int]) -> float:
    """Resident memory, with each shared page split among its sharers, and page tables."""
    def kib(pid: int, file: str, field: str) -> int:
        text = Path(f"/proc/{pid}/{file}").read_text()
        return int(re.findall(rf"^{field}:\s+(\d+)", text, re.MULTILINE)[0])

    return sum(kib(pid, "smaps_rollup", "Pss") + kib(pid, "status", "VmPTE") for pid in pids) / 1024


def accepted_connections(port: int) -> int:
    """A connection that is still in the backlog is established too, but has no inode."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines())
    return len({row[2] for row in rows
                if row[1].endswith(f":{port:04X}") and row[3] == "01" and row[9] != "0"})
