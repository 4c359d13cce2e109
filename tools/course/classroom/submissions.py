"""Sorts a folder of submissions by student. Nothing in it is left out."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from course.classroom.directory import Directory, Match
from course.classroom.layouts import Entry, entries_in
from course.classroom.roster import Student

DEEPEST = 3  # folders round the students' own, such as download/section-a/


@dataclass(eq=False)
class Submission:
    """All that one student handed in, which may be nothing."""

    student: Student
    on_roster: bool = True
    entries: list[Entry] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # for the instructor to settle


Claim = tuple[Entry, tuple[str, ...], Match]


def claims_in(folder: Path, directory: Directory, depth: int = 0) -> list[Claim]:
    """Each entry, with each of its owners. A folder of several students' work is opened."""
    found = {entry: [(entry, labels, directory.find(labels)) for labels in entry.owners]
             for entry in entries_in(folder)}
    is_alone = sum(entry.path.is_dir() or bool(own[0][2].students)
                   for entry, own in found.items()) == 1
    claims = []
    for entry, own in found.items():
        if depth < DEEPEST and not entry.path.is_symlink() and not own[0][2].students:
            with contextlib.suppress(OSError):  # It is a file, or its row will say what is wrong.
                inner = claims_in(entry.path, directory, depth + 1)
                known = {match.students for _, _, match in inner if len(match.students) == 1}
                if len(known) >= (1 if is_alone else 2):
                    own = inner
        claims += own
    return claims


def sort_by_student(folder: Path, students: list[Student], roster: Path) -> list[Submission]:
    """The roster's students in its order, and then whatever belongs to none of them."""
    known = {student: Submission(student) for student in students}
    strays: dict[tuple[str, ...], Submission] = {}
    for entry, labels, match in claims_in(folder, Directory(students)):
        if entry.path.resolve() == roster.resolve():
            continue
        if len(match.students) == 1:
            [student] = match.students
            known[student].entries.append(entry)
            if match.doubtful:
                known[student].doubts.append(f"only a part of '{entry.path.name}' is their name")
            continue
        if labels not in strays:
            rivals = " or ".join(sorted(student.label for student in match.students))
            doubt = f"it could belong to {rivals}" if rivals else "it matches nobody on the roster"
            strays[labels] = Submission(Student(" ".join(labels)), False, doubts=[doubt])
        strays[labels].entries.append(entry)
        for student in match.students:
            known[student].doubts.append(f"'{entry.path.name}' may be theirs, and is not counted")
    return [*known.values(), *strays.values()]
