"""The project as an assignment: which files are a student's kernel, and what it earns."""

import re
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from course.classroom.exercises import ExerciseAssignment
from course.classroom.marks import Answer, Mark, Verdict
from course.classroom.names import words
from course.classroom.staging import Stage, language_of
from course.grader.answer import code_of, read_answer
from course.project.grading import Grader, Result
from course.project.kernel import EXERCISE_SWITCH, Kernel
from course.project.milestones import MILESTONES

NAME = re.compile(r"(copy of |my )?kernel( \d+| copy)* [a-z]+( txt)?")


def is_kernel(file: Path) -> bool:
    """For a file of any name: whether it defines st_init, and without Weft's help."""
    text = read_answer(file)
    return bool(re.search(r"\bst_init\s*\([^()]*\)\s*\{", text)) and "<weft/" not in text


def verdict_of(result: Result) -> Verdict:
    """As the grade sheet wants it."""
    check = result.check
    return Verdict(f"{check.label} {check.name}", result.diagnosis, check.held_back, result.level,
                   result.line)


def by_milestone(results: list[Result]) -> str:
    """The points of each."""
    earned = [sum(each.points for each in results if each.check.milestone == milestone)
              for milestone in MILESTONES]
    return "by milestone: " + " + ".join(map(str, earned))


class ProjectAssignment:
    """Several threads may use it at once."""

    key, title = "kernel", "The project: your own kernel"

    def __init__(self, switch: ExerciseAssignment) -> None:
        """It shares the settings of exercise 01, whose answer may be the kernel's switch."""
        self.switch = switch
        self.seconds = switch.seconds * len(MILESTONES)
        self.this_thread = threading.local()

    @property
    def grader(self) -> Grader:
        """This thread's, since each grades one kernel at a time."""
        if not hasattr(self.this_thread, "grader"):
            self.this_thread.grader = Grader(self.switch.toolchain, self.switch.seed)
        grader: Grader = self.this_thread.grader
        return grader

    @cached_property
    def points(self) -> float:
        """Those of all its checks."""
        return sum(check.points for check in self.grader.checks)

    def is_named(self, file_name: str) -> bool:
        """kernel.c, kernel.cpp or kernel.S, and also "kernel (1).c"."""
        return bool(NAME.fullmatch(" ".join(words(file_name))))

    def answers(self, stage: Stage, unclaimed: list[Path]) -> tuple[list[Answer], list[str]]:
        """Each source with each switch that could be its own. Those beside it come first."""
        named = [file for file in stage.sources if self.is_named(file.name)]
        sources = [file for file in (*named, *filter(is_kernel, unclaimed))
                   if language_of(file) in (".c", ".cpp")]
        empty = [file for file in sources if not any(code_of(file))]
        switches = ([file for file in named if language_of(file) == ".S"]
                    or [file for file, in self.switch.answers(stage, unclaimed)[0]])
        different: dict[object, Answer] = {}
        for source in (file for file in sources if file not in empty):
            own = [file for file in switches if file.parent == source.parent] or switches
            choices: list[Answer] = [(source, switch) for switch in own]
            for files in choices or [(source,)]:
                different.setdefault(tuple(map(code_of, files)), files)
        return list(different.values()), [f"{file} is empty" for file in empty]

    def results(self, files: Answer) -> Iterator[Result]:
        """The project's grader goes by the files' names, so copies get those that it knows."""
        source, switch = files[0], files[1] if files[1:] else None
        if source.suffix != language_of(source):
            source = Path(shutil.copy(source, f"{source}{language_of(source)}"))
        with tempfile.TemporaryDirectory() as scratch:
            if switch and not self.is_named(switch.name) and switch.name != EXERCISE_SWITCH:
                switch = Path(shutil.copy(switch, Path(scratch, EXERCISE_SWITCH)))
            yield from self.grader.grade(Kernel(source, switch))

    def mark(self, files: Answer) -> Mark:
        """Runs every check of every milestone that it has begun."""
        checks = self.grader.checks  # This also builds what all kernels share, outside their time.
        deadline, results = time.monotonic() + self.seconds, []
        for result in self.results(files):
            results.append(result)
            if time.monotonic() > deadline:
                break
        mark = Mark(sum(each.points for each in results), list(map(verdict_of, results)),
                    [by_milestone(results)])
        if len(results) < len(checks):
            mark.ran_out_of(self.seconds)
        return mark
