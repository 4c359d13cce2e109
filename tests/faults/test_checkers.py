"""AddressSanitizer and valgrind find real mistakes and no others, with the library as it ships:
only the program is built with the sanitizer."""

import os
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(os.environ["WEFT_PROGRAMS"])
VALGRIND = ["valgrind", "--error-exitcode=99", "--leak-check=full",
            "--errors-for-leak-kinds=definite", "--show-leak-kinds=definite"]
pytestmark = pytest.mark.parametrize("stack", ["private", "shared"])


def run(*command, options=""):
    return subprocess.run(command, capture_output=True, text=True, timeout=120,
                          env=os.environ | {"ASAN_OPTIONS": options})


@pytest.mark.parametrize("ending", ["return", "exit-from-thread"])
@pytest.mark.parametrize("fake_stacks", [0, 1])
def test_asan_has_nothing_to_say_of_a_correct_program(stack, ending, fake_stacks):
    done = run(PROGRAMS / "checked_asan", stack, ending,
               options=f"detect_stack_use_after_return={fake_stacks}")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("mistake, report", [
    ("use-after-free", "heap-use-after-free"), ("stack-overrun", "stack-buffer-overflow"),
    ("leak", "32 byte(s) leaked in 1 allocation")])
def test_asan_finds_a_mistake(stack, mistake, report):
    done = run(PROGRAMS / "checked_asan", stack, mistake)
    assert done.returncode != 0 and report in done.stderr and "make_mistake" in done.stderr


def test_valgrind_has_nothing_to_say_of_a_correct_program(stack):
    done = run(*VALGRIND, PROGRAMS / "checked", stack, "return")
    assert done.returncode == 0 and "switching stacks" not in done.stderr, done.stderr


def test_valgrind_finds_a_mistake(stack):
    done = run(*VALGRIND, PROGRAMS / "checked", stack, "use-after-free")
    assert "Invalid write of size 1" in done.stderr and "1 errors from 1 contexts" in done.stderr
