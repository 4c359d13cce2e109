"""Reads the list of a class, as a spreadsheet or a course system saves it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from course.classroom.names import squashed
from weft.errors import WeftError

# What a column holds, by its heading without case, spaces or punctuation.
HEADINGS = {
    "id": r"(student|user|sisuser|sislogin|login|net|orgdefined|s|u)?(id|idnumber)|identifier"
          r"|student(number|no)|(github)?username|login|github|rosteridentifier",
    "email": r"(student)?e?mail(address)?",
    "name": r"(student|full|display)?name|student",
    "first": r"(first|given|fore)names?",
    "last": r"(last|family|sur)name",
}
# Canvas's grade book has this row under its headings.
NOT_A_STUDENT = "pointspossible"


@dataclass(frozen=True)
class Student:
    """One line of the roster. Any part may be empty, but not all."""

    name: str = ""
    ids: tuple[str, ...] = ()
    email: str = ""

    @property
    def label(self) -> str:
        """The one text that best tells this student from the others."""
        return self.ids[0] if self.ids else self.email or self.name


def kind_of(heading: str) -> str | None:
    """A key of HEADINGS, or None for a column that does not say who a student is."""
    return next((kind for kind, pattern in HEADINGS.items()
                 if re.fullmatch(pattern, squashed(heading))), None)


def rows_of(text: str, delimiter: str) -> dict[int, list[str]]:
    """The rows that have a letter or a digit, by line number."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = {reader.line_num: [cell.strip() for cell in row] for row in reader}
    return {line: row for line, row in rows.items() if any(map(squashed, row))}


def filled(row: list[str]) -> int:
    """How many of its cells are not empty."""
    return sum(map(bool, row))


def table_in(text: str) -> tuple[list[str], dict[int, list[str]]] | None:
    """The headings and the rows below them. Those are the row that has most known headings."""
    found, most = None, 0
    for delimiter in ",;\t|":
        rows = rows_of(text, delimiter)
        for line, row in rows.items():
            known = len({squashed(cell) for cell in row if kind_of(cell)})
            # One such word, below rows just as full, is somebody's name: "Sid", for instance.
            if known == 1 and any(filled(rows[n]) >= filled(row) for n in rows if n < line):
                continue
            if known > most:
                found, most = (row, {n: each for n, each in rows.items() if n > line}), known
    return found


def student_in(headings: list[str], row: list[str]) -> Student:
    """Raises ValueError if the row cannot be trusted."""
    if any(row[len(headings):]):
        raise ValueError("has more cells than there are headings; put quotes round a name that "
                         "has a comma")
    if any(kind_of(heading) and re.search(r"[,;\t|].*\n", cell)
           for heading, cell in zip(headings, row)):
        raise ValueError("ends a cell that has swallowed other lines; look for an unclosed quote")
    cells: dict[str | None, list[str]] = {}
    for heading, cell in zip(headings, row):
        if cell:
            cells.setdefault(kind_of(heading), []).append(" ".join(cell.split()))
    # Blackboard and Brightspace write # before an id, and spreadsheets ' or ="...".
    ids = tuple(re.sub(r'^[#\']|^="(.*)"$', r"\1", cell) for cell in cells.get("id", []))
    for each in ids:
        if re.fullmatch(r"\d[.,]\d+E\+\d+", each, re.IGNORECASE):
            raise ValueError(f"has the id {each}, which a spreadsheet has rounded; save that "
                             "column as text")
    name = " ".join(cells.get("first", []) + cells.get("last", []))
    if "name" in cells and not ("first" in cells and "last" in cells):
        name = " ".join(cells.get("first", []) + cells["name"][:1] + cells.get("last", []))
    student = Student(name, ids, cells.get("email", [""])[0])
    if not student.label:
        raise ValueError("has no name, id or email")
    return student


def read_roster(path: Path) -> list[Student]:
    """In the roster's order, each student once."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        table = table_in(text)
    except (UnicodeDecodeError, csv.Error) as error:
        raise WeftError(f"{path} is not CSV in UTF-8; save it as \"CSV UTF-8\"") from error
    if not table and re.search(r"[,;\t|\0]", text):
        raise WeftError(f"{path} has no row of headings; name its columns, in UTF-8, with some "
                        "of: ID, Username, Email, Name, First name, Last name")
    headings, rows = table or (["name"], rows_of(text, ","))  # a bare list

    students: dict[str, Student] = {}
    for line, row in rows.items():
        if row == headings or NOT_A_STUDENT in map(squashed, row):
            continue
        try:
            student = student_in(headings, row)
        except ValueError as error:
            raise WeftError(f"line {line} of {path} {error}") from error
        if students.setdefault(student.label, student) != student:
            raise WeftError(f"line {line} of {path} gives {student.label} to a second student")
    if not students:
        raise WeftError(f"{path} lists no students")
    return list(students.values())
