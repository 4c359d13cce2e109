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
    held_back: bool = False


@dataclass
class Mark:
    """The points are None if only the instructor can decide them."""

    points: float | None = 0
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was graded, or why nothing was
    doubts: list[str] = field(default_factory=list)  # for the instructor to settle


class Assignment(Protocol):
    """An exercise, or the project."""

    key: str  # its column's heading
    title: str
    points: float

    def is_named(self, file_name: str) -> bool:
        """Whether a file of that name is meant for this."""

    def answers(self, stage: Stage, unclaimed: list[Path]) -> tuple[list[Answer], list[str]]:
        """The different answers to this, and a note on each file that is none after all.

        `unclaimed` are the sources whose names are no assignment's.
        """

    def mark(self, files: Answer) -> Mark:
        """Grades one of those."""
