"""Builds an exercise's checks around an answer, and runs them."""

import math
import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from course.grader import ROOT, explored
from course.grader.answer import local_headers
from course.grader.borrowing import borrowed_file, borrowed_function, included_files
from course.grader.diagnosis import (compiler_says, diagnose, diagnose_build, excerpt, line_of_stop,
                                     told)
from course.grader.exercise import Exercise
from course.grader.limits import Ending, run_limited
from course.grader.splice import spliced
from course.grader.toolchain import COMPILER_SECONDS, BuildError, Part, Toolchain
from course.symbols import is_assembly

LEVELS = ("-O0", "-O2")
COMPILES = "it compiles"
LAST_RESORT_SECONDS = 15  # a check stops itself sooner, unless it has broken that too
MOST_OUTPUT = 1 << 20


@dataclass(frozen=True)
class Outcome:
    """Of one check at one level. Compiling counts as the first check."""

    name: str
    level: str
    diagnosis: str | None = None
    line: int | None = None
    output: str = ""
    held_back: bool = False


@dataclass
class Grade:
    """The checks that were run on one answer."""

    exercise: Exercise
    answer: Path
    outcomes: list[Outcome] = field(default_factory=list)
    out_of_time: bool = False

    @property
    def failure(self) -> Outcome | None:
        """The first check that failed."""
        return next((each for each in self.outcomes if each.diagnosis), None)


@cache  # A class has many answers to each exercise.
def divide(tools: Toolchain, exercise: Exercise, level: str) -> tuple[Part, list[Path], list[Part]]:
    """The model for compiling the answer, the files that see it, and the parts to keep."""
    model_target = "model_assembly" if is_assembly(exercise.source) else f"model{level}"
    [model], [harness], [checks], kernel = tools.parts(
        model_target, "harness", f"checks{exercise.number}{level}", exercise.layer)
    inputs = tools.inputs_of([checks, *kernel])
    # Checks reach a file's private functions by including it.
    parts = [*(part for part in kernel if part.source not in inputs[checks.source]), checks]
    # `inspect` only looks on, and would be most of the wait.
    changed = [part.source for part in parts if exercise.source in inputs[part.source]
               and part.source.parent.name != "inspect"]
    return model, changed, [harness, *(part for part in parts if part.source not in changed)]


@dataclass(frozen=True)
class Attempt:
    """One answer on its way through the compiler, in a scratch folder."""

    toolchain: Toolchain
    exercise: Exercise
    answer: Path
    scratch: Path
    seed: int
    deadline: float  # on time.monotonic()

    def program(self, level: str) -> Path:
        """The checks, linked with the answer."""
        return self.scratch / f"checks{level}"

    def time_left(self, at_most: float = math.inf) -> float:
        """In seconds, until the deadline."""
        return max(0, min(at_most, self.deadline - time.monotonic()))

    def build(self, level: str) -> Outcome:
        """Compiles, as one file, the answer and all that can see it."""
        model, changed, kept = divide(self.toolchain, self.exercise, level)
        source, overlay = self.exercise.source, self.scratch / f"overlay{level}"
        copy = overlay / source.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(spliced(self.exercise, self.answer), encoding="utf-8")
        unit = self.scratch / f"answer{level}{model.source.suffix}"
        unit.write_text("".join(f"#include <{file.relative_to(ROOT)}>\n"
                                for file in changed or [source]), encoding="utf-8")
        compiled, rule = unit.with_suffix(".o"), unit.with_suffix(".d")
        try:
            # -g1 is quicker, and line numbers are all that a diagnosis needs.
            warnings = self.toolchain.compile(model, unit, compiled, "-g1", "-MD", f"-MF{rule}",
                                              searched_first=(overlay, overlay / "src"),
                                              seconds=self.time_left(COMPILER_SECONDS))
            self.toolchain.link([compiled, *(part.object for part in kept)], self.program(level),
                                "-Wl,--wrap=main")
        except BuildError as error:
            diagnosis, line = diagnose_build(str(error), self.exercise, self.answer)
            return Outcome(COMPILES, level, diagnosis, line,
                           compiler_says(str(error), self.answer))
        borrowed = (borrowed_file([*local_headers(self.answer), *included_files(rule)])
                    or borrowed_function(self.exercise, self.answer))
        return Outcome(COMPILES, level, borrowed, output=compiler_says(warnings, self.answer))

    def execute(self, level: str, *arguments: object) -> Ending:
        """Runs the program on the virtual clock, whatever the user's own settings."""
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith("WEFT_")} | {"WEFT_CLOCK": "virtual"}
        return run_limited([*self.toolchain.emulator, self.program(level), *arguments],
                           self.time_left(LAST_RESORT_SECONDS), MOST_OUTPUT, environment,
                           self.scratch)

    def run_check(self, number: int, listed: str, level: str) -> Outcome:
        """In a process of its own. `listed` is its line of the program's list."""
        kind, _, name = listed.partition(" ")
        verdict_file = self.scratch / "verdict"
        verdict_file.write_bytes(b"")
        ending = self.execute(level, number, verdict_file, self.seed)
        verdict = verdict_file.read_text(encoding="utf-8", errors="replace")
        return Outcome(name, level, diagnose(name, verdict, ending),
                       line_of_stop(verdict, self.program(level), self.answer),
                       excerpt(ending.output), kind == "held-back")

    def outcomes(self, builds: Iterator[Outcome]) -> Iterator[Outcome]:
        """Each build and then its checks, for as long as the caller asks for more."""
        for built in builds:
            level = built.level
            yield built
            if built.diagnosis:
                return
            listing = self.execute(level)
            checks = told(listing.output, "check")
            if not checks or listing.status != 0:
                yield Outcome("it starts", level, diagnose("the program reaches main", "", listing),
                              output=excerpt(listing.output))
                return
            for number, listed in enumerate(checks):
                yield self.run_check(number, listed, level)


