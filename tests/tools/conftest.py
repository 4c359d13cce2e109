"""Fixtures for the tests of the trace tools."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from trace_writer import echo_server

from weft import cli


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def weft_command(capsys):
    """Runs `weft` in this process, which saves importing matplotlib each time."""
    def run(*arguments, status=0):
        outcome = Outcome(cli.main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert status is None or outcome.status == status, outcome.err
        return outcome
    return run


@pytest.fixture
def echo(tmp_path):
    """A small trace: main joins alice, while alice and bob serve descriptors 5 and 6."""
    return echo_server().save(tmp_path / "echo trace")


class Programs:
    """Runs the C++ programs of this folder, which CMake has built."""

    def __init__(self, folder):
        self.path = folder / "real trace"

    def binary(self, name):
        return Path(os.environ["WEFT_PROGRAMS"]) / f"tools_{name}"

    def environment(self, clock="real", size="64M", policy=None):
        settings = {"WEFT_TRACE": self.path, "WEFT_CLOCK": clock, "WEFT_TRACE_SIZE": size}
        return settings | {"WEFT_POLICY": policy} if policy else settings

    def trace(self, name, *arguments, fails=False, **settings):
        """The trace's path, and what the program printed."""
        done = subprocess.run([self.binary(name), *map(str, arguments)], capture_output=True,
                              env=self.environment(**settings), text=True, timeout=60)
        assert bool(done.returncode) == fails, done.stderr
        return self.path, done.stdout

    def line(self, name, comment):
        """The file:line that ends in `comment`."""
        lines = Path(__file__).with_name(f"{name}.cpp").read_text().splitlines()
        number, = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))
        return f"{name}.cpp:{number}"


@pytest.fixture
def programs(tmp_path):
    return Programs(tmp_path)
