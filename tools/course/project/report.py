"""Grades a kernel for its author, and prints the results as they come."""

import textwrap
from collections.abc import Iterator
from itertools import islice

from course.grader.grading import LEVELS
from course.grader.notebook import PASSED
from course.grader.reports import indented
from course.project.grading import NOT_STARTED, Grader, Result
from course.project.kernel import Kernel
from course.project.milestones import MILESTONES
from weft.text import printable

INDENT = " " * 8


def explanation(result: Result, kernel: Kernel) -> list[str]:
    """The diagnosis, with its place and the output."""
    lines = textwrap.wrap(printable(result.diagnosis or ""), 100, initial_indent=INDENT,
                          subsequent_indent=INDENT)
    if result.line:
        lines.append(f"{INDENT}at {printable(str(kernel.source))}:{result.line}")
    if result.level in LEVELS[1:]:
        lines.append(f"{INDENT}It passes at {LEVELS[0]}, and fails at {result.level}.")
    return ["", *lines, *indented(result.output), ""]


def milestone_lines(results: list[Result], kernel: Kernel, explain_all: bool) -> Iterator[str]:
    """One line, unless a check fails. Later failures often follow from the first."""
    milestone = results[0].check.milestone
    heading = f"{milestone.number}  {milestone.title:<30}"
    if results[0].diagnosis == NOT_STARTED:
        yield f"{heading}{NOT_STARTED}: there is no {milestone.functions[0]} yet"
        return
    if results[0].diagnosis and not results[0].level:  # there was nothing to run
        yield from explanation(results[0], kernel)
        return
    yield (f"{heading}{sum(result.points for result in results)} of "
           f"{sum(result.check.points for result in results)}")
    failures = [result for result in results if result.diagnosis]
    for result in results if failures else []:
        yield f"  {'FAIL' if result.diagnosis else 'ok':<6}{result.check.label} {result.check.name}"
        if result.diagnosis and (explain_all or result is failures[0]):
            yield from explanation(result, kernel)


def next_move(failure: Result | None, whole: bool) -> str:
    """What the learner might do now."""
    if not failure:
        return "Now put it to work: make wrk-kernel" if whole else "That milestone passes."
    hint = f"For a hint: make hint-kernel MILESTONE={failure.check.milestone.number}"
    return hint + (f"\nTo debug it: make my-gdb-kernel CHECK={failure.check.label}"
                   if failure.level else "")


def summary(failure: Result | None) -> str:
    """Of a kernel whose first failure is this, in the words that `make progress` has for others."""
    if not failure:
        return PASSED
    begun = "fails: " * (failure.diagnosis != NOT_STARTED)
    return f"milestone {failure.check.milestone.number} {begun}{failure.diagnosis}"


def print_report(grader: Grader, kernel: Kernel, only: int | None,
                 keep_going: bool) -> Result | None:
    """Of every milestone, or `only` that one. Returns the first failure."""
    print(f"Your kernel: {printable(', with '.join(map(str, kernel.files)))}", flush=True)
    checks = [check for check in grader.checks if only in (None, check.milestone.number)]
    coming = grader.grade(kernel, checks.__contains__)
    results: list[Result] = []
    for milestone in [MILESTONES[only - 1]] if only else MILESTONES:
        latest = list(islice(coming, sum(check.milestone == milestone for check in checks)))
        lines = [] if results else indented(grader.warnings)
        print(*lines, *milestone_lines(latest, kernel, keep_going), sep="\n", flush=True)
        results += latest
        ran = any(result.level for result in latest)
        unbuilt = not ran and latest[0].diagnosis not in (None, NOT_STARTED)
        if unbuilt or (ran and not keep_going):
            break
    failure = next((result for result in results if result.diagnosis), None)
    so_far = " so far" if len(results) < len(checks) else ""
    print(f"\n{sum(result.points for result in results)} of "
          f"{sum(check.points for check in checks)} points{so_far}. {next_move(failure, not only)}")
    return failure
