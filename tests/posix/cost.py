"""`make bench-explore`: the processor time of one schedule, and of a bare fork and wait."""

import ctypes
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent
WEFT = [sys.executable, "-m", "weft"]
FEW, MANY, ROUNDS = 100, 5100, 5
SET_CHILD_SUBREAPER = 36


def processor_time(*command):
    """Of the command and of all that it starts, in microseconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (sum(after[:2]) - sum(before[:2])) * 1e6


def main():
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1)  # So that the workers' time is counted.
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["gcc", HERE / "bare_fork.c", "-o", f"{folder}/fork"], check=True)
        commands = {"fork and wait": lambda runs: [f"{folder}/fork", runs]}
        for name in ("lost_update", "philosophers"):
            subprocess.run([*WEFT, "cc", HERE / f"programs/{name}.c", "-o", f"{folder}/{name}"],
                           check=True)
            commands[name] = lambda runs, name=name: [
                *WEFT, "explore", "-j1", "--runs", runs, f"{folder}/{name}", "fixed"]
        costs = {name: [] for name in commands}
        for _ in range(ROUNDS):
            for name, command in commands.items():
                costs[name].append((processor_time(*command(MANY)) - processor_time(*command(FEW)))
                                   / (MANY - FEW))
    for name, each in costs.items():
        cost = statistics.median(each)
        print(f"{name:<14}{cost:5.0f} µs  {cost / statistics.median(costs['fork and wait']):.2f}")


if __name__ == "__main__":
    main()
