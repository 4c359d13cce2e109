"""Fixtures for the tests of the project."""

import subprocess

import pytest

from course.grader import ROOT
from course.project.grading import Grader


@pytest.fixture
def mine(tmp_path):
    return tmp_path / "my answers"


@pytest.fixture
def make(build_dir, mine):
    def run(*arguments, typed=""):
        done = subprocess.run(["make", f"BUILD={build_dir}", f"MINE={mine}", *arguments], cwd=ROOT,
                              input=typed, text=True, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT)
        return done.returncode == 0, done.stdout
    return run


@pytest.fixture(scope="module")
def grader(toolchain):
    return Grader(toolchain)
