"""Builds the programs with `weft cc`, once each."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")


def run_weft(*arguments, **options):
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    return subprocess.run([sys.executable, "-m", "weft", *map(str, arguments)], text=True,
                          capture_output=True, timeout=400, **options)


@pytest.fixture(scope="session")
def weft():
    """Runs the `weft` command."""
    return run_weft


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Gives the path of a program of this folder."""
    folder = tmp_path_factory.mktemp("programs")

    @cache
    def build(name, *options):
        if name == "native":
            return Path(os.environ["WEFT_BUILD_DIR"], "tests/posix/posix_native")
        [source] = PROGRAMS.glob(f"{name}.c*")
        program = folder / "".join((name, *options))
        command = ["cc"] if source.suffix == ".c" else ["c++", "-std=c++20"]
        made = run_weft(*command, *options, source, "-o", program)
        assert (made.returncode, made.stderr) == (0, "")
        return program

    return build
