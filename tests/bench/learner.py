"""Times what a learner waits for, by typing the make commands with a build folder of their own.

Cold is the first call, with nothing built. Warm is the median of the next calls, and edited is the
same with a change to the answer before each.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from course.grader import ROOT
from course.grader.exercise import Exercise, all_exercises
from course.grader.notebook import Notebook
from course.grader.toolchain import Toolchain

USES_THE_ANSWER = {"run": False, "gdb": False, "check": True, "my-run": True}


def seconds_for(target: str, scratch: Path) -> float:
    """With no input, gdb leaves at the first stop of its walk."""
    start = time.perf_counter()
    subprocess.run(["make", f"BUILD={scratch}/build", f"MINE={scratch}", target], cwd=ROOT,
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def row(verb: str, exercise: Exercise, rounds: int) -> str:
    """The answer is right, so that grading goes to the end."""
    target = f"{verb}-{exercise.number}"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        answer = Notebook(scratch).answer(exercise)

        def after_edit(number: int) -> float:
            answer.write_text(f"{exercise.solution()}\n// edit {number}\n", encoding="utf-8")
            return seconds_for(target, scratch)

        cold = after_edit(0)
        warm = statistics.median(seconds_for(target, scratch) for _ in range(rounds))
        edited = (f"{statistics.median(map(after_edit, range(1, rounds + 1))):.2f} s"
                  if USES_THE_ANSWER[verb] else "")
    return f"| `make {target}` | {cold:.1f} s | {warm:.2f} s | {edited} |"


def main() -> int:
    exercises = {each.number: each for each in all_exercises(Toolchain(ROOT / "build").machine)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", nargs="+", choices=exercises, default=["01", "06", "12"],
                        metavar="NN")
    parser.add_argument("--verbs", nargs="+", choices=USES_THE_ANSWER, default=USES_THE_ANSWER)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("| Command | Cold | Warm | Edited |\n|---|--:|--:|--:|")
    for verb in options.verbs:
        for number in options.steps:
            print(row(verb, exercises[number], options.rounds), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
