"""One submission's marks as the results.json of a Gradescope autograder."""

import json
from collections.abc import Iterator
from pathlib import Path

from course.classroom.marking import Row
from course.classroom.marks import Assignment, Mark, Verdict
from weft.text import count, printable


def lines_of(verdicts: list[Verdict]) -> list[str]:
    """A line for each check."""
    return [f"FAIL  {each.name}: {each.failure}" if each.diagnosis else f"ok    {each.name}"
            for each in verdicts]


def output(lines: list[str]) -> str:
    """The lines as one text."""
    return "\n".join(map(printable, lines))


def tests_of(assignment: Assignment, mark: Mark) -> Iterator[dict[str, object]]:
    """The points and the public checks, then the held-back ones, which students see only later."""
    held_back = [each for each in mark.verdicts if each.held_back]
    lines = list(dict.fromkeys(mark.notes + mark.doubts)) or ["no file answers it"]
    lines += lines_of([each for each in mark.verdicts if not each.held_back])
    if failed := sum(bool(each.diagnosis) for each in held_back):
        lines.append(f"FAIL  {failed} of {count(len(held_back), 'held-back check')}")
    if mark.points is None:
        lines.append("It counts as 0 until only one answer is handed in.")
    yield {"name": assignment.title, "score": mark.points or 0, "max_score": assignment.points,
           "output": output(lines), "visibility": "visible"}
    if held_back:
        yield {"name": f"{assignment.title}: held-back checks", "score": 0, "max_score": 0,
               "status": "failed" if failed else "passed", "output": output(lines_of(held_back)),
               "visibility": "after_published"}


def write_results(path: Path, row: Row, assignments: list[Assignment]) -> None:
    """All of it is declared as plain text, since a student's words must not be taken for HTML."""
    student = row.submission.student
    results = {
        "score": round(sum(mark.points or 0 for mark in row.marks.values()), 2),
        "output": output(row.doubts if row.submission.entries else ["nothing was handed in"]),
        "output_format": "text", "test_output_format": "text", "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"name": student.name, "ids": student.ids, "email": student.email},
        "tests": [test for each in assignments for test in tests_of(each, row.marks[each.key])],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
