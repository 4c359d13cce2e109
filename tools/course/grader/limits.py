"""Runs a program that may crash, hang, or print without end."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

KEPT_OUTPUT = 1 << 16
MEMORY_KIB = 4 << 20


@dataclass(frozen=True)
class Ending:
    """How a program ended. A negative status is the signal that killed it."""

    status: int
    output: str
    timed_out: bool


def run_limited(command: Sequence[object], seconds: float, file_bytes: int,
                environment: Mapping[str, str] | None = None, folder: Path | None = None) -> Ending:
    """No file that it writes, its output included, can grow past `file_bytes`."""
    limits = f'ulimit -c 0; ulimit -v {MEMORY_KIB}; ulimit -f {file_bytes // 512}; exec "$@"'
    timed_out = threading.Event()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(["sh", "-c", limits, "sh", *map(str, command)], env=environment,
                                   stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                   cwd=folder, start_new_session=True)

        def kill_group() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        def give_up() -> None:
            timed_out.set()
            kill_group()

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            # Left as a zombie for now, so that its group's number cannot pass to another.
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        finally:
            timer.cancel()
            kill_group()
            process.wait()
        output.seek(0)
        text = output.read(KEPT_OUTPUT).decode(errors="replace")
    return Ending(process.returncode, text, timed_out.is_set())
