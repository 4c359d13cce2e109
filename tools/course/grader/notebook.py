"""The learner's folder: their answers, the hints they have seen, and their last results."""

import contextlib
import itertools
from dataclasses import dataclass
from pathlib import Path

from course.grader.answer import missing_name
from course.grader.exercise import Exercise
from course.grader.grading import Grade
from course.grader.toolchain import digest

PASSED = "passed"


def edition(exercise: Exercise) -> str:
    """Changes whenever the exercise's description or its starter does."""
    return digest(path.read_bytes() for path in (exercise.folder / "exercise.json",
                                                 exercise.starter))


@dataclass(frozen=True)
class Notebook:
    """Nothing here ever writes to an answer that exists."""

    folder: Path

    def answer(self, exercise: Exercise) -> Path:
        """Where the learner's file is, or would be."""
        return self.folder / exercise.file_name

    def start(self, exercise: Exercise) -> bool:
        """Gives the learner a copy of the starter. False if they have a file already."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError), open(self.answer(exercise), "xb") as answer:
            answer.write(exercise.starter.read_bytes())
            self.write_note(exercise, "edition", edition(exercise))
            return True
        return False

    def note(self, exercise: Exercise, kind: str) -> str:
        """What `write_note` last wrote, or nothing."""
        path = self.folder / ".progress" / f"{exercise.number}.{kind}"
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""

    def write_note(self, exercise: Exercise, kind: str, text: str) -> None:
        """Keeps a little text beside the answers."""
        path = self.folder / ".progress" / f"{exercise.number}.{kind}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def hints_seen(self, exercise: Exercise) -> int:
        """The note has one mark for each."""
        return len(self.note(exercise, "hints"))

    def reveal_hint(self, exercise: Exercise) -> list[str]:
        """The hints seen so far, and one more if there is one."""
        hints = exercise.hints()[:self.hints_seen(exercise) + 1]
        self.write_note(exercise, "hints", "x" * len(hints))
        return hints

    def version(self, exercise: Exercise) -> str:
        """Changes whenever the answer does."""
        return digest([self.answer(exercise).read_bytes()])

    def record(self, grade: Grade, version: str) -> None:
        """Remembers how that version of the answer did."""
        result = f"fails: {grade.failure.diagnosis}" if grade.failure else PASSED
        self.write_note(grade.exercise, "result", f"{version} {result}")
        if not grade.failure:
            self.write_note(grade.exercise, "edition", edition(grade.exercise))

    def is_outdated(self, exercise: Exercise) -> bool:
        """Whether the answer was made for an earlier edition, and has not passed this one.

        A file that was copied in has no note, and is taken for old only if it lacks a function.
        """
        answer, noted = self.answer(exercise), self.note(exercise, "edition")
        if answer.read_bytes() == exercise.starter.read_bytes():
            return False
        return noted != edition(exercise) if noted else bool(missing_name(exercise, answer))

    def spare_name(self, exercise: Exercise) -> Path:
        """A name that no file has yet, under which the learner can keep an old answer."""
        names = (Path(f"{self.answer(exercise)}.old{number or ''}") for number in itertools.count())
        return next(name for name in names if not name.exists())

    def status(self, exercise: Exercise) -> str:
        """A result counts only for the very file that earned it."""
        answer = self.answer(exercise)
        if not answer.exists() or answer.read_bytes() == exercise.starter.read_bytes():
            return "not started"
        if self.is_outdated(exercise):
            return "not checked against the exercise as it is now, or no longer fits it"
        version, _, result = self.note(exercise, "result").partition(" ")
        return result if version == self.version(exercise) else "changed, and not checked since"
