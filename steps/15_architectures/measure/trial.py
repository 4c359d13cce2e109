"""One run of wrk against one server."""

import contextlib
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import system

ARCHITECTURES = ("processes", "kernel-threads", "callbacks", "state-threads")


class TrialFailed(Exception):
    """It gave no figures that could be trusted."""


@dataclass(frozen=True)
class Trial:
    architecture: str
    connections: int
    cores: int
    work_us: int


@dataclass(frozen=True)
class Result:
    per_second: float
    p99_ms: float
    memory_mib: float
    wrk_busy: float  # The share of a core that wrk used. Near 1, wrk is the limit.


@contextlib.contextmanager
def _running(cores: Sequence[int], *command: object) -> Iterator["subprocess.Popen[str]"]:
    pinned = ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)]
    with subprocess.Popen(pinned, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          start_new_session=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def _words_after(prefix: str, process: "subprocess.Popen[str]") -> list[str]:
    for line in process.stdout or ():
        if line.startswith(prefix):
            return line.removeprefix(prefix).split()
    raise TrialFailed(f"the program ended before it said {prefix!r}")


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    end = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < end:
        time.sleep(0.05)
    return met


def _apply_load(wrk: "subprocess.Popen[str]", server: int, seconds: float) -> Result:
    used, began = system.processor_seconds(wrk.pid), time.monotonic()
    print(file=wrk.stdin, flush=True)
    time.sleep(seconds)
    wrk.send_signal(signal.SIGINT)
    requests, p99_us, errors = map(int, _words_after("result ", wrk))
    elapsed = time.monotonic() - began
    if errors or not requests:
        raise TrialFailed(f"wrk counted {requests} replies and {errors} errors")
    busy = (system.processor_seconds(wrk.pid) - used) / elapsed
    memory = system.memory_mib(system.group_members(server))
    return Result(requests / elapsed, p99_us / 1000, memory, busy)


def run(trial: Trial, serve: Path, cores: Sequence[int], seconds: float) -> Result:
    """The server gets the first of `cores`, as many as the trial says, and wrk gets the last."""
    with _running(cores[:trial.cores], serve, "-p", trial.cores, "-w", trial.work_us,
                  trial.architecture) as server:
        port = int(_words_after("listening on 127.0.0.1:", server)[0])
        with _running(cores[-1:], "wrk", "--threads", 1, "--connections", trial.connections,
                      "--duration", int(seconds) + 60, "--timeout", 30, "--script",
                      Path(__file__).with_name("gate.lua"), f"http://127.0.0.1:{port}/") as wrk:
            if not _wait_until(lambda: system.accepted_connections(port) == trial.connections, 25):
                raise TrialFailed(f"it accepted {system.accepted_connections(port)} connections")
            result = _apply_load(wrk, server.pid, seconds)
        # Thousands of processes take a while to end, and would slow the next trial.
        _wait_until(lambda: len(system.group_members(server.pid)) <= trial.cores, 25)
    return result
