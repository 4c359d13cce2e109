"""`steps/practice grade`: from a folder of submissions to a grade sheet."""

import argparse
import itertools
import os
from pathlib import Path

from course.classroom.exercises import ExerciseAssignment
from course.classroom.grade_sheet import status_of, write_grade_sheet
from course.classroom.gradescope import write_results
from course.classroom.layouts import Entry
from course.classroom.marking import Marker, Row
from course.classroom.marks import Assignment
from course.classroom.names import words
from course.classroom.project import ProjectAssignment
from course.classroom.roster import Student, read_roster
from course.classroom.submissions import Submission, sort_by_student
from course.grader.exercise import all_exercises
from course.grader.toolchain import Toolchain
from weft.errors import WeftError
from weft.text import count, printable


def all_assignments(toolchain: Toolchain, seed: int, seconds: float) -> list[Assignment]:
    """The exercises in order, then the project."""
    exercises = [ExerciseAssignment(toolchain, each, seed, seconds)
                 for each in all_exercises(toolchain.machine)]
    return [*exercises, ProjectAssignment(switch=exercises[0])]


def choose(known: list[Assignment], keys: str | None) -> list[Assignment]:
    """Those that `--only` names, or all."""
    wanted = {key.zfill(2) for key in words(keys or "")} or {each.key for each in known}
    if unknown := wanted - {each.key for each in known}:
        raise WeftError(f"there is no assignment {min(unknown)}; there are "
                        + " ".join(each.key for each in known))
    return [each for each in known if each.key in wanted]


def find_submissions(folder: Path, roster: Path | None) -> list[Submission]:
    """Without a roster, the folder is one submission."""
    if not folder.is_dir():
        raise WeftError(f"{folder} is not a folder" + "; unpack it first" * folder.is_file())
    if roster:
        return sort_by_student(folder, read_roster(roster), roster)
    folder = folder.resolve()
    return [Submission(Student(folder.name), entries=[Entry(folder, (), "")])]


def folder_names(rows: list[Row]) -> list[str]:
    """A different one for each row, safe whatever the student is called."""
    names: list[str] = []
    for row in rows:
        stem = "-".join(words(row.submission.student.label))[:60] or "student"
        spares = (f"{stem}.{number}" for number in itertools.count(2))
        names.append(next(name for name in itertools.chain([stem], spares) if name not in names))
    return names


def summarise(rows: list[Row], sheet: Path) -> None:
    """Repeats all that needs a person, so that it is not lost in the sheet."""
    for row in rows:
        for doubt in row.all_doubts:
            print(printable(f"{row.submission.student.label}: {doubt}"))
    statuses = [status_of(row) for row in rows]
    tally = ", ".join(f"{statuses.count(each)} {each}" for each in sorted(set(statuses)))
    print(f"{printable(str(sheet))} has {count(len(rows), 'row')}: {tally}.")


def grade_class(toolchain: Toolchain, options: argparse.Namespace) -> None:
    """Writes the grade sheet, and a results.json for each of its rows."""
    folder, output, roster = options.submissions, options.output, options.roster
    sheet = output / "grades.csv"
    submissions = find_submissions(folder, roster)
    for written in (output, options.build):
        if written.resolve().is_relative_to(folder.resolve()):
            raise WeftError(f"{written} is inside {folder}, where nothing may be written")
    if roster and roster.resolve() == sheet.resolve():
        raise WeftError(f"{sheet} is the roster; give -o another folder")
    known = all_assignments(toolchain, options.seed, options.seconds)
    chosen = choose(known, options.only)
    output.mkdir(parents=True, exist_ok=True)  # now, rather than fail after the long part

    rows = Marker(known, chosen, options.take_best).mark_all(submissions, options.jobs)
    for row, name in zip(rows, folder_names(rows)):
        write_results((output / name if roster else output) / "results.json", row, chosen)
    write_grade_sheet(sheet, rows, chosen)
    summarise(rows, sheet)


def positive(text: str) -> int:
    """A whole number from 1 up."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_grade_options(parser: argparse.ArgumentParser) -> None:
    """Those that only this verb has."""
    parser.add_argument("submissions", type=Path, metavar="FOLDER")
    whose = parser.add_mutually_exclusive_group(required=True)
    whose.add_argument("--roster", type=Path, metavar="CSV", help="the list of the class")
    whose.add_argument("--single", action="store_true",
                       help="the folder is one student's, as in a Gradescope autograder")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR",
                        help="where to write grades.csv and each results.json")
    parser.add_argument("--only", metavar="LIST", help="such as 05,06,kernel (default: all)")
    parser.add_argument("--take-best", action="store_true",
                        help="of a student's different files for one exercise, count the best")
    parser.add_argument("--seconds", type=positive, default=120, metavar="N",
                        help="the most time for an answer or a milestone (default: %(default)s)")
    parser.add_argument("--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
                        help="how many answers to grade at once (default: one for each core)")
