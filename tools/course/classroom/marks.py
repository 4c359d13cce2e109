"""What an assignment is to the grade sheet, and what it gives for one submission."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from course.classroom.staging import Stage

Answer = tuple[Path, ...]  # the files that are graded together


@dataclass(frozen=True)
class Verdict:
    """Of one check. It passed if there is no diagnosis."""

    name: str
    diagnosis: str | None
    held_back: bool
    level: str  # at which it failed
    line: int | None

    @property
    def failure(self) -> str | None:
        """The diagnosis, with where it arose."""
        place = ", ".join(filter(None, (self.level, f"line {self.line}" if self.line else "")))
        return f"{self.diagnosis} ({place})" if self.diagnosis and place else self.diagnosis


@dataclass
class Mark:
    """The points are None if only the instructor can decide them."""

    points: float | None = 0
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was graded, or why nothing was
    doubts: list[str] = field(default_factory=list)  # for the instructor to settle

    def ran_out_of(self, seconds: float) -> None:
        """On a less busy machine it might have earned more."""
        self.doubts.append(f"its {seconds:g} s ran out before the last check")


class Assignment(Protocol):
    """An exercise, or the project."""

    key: str  # its column's heading
    title: str

    @property
    def points(self) -> float:
        """The most that it gives."""

    def is_named(self, file_name: str) -> bool:
        """Whether a file of that name is meant for this."""

    def answers(self, stage: Stage, unclaimed: list[Path]) -> tuple[list[Answer], list[str]]:
        """The different answers to this, and a note on each file that is none after all.

        `unclaimed` are the sources whose names are no assignment's.
        """

    def mark(self, files: Answer) -> Mark:
        """Grades one of those."""