class Explored(Attempt):
    """An answer in POSIX threads. Each check runs under many schedules."""

    def run(self, *command: object) -> Ending:
        """In the scratch folder."""
        return explored.run(command, self.time_left(COMPILER_SECONDS),
                            self.toolchain.folder.parents[1], self.scratch)

    def build(self, level: str) -> Outcome:
        source = self.scratch / f"answer{level}.c"
        source.write_text('#include <pthread.h>\n#pragma GCC poison pthread_barrier_wait\n'
                          + spliced(self.exercise, self.answer), encoding="utf-8")
        built = self.run(*explored.compiling(self.exercise, source, level, self.program(level)))
        diagnosis, line = (diagnose_build(built.output, self.exercise, self.answer)
                           if built.status != 0 else (None, None))
        return Outcome(COMPILES, level, diagnosis, line, compiler_says(built.output, self.answer))

    def execute(self, level: str, *arguments: object) -> Ending:
        return self.run(self.program(level), *arguments)

    def run_check(self, number: int, listed: str, level: str) -> Outcome:
        name = listed.partition(" ")[2]
        ending = self.run(*explored.exploring(self.program(level), number))
        diagnosis, story = explored.verdict(name, ending)
        return Outcome(name, level, diagnosis, output=story)


def grade(toolchain: Toolchain, exercise: Exercise, answer: Path, keep_going: bool = False,
          levels: tuple[str, ...] = LEVELS, seed: int = 0, seconds: float = math.inf,
          side_by_side: bool = False) -> Grade:
    """Stops at the first failure, unless `keep_going`. Only held-back checks see the seed.

    Whatever is still running after `seconds` is stopped, and whatever has not run is left out.
    Building the levels `side_by_side` shortens one learner's wait, but may waste a build.
    """
    kind = Explored if exercise.layer == "posix" else Attempt
    result = Grade(exercise, answer)
    with tempfile.TemporaryDirectory(prefix="weft-check-") as scratch, ThreadPoolExecutor() as pool:
        attempt = kind(toolchain, exercise, answer, Path(scratch), seed, time.monotonic() + seconds)
        builds = pool.map(attempt.build, levels) if side_by_side else map(attempt.build, levels)
        for outcome in attempt.outcomes(builds):
            result.outcomes.append(outcome)
            if outcome.diagnosis and not (keep_going and attempt.time_left()):
                break
        result.out_of_time = bool(result.failure) and not attempt.time_left()
    return result
