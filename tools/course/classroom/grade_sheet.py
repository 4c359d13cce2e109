"""The class's points as CSV."""

import csv
from pathlib import Path

from course.classroom.marking import Row
from course.classroom.marks import Assignment, Mark
from weft.text import printable


def as_text(cell: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula, unless it has a '."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_number(points: float | None) -> str:
    """Empty if undecided, so that it cannot pass for a grade."""
    return "" if points is None else f"{points:g}"


def status_of(row: Row) -> str:
    """A word or two to sort by."""
    if not row.submission.on_roster:
        return "not on the roster"
    if row.all_doubts:
        return "review"
    return "graded" if row.submission.entries else "nothing handed in"


def notes_on(mark: Mark) -> list[str]:
    """What was graded, and its first failure."""
    failures = [verdict.failure for verdict in mark.verdicts if verdict.failure]
    return [note for note in mark.notes if note not in mark.doubts] + failures[:1]


def write_grade_sheet(path: Path, rows: list[Row], assignments: list[Assignment]) -> None:
    """With a byte order mark, without which Excel garbles names."""
    with open(path, "w", encoding="utf-8-sig", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["name", "id", "email", *(each.key for each in assignments), "total",
                        "out of", "status", "review", "notes", "handed in"])
        for row in rows:
            student = row.submission.student
            notes = [f"{key}: {', '.join(said)}" for key, mark in row.marks.items()
                     if (said := notes_on(mark))]
            names = [entry.path.name for entry in row.submission.entries]
            sheet.writerow([
                *map(as_text, (student.name, "".join(student.ids[:1]), student.email)),
                *(as_number(mark.points) for mark in row.marks.values()), as_number(row.total),
                as_number(sum(each.points for each in assignments)), status_of(row),
                *(as_text(" | ".join(parts)) for parts in (row.all_doubts, notes, names))])
