"""Runs the checks on a kernel, and gives each a result."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from course.grader.diagnosis import compiler_says, diagnose, excerpt, line_of_stop, told
from course.grader.grading import LAST_RESORT_SECONDS, LEVELS, MOST_OUTPUT
from course.grader.limits import KEPT_OUTPUT, Ending, run_limited
from course.grader.toolchain import BuildError, Toolchain
from course.project.building import GAVE_UP, Builder, Compiled, Unfit
from course.project.kernel import Kernel
from course.project.milestones import MILESTONES, Milestone
from course.project.order import first_difference

NOT_STARTED = "not started"


@dataclass(frozen=True)
class Check:
    """One KERNEL_CHECK. Leaving out those that are held back changes no other's label."""

    label: str  # such as 3.2
    name: str
    milestone: Milestone
    held_back: bool
    index: int  # in the program
    points: int = 1


@dataclass(frozen=True)
class Result:
    """Of one check. It passes if it does so at every level of optimisation."""

    check: Check
    diagnosis: str | None = None
    level: str = ""  # at which it failed; empty if it passed, or could not be run at any
    line: int | None = None  # of the kernel's source, where it crashed or hung
    output: str = ""

    @property
    def points(self) -> int:
        """Those earned."""
        return 0 if self.diagnosis else self.check.points


@dataclass(frozen=True)
class Run:
    """What one check left behind."""

    diagnosis: str | None  # None if it passed, as far as it can tell alone
    verdict: str
    output: str
    steps: list[str]  # of its seeded programs


class Grader:
    """Grades any number of kernels, one at a time. Only the held-back checks see the seed."""

    def __init__(self, toolchain: Toolchain, seed: int = 0) -> None:
        self.builder = Builder(toolchain)
        self.seed = seed
        self.warnings = ""  # the compiler's, about the last kernel
        self._scratch = tempfile.TemporaryDirectory(prefix="weft-kernel-")
        self._steps = Path(self._scratch.name) / "steps"
        self._runs_on_weft: dict[Check, Run] = {}

    @cached_property
    def checks(self) -> list[Check]:
        """In the order in which they run. They are the same whatever the kernel."""
        program = Path(self._scratch.name) / "listing"
        self.builder.link_checks([self.builder.stand_ins(set(), program.parent)], program)
        listed = [line.rpartition("\t") for line in told(self._execute(program).output, "check")]
        places = sorted(
            (int(Path(place).parent.name[0]), place.startswith("held-back"), index, name)
            for index, (place, _, name) in enumerate(listed))
        counts = Counter[int]()
        checks = []
        for number, held_back, index, name in places:
            counts[number] += 1
            checks.append(Check(f"{number}.{counts[number]}", name, MILESTONES[number - 1],
                                held_back, index))
        return checks

    def grade(self, kernel: Kernel, wanted: Callable[[Check], bool] = lambda _: True,
              levels: tuple[str, ...] = LEVELS) -> Iterator[Result]:
        """A result for each check that is wanted, as soon as it is known.

        One mistake can fail many checks. The first failure's diagnosis is the one to act on.
        """
        checks = list(filter(wanted, self.checks))
        with tempfile.TemporaryDirectory(prefix="weft-kernel-") as scratch:
            programs = {level: Path(scratch) / f"checks{level}" for level in levels}
            _ = self.builder.trace_calls  # before the try: not the learner's failure
            try:
                compiled = [self.build(kernel, *pair) for pair in programs.items()][0]
            except BuildError as error:
                yield from (unbuilt(check, kernel, error) for check in checks)
                return
            self.warnings = compiler_says(compiled.warnings, kernel.source)
            for check in checks:
                if not compiled.has_begun(check.milestone):
                    yield Result(check, NOT_STARTED)
                    continue
                results = (self._judge(check, kernel, *pair) for pair in programs.items())
                yield next((each for each in results if each.diagnosis), Result(check))

    def build(self, kernel: Kernel, level: str, program: Path) -> Compiled:
        """Links the checks with the kernel."""
        compiled = self.builder.compile_kernel(kernel, level, program.parent)
        self.builder.link_checks(compiled.objects, program)
        return compiled

    def run_on_weft(self, check: Check) -> Run:
        """Weft keeps the same contract, so it passes every check."""
        if check not in self._runs_on_weft:
            self._runs_on_weft[check] = self._run(check, self._checks_on_weft)
        return self._runs_on_weft[check]

    @cached_property
    def _checks_on_weft(self) -> Path:
        program = Path(self._scratch.name) / "weft"
        self.builder.link_checks(self.builder.weft, program)
        return program

    def _execute(self, *command: object) -> Ending:
        return run_limited([*self.builder.toolchain.emulator, *command], LAST_RESORT_SECONDS,
                           MOST_OUTPUT, environment(self._steps), self._steps.parent)

    def _run(self, check: Check, program: Path) -> Run:
        verdict_file = program.with_name("verdict")
        for file in (verdict_file, self._steps):
            file.write_bytes(b"")
        ending = self._execute(program, check.index, verdict_file, self.seed)
        verdict = verdict_file.read_text("utf-8", "replace")
        diagnosis, output = diagnose(check.name, verdict, ending), ending.output
        if ending.status == GAVE_UP and len(output) < KEPT_OUTPUT:
            output, _, instead = output.rstrip("\n").rpartition("\n")
            expected = [check.name, *told(verdict, "expecting")][-1]
            diagnosis = f"expected: {expected}; instead, {instead}"
        return Run(diagnosis, verdict, output,
                   self._steps.read_text("utf-8", "replace").splitlines())

    def _judge(self, check: Check, kernel: Kernel, level: str, program: Path) -> Result:
        run = self._run(check, program)
        result = Result(check, run.diagnosis, level,
                        line_of_stop(run.verdict, program, kernel.source),
                        excerpt(run.output))
        if not run.steps:
            return result
        model = self.run_on_weft(check)
        if model.diagnosis:
            raise BuildError(f"Weft itself fails check {check.label}: {model.diagnosis}")
        if run.diagnosis and run.steps == model.steps[:len(run.steps)]:
            return result
        if difference := first_difference(model.steps, run.steps):
            return replace(result, diagnosis=difference.diagnosis, line=None,
                           output=difference.story)
        return result


def environment(steps: Path) -> dict[str, str]:
    """What the checks run in, whatever the user's own settings."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("WEFT_")}
    return own | {"KERNEL_STEPS": str(steps)}


def unbuilt(check: Check, kernel: Kernel, error: BuildError) -> Result:
    """The result of any check, for a kernel that could not be built."""
    if isinstance(error, Unfit):
        return Result(check, str(error))
    messages = str(error)
    missing = re.search(r"undefined reference to .(.*).$", messages, re.MULTILINE)
    diagnosis = f"it uses {missing[1]}, which nothing defines" if missing else "it does not build"
    return Result(check, diagnosis, output=compiler_says(messages, kernel.source))
