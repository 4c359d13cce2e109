"""A grade as text for a learner, and as JSON for an autograder."""

import json
import shlex
import textwrap
from pathlib import Path

from course.grader.answer import read_answer
from course.grader.grading import COMPILES, LEVELS, Grade, Outcome
from weft.text import printable


def indented(output: str) -> list[str]:
    """What a program or the compiler printed, set off from the grader's own words."""
    return [f"        | {printable(line.expandtabs())}" for line in output.splitlines()]


def failure_lines(grade: Grade, outcome: Outcome) -> list[str]:
    """The diagnosis, with its place and the output."""
    lines = [f"  FAIL  {outcome.name}, at {outcome.level}", ""]
    lines += textwrap.wrap(printable(outcome.diagnosis or ""), 100,
                           initial_indent=" " * 8, subsequent_indent=" " * 8)
    if outcome.line:
        lines.append(f"        at {printable(str(grade.answer))}:{outcome.line}")
        if outcome.name != COMPILES:  # the compiler quotes the line itself
            code = read_answer(grade.answer).split("\n")[outcome.line - 1:outcome.line]
            lines += [f"            {printable(line.strip().expandtabs()[:200])}" for line in code]
    return [*lines, *indented(outcome.output), ""]


def as_text(grade: Grade) -> str:
    """Each check once; a later level shows only what fails there."""
    exercise = grade.exercise
    lines = [f"Exercise {exercise.number}, {exercise.title}: {printable(str(grade.answer))}"]
    for outcome in grade.outcomes:
        if outcome.diagnosis:
            lines += failure_lines(grade, outcome)
        elif outcome.level == LEVELS[0]:
            lines += [f"  ok    {outcome.name}", *indented(outcome.output)]
    if not grade.failure:
        lines.append(f"Passed at {' and '.join(LEVELS)}. Watch it work: make my-run-"
                     f"{exercise.number}, or compare: steps/practice solution {exercise.number}")
        return "\n".join(lines)
    if grade.failure.level != LEVELS[0]:
        lines.append(f"It passed at {LEVELS[0]}, and fails only when the compiler optimises.")
    return "\n".join([*lines, f"Not yet. For a hint: make hint-{exercise.number}"])


def outdated_notice(grade: Grade, spare_name: Path) -> str:
    """For a failing answer that was not made from the present starter."""
    number = grade.exercise.number
    fits = grade.failure and grade.failure.name != COMPILES
    notice = (f"This file was not made from the present starter of exercise {number}, which "
              "changes with the course"
              + (": it may answer an earlier task." if fits else ", and it no longer fits.")
              + " It has not been touched. To start afresh and keep it:")
    move = shlex.join(["mv", str(grade.answer), str(spare_name)])
    return f"\n{textwrap.fill(notice, 100)}\n\n    {printable(move)} && make check-{number}"


def as_json(grade: Grade) -> str:
    """On one line. docs/teaching.md lists the fields."""
    return json.dumps({
        "exercise": grade.exercise.number,
        "file": str(grade.answer),
        "passed": grade.failure is None,
        "diagnosis": grade.failure and grade.failure.diagnosis,
        "checks": [{"name": each.name, "level": each.level, "passed": each.diagnosis is None,
                    "diagnosis": each.diagnosis, "line": each.line, "output": each.output,
                    "held_back": each.held_back}
                   for each in grade.outcomes],
    })
