"""The steps, as fixtures."""

import os
from pathlib import Path

import pytest

from course.step import ROOT, Step
from course.terminal import Terminal

FOLDERS = sorted(ROOT.glob("steps/[0-9][0-9]_*"))


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["WEFT_BUILD_DIR"]).resolve()


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def step(request, build):
    return Step(request.param, build)


@pytest.fixture
def terminal(step, tmp_path):
    with Terminal(tmp_path, step.build, step.folder.name) as opened:
        yield opened
