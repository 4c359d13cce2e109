"""Each bug shows, and the fix in its README cures it. WEFT_WIDE adds -O2 to the fixes."""

import os
import re
import signal

import pytest

from course.grader import ROOT
from course.grader.gallery import Bug, bug_names
from course.grader.limits import run_limited

ABORT = {-signal.SIGABRT}

# Name: how the bug ends, what it prints, and what the fixed program prints.
BUGS = {
    "array_overflow": ({0}, "after: the balance is 2021161080", "after: the balance is 100\n"),
    "blocking_call": ({0}, "nap: 0\n", "nap: [1-9]"),
    "deadlock": (ABORT, 'ann" waits for mutex .* held by thread 3', "ann has 120, bob has 80"),
    "forgotten_register": ({0}, r"1 \+ 1 = 2000\n", r"1 \+ 1 = 2\n"),
    "hog": ({0}, "meanwhile: 0\n", "41538 primes; heartbeats meanwhile: [1-9]"),
    "lost_wakeup": (ABORT, '"waiter" waits for condition', "soup is served"),
    "misaligned_stack": ({-signal.SIGSEGV, -signal.SIGBUS}, "8\n|^$", "0\nhalf is 0.5\ndone"),
    "off_the_end": ({-signal.SIGILL, -signal.SIGTRAP}, "finished\n(?!main)", "main: back again"),
    "priority_inversion": ({0}, "^radio.*\nweather.*\npilot", "^weather.*\npilot.*\nradio"),
    "shared_stack_pointer": ({0}, "baking (?!2\n).*\ncustomer: I ordered 2", "baking 2\n"),
    "switch_in_catch": ({0}, "the network is down", "the disk is full"),
}


@pytest.fixture
def run(toolchain, tmp_path):
    def build_and_run(name, fixed, level):
        program = Bug.named(name).build(toolchain, fixed, level, tmp_path)
        return run_limited([*toolchain.emulator, program], 60, 1 << 20,
                           {"PATH": os.environ["PATH"]})
    return build_and_run


@pytest.mark.parametrize("name", bug_names())
def test_the_bug_shows_and_its_fix_cures_it(toolchain, run, name):
    statuses, symptom, cured = BUGS[name]
    if name == "misaligned_stack" and toolchain.emulator:
        statuses = {0}  # qemu does not check the stack pointer's alignment; the address shows it
    level = "-O2" if name == "forgotten_register" else "-O0"
    broken = run(name, False, level)
    assert broken.status in statuses and re.search(symptom, broken.output), broken
    assert not re.search(cured, broken.output)

    for level in {level, "-O2"} if "WEFT_WIDE" in os.environ else {level}:
        fixed = run(name, True, level)
        assert fixed.status == 0 and re.search(cured, fixed.output), fixed


def test_the_forgotten_register_hides_without_the_optimiser(run):
    assert run("forgotten_register", False, "-O0").output == "1 + 1 = 2\n"


@pytest.mark.parametrize("name", BUGS)
def test_the_index_and_its_lesson_link_to_it(name):
    assert f"({name}/README.md)" in (ROOT / "steps/gallery/README.md").read_text()
    folder = Bug.named(name).folder
    lesson = re.search(r"\[step \d\d\]\((.*?)\)", (folder / "README.md").read_text())[1]
    assert f"../gallery/{name}/README.md" in (folder / lesson).read_text()
