"""No page gives an answer away: neither to its "Predict", nor from step 05 on to its exercise."""

import platform
import re

import pytest

from course import markdown, markup
from course.grader.exercise import all_exercises
from course.step import ROOT
from course.symbols import extract

PAGES = sorted([*ROOT.glob("steps/[0-9][0-9]_*/README.md"),
                *ROOT.glob("steps/gallery/*/README.md")])
EXERCISES = [each for each in all_exercises(platform.machine()) if each.number >= "05"]


def predictions(text):
    """The lines of each section that asks for one."""
    tokens = markdown.tokens(text)
    headings = [(opening.map[0], inside.content) for opening, inside in zip(tokens, tokens[1:])
                if opening.type == "heading_open"]
    ends = [*(start for start, _ in headings[1:]), text.count("\n")]
    return [range(start, end) for (start, title), end in zip(headings, ends)
            if title.startswith("Predict")]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.parent.name)
def test_predict_hides_its_answer(path):
    text = path.read_text("utf-8")
    page = markup.parse(text)
    assert predictions(text), "the page asks for no prediction"
    for section in predictions(text):
        assert any(fold.start in section for fold in page.folds), "no answer is folded"
        for block in page.blocks:
            if block.line in section and f"$ make run-{path.parent.name[:2]}" in block.body:
                assert any(block.line in fold for fold in page.folds), f"line {block.line} shows it"


def meaningful_lines(code):
    """Without comments and white space, and long enough to be more than `}` or `return;`."""
    lines = ("".join(line.split()) for line in re.sub(r"//.*|#include.*", "", code).split("\n"))
    return {line for line in lines if len(line) >= 8}


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.number)
def test_under_a_quarter_of_the_answer_stands_in_the_lesson(exercise):
    lesson = "".join((exercise.folder.parent / "README.md").read_text("utf-8").split())
    given = meaningful_lines(exercise.starter.read_text("utf-8"))
    is_withheld = exercise.reference and not exercise.reference.exists()  # in a student's handout
    answers = [] if is_withheld else [exercise.solution()]
    # What a step has in the place of an answer is only a stand-in. The kernel has a right one.
    if exercise.symbols and exercise.source.is_relative_to(ROOT / "src"):
        answers.append("\n".join(extract(exercise.source, name) for name in exercise.symbols))
    for answer in answers:
        to_write = meaningful_lines(answer) - given
        shown = sorted(line for line in to_write if line in lesson)
        assert len(shown) < len(to_write) / 4, f"{len(shown)} of {len(to_write)}: {shown}"
