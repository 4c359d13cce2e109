"""Puts the HTTP server under wrk, on loopback."""

import re
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from weft.errors import WeftError

CONNECTIONS = 100
SPARE_SECONDS = 30  # after which the server ends by itself, even if we are gone


@dataclass(frozen=True)
class Load:
    """What wrk printed, and what went wrong, if anything."""

    report: str
    fault: str | None


def put_under_load(server: Sequence[object], seconds: int) -> Load:
    """Starts the server, and ends it afterwards."""
    command = [*map(str, server), str(seconds + SPARE_SECONDS)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            address = re.fullmatch(rb"(http://127\.0\.0\.1:\d+/)\n", process.stdout.readline())
            if not address:
                raise WeftError("the server did not begin by printing its address")
            wrk = subprocess.run(["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s",
                                  f"--timeout={SPARE_SECONDS}s", address[1].decode()],
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            status = process.poll()
        finally:
            process.kill()
    return Load(wrk.stdout, fault_of(wrk.stdout, status))


def fault_of(report: str, status: int | None) -> str | None:
    """`status` is the server's, if it ended before wrk did."""
    if status is not None:
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return f"the server ended under load: {how}"
    if errors := re.search(r"Socket errors.*|Non-2xx.*", report):
        return f"wrk saw errors: {errors[0]}"
    answered = re.search(r"^ +[1-9]\d* requests in", report, re.MULTILINE)
    return None if answered else "no request was answered"
