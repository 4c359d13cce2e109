"""What steps/course.mk and the tests call: `python3 -m course --build DIR VERB NN`."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from course.step import Step
from weft.errors import WeftError


def plot(step: Step, arguments: list[str], picture: Path | None) -> int:
    """Runs the step with a trace, which stays in build/plots/, and draws it."""
    trace = step.build / "plots" / f"{step.number}.trace"
    picture = picture or trace.with_suffix(".png")
    trace.parent.mkdir(exist_ok=True)
    traced = step.environment() | {"WEFT_TRACE": str(trace)}
    if subprocess.call(step.command(arguments), env=traced) != 0:
        raise WeftError(f"step {step.number} failed, so there is nothing to draw")
    status = subprocess.call(step.plot_command(trace, picture))
    if status == 0:
        print(f"\nDrew {os.path.relpath(picture)} from {os.path.relpath(trace)}")
    return status


def perform(options: argparse.Namespace) -> int:
    """Does what the command line asks."""
    step = Step.numbered(options.step, options.build)
    if options.verb == "plot":
        return plot(step, options.arguments, options.picture)
    if options.verb in ("run", "gdb"):
        command = (step.command if options.verb == "run" else step.gdb_command)(options.arguments)
        # Python ignores these, and a program that it becomes would too.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execve(command[0], command, step.environment())

    from course.lesson import review  # only now, so that `run` starts quickly

    faults = review(step.folder / "README.md", step.build, update=options.verb == "update")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


def main() -> int:
    """Returns the exit status."""
    parser = argparse.ArgumentParser(prog="python3 -m course")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build directory")
    parser.add_argument("--picture", type=Path, help="where `plot` draws")
    parser.add_argument("verb", choices=("run", "gdb", "plot", "check", "update"))
    parser.add_argument("step", metavar="NN")
    parser.add_argument("arguments", nargs="*", help="for the program, after --")
    try:
        return perform(parser.parse_args())
    except (WeftError, OSError) as error:
        print(f"weft: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
