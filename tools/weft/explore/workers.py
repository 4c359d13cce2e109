"""Starts the program as one worker for each core, has them run plans, and leaves none behind."""

import itertools
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

from weft.errors import WeftError
from weft.explore.protocol import Plan, Run, unpack_runs

MOST_OUTPUT = 1 << 20
BATCH = 256


def scratch_file(contents: bytes = b"") -> IO[bytes]:
    """A file with no name, open at its start."""
    file = tempfile.TemporaryFile(buffering=0)
    os.pwrite(file.fileno(), contents, 0)
    return file


@dataclass(frozen=True)
class Program:
    """A command, what it is given to read, and how many seconds one run of it may take."""

    command: list[str]
    seconds: int
    input: bytes | None = None

    @contextmanager
    def started(self, settings: dict[str, str], output: IO[bytes],
                **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Runs it in a process group of its own, all of which is killed afterwards."""
        environment = {name: value for name, value in os.environ.items()
                       if name not in ("WEFT_TRACE", "WEFT_SCHEDULE", "WEFT_POLICY")}
        # With no input, there is still one byte, so that a worker can tell if it was read.
        with scratch_file(self.input or b"\n") as given:
            process = subprocess.Popen(self.command, stdin=given, stdout=output, stderr=output,
                                       env=environment | settings, start_new_session=True,
                                       **options)
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@dataclass
class Worker:
    """One process that forks runs. It sends the program's fingerprint whenever it is ready."""

    line: socket.socket
    results: IO[bytes]

    def run(self, plan: Plan) -> list[Run]:
        """The plan's first run, and as many more as there was time for."""
        self.results.seek(0)
        self.line.sendall(plan.packed())
        if not self.line.recv(8):
            raise WeftError("the process that forks the program's runs has died")
        data = os.pread(self.results.fileno(), self.results.tell(), 0)
        return list(unpack_runs(data, plan.seed))


@dataclass
class Workers:
    """All of a program's workers."""

    each: list[Worker]
    fingerprint: int

    def run(self, plan: Plan) -> Run:
        """One run."""
        return self.each[0].run(plan)[0]

    def search(self, plan: Plan, is_wanted: Callable[[Run], bool],
               goes_on: Callable[[list[Run]], bool]) -> Run | None:
        """The wanted run with the lowest seed. `goes_on` sees each batch, and may say stop."""
        stop = plan.seed + plan.runs
        starts = itertools.count(plan.seed, BATCH)
        found: list[Run] = []

        def work(worker: Worker) -> None:
            nonlocal stop
            while (seed := next(starts)) < stop:
                end = seed + BATCH
                while seed < min(end, stop):
                    runs = worker.run(plan._replace(seed=seed, runs=min(end, stop) - seed))
                    seed += len(runs)
                    found.extend(filter(is_wanted, runs))
                    stop = min([stop if goes_on(runs) else 0, *(run.seed for run in found)])

        with ThreadPoolExecutor(len(self.each)) as threads:
            try:
                list(threads.map(work, self.each))
            except BaseException:
                for worker in self.each:  # The other threads must not wait for their runs.
                    worker.line.shutdown(socket.SHUT_RDWR)
                raise
        return min(found, default=None)


@contextmanager
def workers_for(program: Program, count: int) -> Iterator[Workers]:
    """Starts them, and waits until they are ready."""
    with ExitStack() as stack:
        pairs = [socket.socketpair() for _ in range(count)]
        each = [Worker(stack.enter_context(ours), stack.enter_context(scratch_file()))
                for ours, _ in pairs]
        descriptors = [number for worker, (_, theirs) in zip(each, pairs)
                       for number in (theirs.fileno(), worker.results.fileno())]
        numbers = [program.seconds, MOST_OUTPUT, int(program.input is None), *descriptors]
        # Or else each run would look up the same functions of the shared libraries again.
        settings = {"WEFT_EXPLORE": " ".join(map(str, numbers)), "LD_BIND_NOW": "1"}
        nowhere = stack.enter_context(open(os.devnull, "wb"))
        stack.enter_context(program.started(settings, nowhere, pass_fds=descriptors))
        for worker, (_, theirs) in zip(each, pairs):
            theirs.close()
            worker.line.settimeout(10)
            try:
                greeting = worker.line.recv(8)
            except TimeoutError:
                greeting = b""
            if not greeting:
                raise WeftError(f"{program.command[0]} does not run on Weft; "
                                "build it with `weft cc` or `weft c++`, or link it with libweft")
            worker.line.settimeout(None)
        yield Workers(each, int.from_bytes(greeting, "little"))
