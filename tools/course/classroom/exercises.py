"""An exercise as an assignment: which files answer it, and what they earn."""

import contextlib
import re
import threading
from functools import cached_property
from pathlib import Path

from course.classroom.marks import Answer, Mark, Verdict
from course.classroom.names import words
from course.classroom.staging import Stage, language_of
from course.grader.answer import (bare_code, code_of, definitions, is_whole_source, local_headers,
                                  read_answer)
from course.grader.exercise import Exercise
from course.grader.grading import COMPILES, LEVELS, Grade, grade
from course.grader.toolchain import BuildError, Toolchain
from weft.errors import WeftError


def passed_by(result: Grade) -> set[str]:
    """The checks that passed at every level."""
    levels = [{each.name for each in result.outcomes if each.level == level} for level in LEVELS]
    return set.intersection(*levels) - {each.name for each in result.outcomes if each.diagnosis}


def share_earned(checks: set[str], by_starter: set[str], by_answer: set[str]) -> float:
    """How far an answer has come from the starter, 0, to passing every check, 1.

    What the starter passes earns nothing, and costs as much as any check if the answer breaks it.
    """
    return max(0, len(by_answer & checks) - len(by_starter)) / (len(checks) - len(by_starter))


def verdicts_of(result: Grade) -> list[Verdict]:
    """Each check once, with its first failure."""
    verdicts: dict[str, Verdict] = {}
    for each in result.outcomes:
        if each.name not in verdicts or not verdicts[each.name].diagnosis:
            verdicts[each.name] = Verdict(each.name, each.diagnosis, each.held_back, each.level,
                                          each.line)
    return list(verdicts.values())


class ExerciseAssignment:
    """Several threads may use it at once."""

    def __init__(self, toolchain: Toolchain, exercise: Exercise, seed: int, seconds: float) -> None:
        self.toolchain, self.exercise, self.seed, self.seconds = toolchain, exercise, seed, seconds
        self.key, self.points = exercise.number, exercise.points
        self.title = f"Exercise {exercise.number}, {exercise.title}"
        self.starter_lock = threading.Lock()

    def is_named(self, file_name: str) -> bool:
        """07_sleep.cpp, and also "07_sleep (1).cpp" or "Copy of 7-Sleep.cc"."""
        topic = "".join(words(self.exercise.folder.parent.name)[1:])
        return bool(re.search(rf"(?<!\d)0?{int(self.key)} ?{' ?'.join(topic)}",
                              " ".join(words(file_name))))

    def functions_in(self, file: Path) -> dict[str, str]:
        """The code of those that the exercise asks for."""
        wanted = {symbol.rpartition(":")[2] for symbol in self.exercise.wanted}
        text = read_answer(file)
        if not any(name in text for name in wanted):
            return {}
        return {short: code for name, code in definitions(self.exercise, text).items()
                if (short := name.rpartition(":")[2]) in wanted}

    @cached_property
    def shipped(self) -> dict[str, str]:
        """The same for the source file that an answer goes into."""
        return self.functions_in(self.exercise.source)

    def answers(self, stage: Stage, unclaimed: list[Path]) -> tuple[list[Answer], list[str]]:
        """Those that have its name, and those that define all of its functions."""
        languages = [language_of(self.exercise.starter), language_of(self.exercise.source)]
        files = [file for file in stage.sources if self.is_named(file.name)]
        files += [file for file in unclaimed if language_of(file) in languages
                  and len(self.functions_in(file)) == len(self.exercise.wanted)]
        included = {header for file in files for header in local_headers(file)}
        different: dict[tuple[str, ...], Answer] = {}
        notes = []
        for file in (file for file in files if file not in included):
            if (code := code_of(file)) == code_of(self.exercise.starter):
                notes.append(f"{file} is the untouched starter")
            elif (is_whole_source(self.exercise, read_answer(file))
                  and self.functions_in(file) == self.shipped):
                notes.append(f"{file} has the shipped functions, unchanged")
            else:
                different.setdefault(code, (file,))
        return list(different.values()), notes

    @cached_property
    def starter(self) -> tuple[set[str], set[str]]:
        """All the checks, and those that the starter passes. They are found by grading it."""
        result = grade(self.toolchain, self.exercise, self.exercise.starter, True, seed=self.seed)
        checks = {each.name for each in result.outcomes} - {COMPILES}
        if not result.failure or result.failure.name == COMPILES:
            raise BuildError(f"the starter of exercise {self.key} must compile, and fail a check")
        return checks, passed_by(result) & checks

    def mark(self, files: Answer) -> Mark:
        """Runs every check, at both levels."""
        [answer] = files
        with self.starter_lock:  # This also builds what all answers share, outside their time.
            checks, by_starter = self.starter
        result = grade(self.toolchain, self.exercise, answer, True, seed=self.seed,
                       seconds=self.seconds)
        points = self.points * share_earned(checks, by_starter, passed_by(result))
        mark = Mark(points, verdicts_of(result))
        if result.out_of_time:
            mark.ran_out_of(self.seconds)
        with contextlib.suppress(WeftError):  # A handout may lack it.
            if code_of(answer) == (bare_code(self.exercise.solution()),):
                mark.notes.append("it is the reference answer, word for word")
        if is_whole_source(self.exercise, read_answer(answer)):
            same = [name for name, code in self.functions_in(answer).items()
                    if code == self.shipped.get(name)]
            mark.doubts.append(f"{answer} is a whole source file, which had the answer in it"
                               + (f"; unchanged: {', '.join(same)}" if same else ""))
        return mark
