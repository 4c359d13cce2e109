"""What grading an answer in POSIX threads needs: `weft cc`, and `weft explore`'s verdict."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from course.grader.exercise import Exercise
from course.grader.limits import Ending, run_limited
from course.step import WEFT
from weft.explore.compiler import find_library

SCHEDULES = 400
# A check with "waits" in its name makes a call that nothing will end, so it passes by deadlocking.
NO_WAIT = {"returns": "returns, although it should still be waiting",
           "never ends": "goes on running as it waits; it must park"}


def run(command: Sequence[object], seconds: float, build: Path, folder: Path) -> Ending:
    """For this machine and with the default compiler, whatever the user's own settings."""
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith("WEFT_") and name != "CC"}
    environment |= {"WEFT_POSIX_LIBRARY": str(find_library(build)), "LC_ALL": "C"}
    return run_limited(command, seconds, 1 << 28, environment, folder)


def compiling(exercise: Exercise, source: Path, level: str, program: Path) -> list[object]:
    """The command that builds the checks around an answer."""
    return [*WEFT, "cc", level, "-Wall", "-Wno-unused", "-Werror=return-type",
            f"-I{exercise.source.parent}", source, exercise.folder / "checks.c", "-o", program]


def exploring(program: Path, check: int) -> list[object]:
    """The command that runs one check."""
    return [*WEFT, "explore", "--runs", SCHEDULES, "--limit", 1, "--", program, check]


def verdict(name: str, ending: Ending) -> tuple[str | None, str]:
    """The diagnosis of a check, if it failed, and the story of the schedule that shows it."""
    failure = re.search(r"fails: the program (.*)\.\n", ending.output)
    how = failure[1] if failure else "returns" if ending.status == 0 else "never ends"
    if how == ("deadlocks" if " waits " in name else "returns"):
        return None, ""
    if " waits " in name and how in NO_WAIT:
        return f"{name.split()[0]} {NO_WAIT[how]}", ""
    story = ending.output.partition("\n\n")[2].partition("\n\n")[0] or ending.output
    if "fails: " in ending.output and "#2" not in story:  # With one thread, order is no matter.
        story = ""
    story += "".join(f"\n  at the end, {wait}"
                     for wait in re.findall(r"weft: +(thread \d.* waits .*)", ending.output))
    said = re.search(r"^ +diagnosis (.*)", ending.output, re.MULTILINE)
    return said[1] if said else f"the program {how}", story
