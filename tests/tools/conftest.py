"""Fixtures for the tests of the trace tools."""

from dataclasses import dataclass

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
