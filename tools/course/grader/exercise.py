"""An exercise, as its folder describes it."""

import json
from dataclasses import dataclass
from pathlib import Path

from course import markdown
from course.grader import ROOT
from course.symbols import extract, read_source
from weft.errors import WeftError


@dataclass(frozen=True)
class Exercise:
    """Some functions of one shipped file, which the learner writes again."""

    folder: Path
    title: str
    source: Path
    symbols: tuple[str, ...]
    layer: str  # the last layer of the kernel that its checks need
    starter: Path
    declarations: str  # of what the answer calls, where the source defines that further down
    adds: tuple[str, ...]  # what the answer defines that the source does not have
    reference: Path | None  # the whole reference answer, if that is more than the shipped code
    points: float  # on a grade sheet
    off_limits: tuple[str, ...] = ()  # shipped names that would do the answer's work for it

    @property
    def number(self) -> str:
        """Its step's NN."""
        return self.folder.parent.name[:2]

    @property
    def file_name(self) -> str:
        """What the learner's file is called, such as 07_sleep.cpp."""
        return self.folder.parent.name + self.starter.suffix

    @property
    def wanted(self) -> tuple[str, ...]:
        """All that an answer must define."""
        return self.symbols + self.adds

    def solution(self) -> str:
        """The reference answer: a file of its own, or else the shipped code that it replaces."""
        if self.reference and not self.reference.exists():
            raise WeftError(f"the answer to exercise {self.number} is not in this handout")
        if self.reference:
            return read_source(self.reference)
        return "\n".join(extract(self.source, symbol) for symbol in self.symbols)

    def hints(self) -> list[str]:
        """The sections of hints.md, gentlest first."""
        return markdown.sections(read_source(self.folder / "hints.md"))


def all_exercises(machine: str) -> list[Exercise]:
    """In the order of the course. `machine`, such as x86_64, fills in {machine} in file names."""
    exercises = []
    for path in sorted(ROOT.glob("steps/[0-9][0-9]_*/exercise/exercise.json")):
        fields = json.loads(read_source(path).replace("{machine}", machine))
        exercises.append(Exercise(path.parent, fields["title"], ROOT / fields["source"],
                                  tuple(fields["symbols"]), fields["layer"],
                                  path.parent / fields.get("starter", "starter.cpp"),
                                  fields.get("declarations", ""), tuple(fields.get("adds", ())),
                                  fields.get("solution") and path.parent / fields["solution"],
                                  fields.get("points", 10), tuple(fields.get("off_limits", ()))))
    return exercises


def find_exercise(number: str, machine: str) -> Exercise:
    """Exercise "07", or "7"."""
    exercises = all_exercises(machine)
    for exercise in exercises:
        if exercise.number == number.zfill(2):
            return exercise
    numbers = ", ".join(exercise.number for exercise in exercises)
    raise WeftError(f"there is no exercise {number}; these steps have one: {numbers}")
