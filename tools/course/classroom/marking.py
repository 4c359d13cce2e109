"""Marks every assignment of every submission, on all the cores."""

import sys
import tempfile
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from course.classroom.marks import Answer, Assignment, Mark
from course.classroom.staging import Stage, language_of
from course.classroom.submissions import Submission
from course.grader import ROOT
from course.grader.answer import read_answer
from course.grader.toolchain import BuildError
from weft.errors import WeftError
from weft.text import printable

MOST_RIVALS = 5  # different answers to one assignment that are still graded


@dataclass
class Row:
    """One submission, marked."""

    submission: Submission
    marks: dict[str, Mark] = field(default_factory=dict)  # by the assignments' keys
    doubts: list[str] = field(default_factory=list)  # those that concern no one assignment

    @property
    def total(self) -> float | None:
        """None while any mark is undecided."""
        points = [mark.points for mark in self.marks.values()]
        return None if None in points else round(sum(filter(None, points)), 2)

    @property
    def all_doubts(self) -> list[str]:
        """Whatever the instructor should look at."""
        return self.doubts + [f"{key}: {doubt}" for key, mark in sorted(self.marks.items())
                              for doubt in mark.doubts]


@cache
def shipped_files() -> dict[str, list[Path]]:
    """The checkout's own source files, by name."""
    files = defaultdict(list)
    for folder in ("asm", "src", "steps", "tests", "tools"):
        for path in (ROOT / folder).rglob("*"):
            if language_of(path) and not path.is_relative_to(ROOT / "steps/mine"):
                files[path.name].append(path)
    return files


def is_shipped(file: Path) -> bool:
    """Some students hand in the whole tree, which has the reference answers in it."""
    return any(read_answer(file) == read_answer(each)
               for each in shipped_files().get(file.name, []))


@dataclass(frozen=True)
class Marker:
    """`chosen` are marked. `known` are all that a file could be meant for."""

    known: list[Assignment]
    chosen: list[Assignment]
    take_best: bool

    def settle(self, assignment: Assignment, answers: list[Answer]) -> Mark:
        """The mark for one answer. Among several that differ in points, none is chosen unasked."""
        if len(answers) > MOST_RIVALS:
            return Mark(None, doubts=[f"{len(answers)} different files answer it"])
        marks = {" with ".join(map(str, files)): assignment.mark(files) for files in answers}
        points = {answer: round(mark.points or 0, 2) for answer, mark in marks.items()}
        best = max(marks, key=lambda answer: points[answer])
        mark = replace(marks[best], points=points[best],
                       notes=[f"graded {best}", *marks[best].notes])
        if len(answers) > 1:
            rivals = "different files answer it: " + ", ".join(
                f"{answer} earns {earned:g}" for answer, earned in points.items())
            if len(set(points.values())) > 1 and not self.take_best:
                return Mark(None, notes=[rivals], doubts=[rivals])
            mark.notes.append(rivals)
        return mark

    def mark(self, assignment: Assignment, stage: Stage, unclaimed: list[Path]) -> Mark:
        """One assignment of one submission."""
        try:
            answers, notes = assignment.answers(stage, unclaimed)
            mark = self.settle(assignment, answers) if answers else Mark()
        except BuildError:  # The checks themselves do not build, so nobody can be graded.
            raise
        except (WeftError, OSError, RecursionError) as error:
            return Mark(None, doubts=[stage.shown(f"it could not be graded: {error}")])
        mark.notes += notes
        if not answers:
            mark.doubts += [f"{name} is not a source file" for name in stage.others
                            if assignment.is_named(name.name)]
        return replace(mark, notes=list(map(stage.shown, mark.notes)),
                       doubts=list(map(stage.shown, mark.doubts)),
                       verdicts=[replace(each, diagnosis=each.diagnosis
                                         and stage.shown(each.diagnosis))
                                 for each in mark.verdicts])

    def stage(self, row: Row, folder: Path) -> tuple[Stage, list[Path]]:
        """Copies a submission. Also returns its sources whose names are no assignment's."""
        stage = Stage(folder)
        for entry in row.submission.entries:
            stage.add_entry(entry)
        row.doubts += [f"cannot read {name}: {why}" for name, why in stage.unreadable.items()]
        return stage, [file for file in stage.sources if not is_shipped(file)
                       and not any(each.is_named(file.name) for each in self.known)]

    def mark_all(self, submissions: list[Submission], jobs: int) -> list[Row]:
        """Prints a line as each submission is finished."""
        rows = [Row(each, doubts=list(each.doubts)) for each in submissions]
        with tempfile.TemporaryDirectory(prefix="weft-grade-") as scratch:
            pool = ThreadPoolExecutor(jobs)
            try:
                tasks: dict[Future[Mark], tuple[Row, str]] = {}
                for number, row in enumerate(rows):
                    staged = self.stage(row, Path(scratch).resolve() / str(number))
                    tasks |= {pool.submit(self.mark, assignment, *staged): (row, assignment.key)
                              for assignment in self.chosen}
                finished = 0
                for task in as_completed(tasks):
                    row, key = tasks[task]
                    row.marks[key] = task.result()
                    if len(row.marks) == len(self.chosen):
                        finished += 1
                        self.finish(row, f"[{finished}/{len(rows)}]")
            finally:
                pool.shutdown(cancel_futures=True)
        return rows

    def finish(self, row: Row, count: str) -> None:
        """Once all its marks are in."""
        row.marks = {each.key: row.marks[each.key] for each in self.chosen}
        if row.submission.entries and not any(each.notes for each in row.marks.values()):
            row.doubts.append("no file of it answers what is being graded")
        total = "undecided" if row.total is None else f"{row.total:g}"
        print(count, f"{printable(row.submission.student.label)}: {total}", file=sys.stderr)
