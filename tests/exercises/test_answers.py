"""Every exercise tells right answers from wrong ones. WEFT_WIDE adds -O2 and the slower cases."""

import os
import runpy
from pathlib import Path

import pytest

from course import markdown, references
from course.grader import ROOT
from course.grader.exercise import all_exercises, find_exercise
from course.grader.grading import LEVELS, grade
from course.grader.reports import as_text
from course.grader.toolchain import Toolchain

ANSWERS = Path(__file__).parent / "answers"
MACHINE = Toolchain(Path()).machine
WIDE = "WEFT_WIDE" in os.environ
EMULATED = bool(os.environ.get("WEFT_EMULATOR"))
NUMBERS = [exercise.number for exercise in all_exercises(MACHINE)]
# Emulation is slow, and in the later steps only the shipped code is worth it.
IN_DEPTH = NUMBERS[:4] if EMULATED else NUMBERS


def other_answer(number):
    [path] = [*ANSWERS.glob(f"{number}.c*"), *ANSWERS.glob(f"{number}_{MACHINE}.S")]
    return path


def lists_for(number):
    return runpy.run_path(str(ANSWERS.parent / "mistakes" / f"{other_answer(number).stem}.py"))


def edited(number, edits):
    text = other_answer(number).read_text()
    for old, new in zip(edits[::2], edits[1::2]):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text.encode()


def mistakes(number):
    """Each is a diagnosis, then the pairs of old and new text that make a right answer earn it.
    `make test` tries the first QUICK of a file's MISTAKES, and the label `wide` the others."""
    listed = lists_for(number)
    quick, every = listed["QUICK"], listed["MISTAKES"]
    if EMULATED:  # Only the assembly differs from what has been tried already.
        return every if other_answer(number).suffix == ".S" else every[::3]
    return every[quick:] if WIDE else every[:quick]


CHOSEN = [pytest.param(number, mistake, id=f"{number} {mistake[0]}") for number in IN_DEPTH
          for mistake in mistakes(number)]


@pytest.fixture
def grade_bytes(toolchain, tmp_path):
    def run(number, content):
        exercise = find_exercise(number, MACHINE)
        answer = tmp_path / f"my {exercise.file_name}"
        answer.write_bytes(content)
        return grade(toolchain, exercise, answer, levels=LEVELS if WIDE else LEVELS[:1])
    return run


def assert_passes(result):
    assert not result.failure, as_text(result)
    checks = sum(file.read_text().count("\nCHECK(")
                 for file in result.exercise.folder.glob("*.c*"))
    assert len(result.outcomes) == (1 + checks) * (2 if WIDE else 1)
    assert not result.outcomes[0].output, "the compiler warns"


@pytest.mark.parametrize("number", IN_DEPTH if EMULATED or not WIDE else NUMBERS[:1])
def test_the_starter_compiles_and_fails(grade_bytes, number):
    result = grade_bytes(number, find_exercise(number, MACHINE).starter.read_bytes())
    assert result.failure and result.failure.name != "it compiles", as_text(result)
    assert not result.outcomes[0].output, "the compiler warns"


@pytest.mark.parametrize("number", NUMBERS)
def test_the_shipped_code_passes(grade_bytes, number):
    assert_passes(grade_bytes(number, find_exercise(number, MACHINE).solution().encode()))


@pytest.mark.parametrize("number", IN_DEPTH if WIDE else ["01", "03", "04", "11"])
def test_another_way_passes_as_saved_on_windows(grade_bytes, number):
    text = other_answer(number).read_text().rstrip().replace("\n", "\r\n")
    assert_passes(grade_bytes(number, text.encode("utf-8-sig")))


def test_a_lock_passes_if_it_waits_with_ticks_held_back(grade_bytes):
    assert_passes(grade_bytes("03", (ANSWERS / "03_lock.cpp").read_bytes()))


VARIANTS = [(number, edits) for number in NUMBERS
            for edits in lists_for(number).get("VARIANTS", [])]


@pytest.mark.parametrize("number, edits", VARIANTS if WIDE and not EMULATED else VARIANTS[:1])
def test_an_unusual_way_passes(grade_bytes, number, edits):
    assert_passes(grade_bytes(number, edited(number, edits)))


@pytest.mark.parametrize("number, mistake", CHOSEN)
def test_a_mistake_is_named(grade_bytes, number, mistake):
    diagnosis, *edits = mistake
    result = grade_bytes(number, edited(number, edits))
    assert result.failure and diagnosis in result.failure.diagnosis, as_text(result)


def test_at_least_thirty_mistakes_are_tried():
    assert len(CHOSEN) >= 30


@pytest.mark.parametrize("number", NUMBERS)
def test_an_exercise_has_its_task_and_hints(number):
    exercise = find_exercise(number, MACHINE)
    task = (exercise.folder / "README.md").read_text()
    assert f"steps/mine/{exercise.file_name}" in task
    assert all(f"`{symbol}`" in task for symbol in exercise.wanted)
    assert len(exercise.hints()) == 3


def test_links_lead_somewhere():
    pages = [*ROOT.glob("steps/*/exercise/*.md"), *ROOT.glob("steps/gallery/**/*.md"),
             ROOT / "docs/teaching.md"]
    broken = [(page, link) for page in pages
              for _, link in markdown.links(page.read_text())
              if not references.link_is_good(page, link)]
    assert not broken
