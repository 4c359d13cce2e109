"""The project's checks pass sound kernels, and name the mistakes of others."""

import os
import re
from pathlib import Path

from kernel_designs import DESIGNS
from kernel_mistakes import MISTAKES
from kernel_variants import TEXT, failures, write_kernel

from course.grader.toolchain import Toolchain
from course.project.grading import Grader

pytest_plugins = ["kernel_fixtures"]

WIDE = bool(os.environ.get("WEFT_WIDE"))
EMULATED = bool(os.environ.get("WEFT_EMULATOR"))


def pytest_generate_tests(metafunc):
    """`make test` takes a sample. Emulation, which is slow, takes only the first mistakes."""
    if "mistake" in metafunc.fixturenames:
        machine = Toolchain(Path(os.environ["WEFT_BUILD_DIR"])).machine
        here = [each for each in MISTAKES if each.machine in ("", machine)]
        chosen = here[:6] if EMULATED else here if WIDE else here[4::9]
        metafunc.parametrize("mistake", chosen, ids=lambda each: each.name)
    if "design" in metafunc.fixturenames:
        metafunc.parametrize("design", list(DESIGNS) if WIDE and not EMULATED else ["timerfd"])


def test_reference_is_short_and_passes(grader, toolchain, tmp_path):
    assert len(TEXT.splitlines()) <= 500
    results = list(grader.grade(write_kernel(tmp_path, toolchain.machine)))
    assert failures(results) == [] and grader.warnings == ""
    assert {result.check.milestone.number for result in results} == {1, 2, 3, 4, 5, 6}


def test_weft_passes(grader):
    runs = {check.name: grader.run_on_weft(check) for check in grader.checks}
    assert {name: run.diagnosis for name, run in runs.items() if run.diagnosis} == {}


def test_other_design_passes(grader, toolchain, design, tmp_path):
    kernel = write_kernel(tmp_path, toolchain.machine, DESIGNS[design])
    assert failures(grader.grade(kernel, levels=("-O0",))) == []


def test_mistake_is_named(grader, toolchain, mistake, tmp_path):
    kernel = write_kernel(tmp_path, toolchain.machine, mistake.edits, mistake.switch_edits)
    [check] = [check for check in grader.checks if check.name.startswith(mistake.check)]
    results = grader.grade(kernel, lambda each: each == check or not mistake.behind, ("-O0",))
    first = next((result for result in results if result.diagnosis), None)
    assert first, "it passed"
    assert first.check == check and re.search(mistake.says, first.diagnosis), failures([first])


def test_every_check_has_a_mistake(grader):
    starts = tuple(mistake.check for mistake in MISTAKES)
    assert [check.name for check in grader.checks if not check.name.startswith(starts)] == []


def test_only_held_back_checks_see_the_seed(grader, toolchain):
    other = Grader(toolchain, seed=2027)
    for check in grader.checks:
        if "seeded programs that sleep" in check.name:
            same = other.run_on_weft(check).steps == grader.run_on_weft(check).steps
            assert same != check.held_back
