"""Builds an exercise's checks around an answer, and runs them."""

import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from course.symbols import is_assembly
from course.grader.diagnosis import (compiler_says, diagnose, diagnose_build, excerpt, line_of_stop,
                                   told)
from course.grader.exercise import Exercise
from course.grader.limits import Ending, run_limited
from course.grader.splice import spliced
from course.grader.toolchain import (HARNESS, BuildError, Toolchain, include_name, inputs_of,
                                   layers_up_to)

LEVELS = ("-O0", "-O2")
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


@dataclass
class Grade:
    """The checks that were run on one answer."""

    exercise: Exercise
    answer: Path
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def failure(self) -> Outcome | None:
        """The first check that failed."""
        return next((each for each in self.outcomes if each.diagnosis), None)


@dataclass(frozen=True)
class Attempt:
    """One answer on its way through the compiler, in a scratch folder."""

    toolchain: Toolchain
    exercise: Exercise
    answer: Path
    scratch: Path

    @property
    def program(self) -> Path:
        """The checks, linked with the answer."""
        return self.scratch / "checks"

    def build(self, level: str) -> Outcome:
        """Only the files that can see the answer are compiled. The cache has the others."""
        tools, source = self.toolchain, self.exercise.source
        checks = self.exercise.folder / "checks.cpp"
        assembly = source if is_assembly(source) else tools.switch
        inside_checks = inputs_of([checks])
        units = [[file for file in unit if file not in inside_checks] for unit in
                 ([HARNESS / "check.cpp"], [assembly], *layers_up_to(self.exercise.layer))]
        changed = [file for unit in (*units, [checks]) for file in unit
                   if source in inputs_of([file])]
        objects = tools.objects_of([file for file in unit if file not in changed] for unit in units)
        if checks not in changed:
            objects.append(tools.object_of([checks], level))
        if not is_assembly(source):
            tools.standard_headers(level)  # before the try: a failure here is not the learner's

        overlay = self.scratch / "overlay"
        copy = overlay / include_name(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(spliced(self.exercise, self.answer), encoding="utf-8")
        try:
            warnings = tools.compile(changed, level, self.scratch / "answer.o", overlay)
            tools.link([self.scratch / "answer.o", *objects], self.program, "-Wl,--wrap=main")
        except BuildError as error:
            diagnosis, line = diagnose_build(str(error), self.exercise, self.answer)
            return Outcome("it compiles", level, diagnosis, line,
                           compiler_says(str(error), self.answer))
        return Outcome("it compiles", level, output=compiler_says(warnings, self.answer))

    def execute(self, *arguments: object) -> Ending:
        """Runs the program on the virtual clock, whatever the user's own settings."""
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith("WEFT_")} | {"WEFT_CLOCK": "virtual"}
        return run_limited([*self.toolchain.emulator, self.program, *arguments],
                           LAST_RESORT_SECONDS, MOST_OUTPUT, environment)

    def run_check(self, number: int, name: str, level: str) -> Outcome:
        """In a process of its own."""
        verdict_file = self.scratch / "verdict"
        verdict_file.write_bytes(b"")
        ending = self.execute(number, verdict_file)
        verdict = verdict_file.read_text(encoding="utf-8", errors="replace")
        return Outcome(name, level, diagnose(verdict, ending),
                       line_of_stop(verdict, self.program, self.answer), excerpt(ending.output))


def grade(toolchain: Toolchain, exercise: Exercise, answer: Path, keep_going: bool = False,
          levels: tuple[str, ...] = LEVELS) -> Grade:
    """Stops at the first failure, unless `keep_going`."""
    result = Grade(exercise, answer)
    with tempfile.TemporaryDirectory(prefix="weft-check-") as scratch:
        attempt = Attempt(toolchain, exercise, answer, Path(scratch))
        for level in levels:
            result.outcomes.append(attempt.build(level))
            if result.outcomes[-1].diagnosis:
                break
            listing = attempt.execute()
            names = told(listing.output, "check")
            if not names or listing.status != 0:
                diagnosis = f"before main, {diagnose('', listing)}"
                result.outcomes.append(
                    Outcome("it starts", level, diagnosis, output=excerpt(listing.output)))
                break
            for number, name in enumerate(names):
                result.outcomes.append(attempt.run_check(number, name, level))
                if result.failure and not keep_going:
                    return result
    return result
