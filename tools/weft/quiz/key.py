"""The answer to a quiz, from running its program on the real scheduler."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from weft.errors import WeftError
from weft.quiz.program import Program, Statement

HERE = Path(__file__).resolve().parent
INSTALLED_RUNNER = "libexec/weft/weft_quiz_runner"


@dataclass(frozen=True)
class Moment:
    """Just before a thread runs a statement. The queues are strings of threads, front first."""

    time: int
    thread: str
    statement: Statement
    holder: str
    runnable: str
    locking: str
    waiting: str
    deadlines: dict[str, int]

    @property
    def said(self) -> str | None:
        """Such as "A1", if the statement is a `say`."""
        return f"{self.thread}{self.statement.number}" if self.statement.verb == "say" else None


def find_runner() -> list[str]:
    """The command for runner.cpp. A checkout compiles it, the first time."""
    checkout = HERE.parents[2]
    if (checkout / "src/weft/weft.hpp").exists():
        from course.grader.toolchain import Toolchain

        toolchain = Toolchain(Path(os.environ.get("WEFT_BUILD_DIR", checkout / "build")))
        toolchain.ninja("quiz_runner")
        return [*toolchain.emulator, str(toolchain.folder / "quiz_runner")]
    for prefix in HERE.parents:
        if (prefix / INSTALLED_RUNNER).exists():
            return [str(prefix / INSTALLED_RUNNER)]
    raise WeftError(f"answers need {INSTALLED_RUNNER}, which `make install` provides")


def run(program: Program, runner: list[str], trace: Path | None = None) -> list[Moment]:
    """Every statement, in the order in which the scheduler ran them."""
    script = "".join(f"{name} {each.verb} {each.number}\n"
                     for name, statements in program.threads.items() for each in statements)
    environment = os.environ | {"WEFT_CLOCK": "virtual", "WEFT_TRACE": str(trace or ""),
                                "WEFT_POLICY": program.policy, "WEFT_SLICE": f"{program.slice}ms"}
    ran = subprocess.run(runner, input=script, env=environment, capture_output=True, text=True)
    if ran.returncode != 0:
        raise WeftError(f"quiz {program.seed} did not run to its end: {ran.stderr.strip()}")
    moments = []
    for fields in map(json.loads, ran.stdout.splitlines()):
        statement = program.threads[fields["thread"]][fields.pop("line")]
        moments.append(Moment(statement=statement, **fields))
    return moments
