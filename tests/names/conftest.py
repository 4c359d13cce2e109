"""Runs this folder's programs."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["WEFT_BUILD_DIR"]) / "tests/names"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Traces a program into `run.trace`, and returns what it printed."""
    def run(program, *arguments, **settings):
        path = program if isinstance(program, Path) else PROGRAMS / f"names_{program}"
        environment = {"PATH": os.environ["PATH"], "WEFT_TRACE": run.trace, **settings}
        return subprocess.run([path, *map(str, arguments)], env=environment, capture_output=True,
                              text=True, timeout=60)

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    monkeypatch.delenv("WEFT_WRAPPERS", raising=False)
    run.trace, run.path = tmp_path / "trace", lambda program: PROGRAMS / f"names_{program}"
    return run


@pytest.fixture
def line():
    """The file:line that has this comment."""
    def find(comment):
        found, = (f"{path.name}:{number}" for path in Path(__file__).parent.glob("*.c*")
                  for number, text in enumerate(path.read_text().splitlines(), 1)
                  if text.endswith((f"// {comment}", f"/* {comment} */")))
        return found
    return find
