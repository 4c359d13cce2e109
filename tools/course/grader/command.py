"""Grade the course's exercises, and run the bug gallery. docs/teaching.md is the manual."""

import argparse
import io
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

from course.classroom.command import add_grade_options, grade_class
from course.classroom.handout import write_handout
from course.grader import ROOT
from course.grader.exercise import Exercise, all_exercises, find_exercise
from course.grader.gallery import Bug
from course.grader.grading import LEVELS, grade
from course.grader.notebook import PASSED, Notebook
from course.grader.reports import as_json, as_text, outdated_notice
from course.grader.splice import mirror
from course.grader.toolchain import BuildError, Toolchain
from course.project import progress as kernel_progress
from course.step import WEFT, Step
from weft import private_seed
from weft.errors import WeftError
from weft.text import printable, shorten

WRONG, CANNOT_GRADE = 1, 2


class Practice:
    """One method for each verb. Each returns the exit status."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.toolchain = Toolchain(options.build)
        self.notebook = Notebook(options.mine)

    @property
    def exercise(self) -> Exercise:
        """The one that the command line names."""
        return find_exercise(self.options.step, self.toolchain.machine)

    def own_answer(self) -> Path:
        """The learner's file, made now if need be."""
        answer = self.notebook.answer(self.exercise)
        if self.notebook.start(self.exercise):
            task = os.path.relpath(self.exercise.folder / "README.md")
            print(f"Made {answer} for you to edit. {task} has the task.\n", file=sys.stderr)
        return answer

    def check(self) -> int:
        """Grade your answer, or each of the files given."""
        status = 0
        for answer in self.options.files or [self.own_answer()]:
            if not answer.is_file():
                print(f"practice: there is no file {printable(str(answer))}", file=sys.stderr)
                status = CANNOT_GRADE
                continue
            version = None if self.options.files else self.notebook.version(self.exercise)
            result = grade(self.toolchain, self.exercise, answer, self.options.all,
                           seed=self.options.seed, side_by_side=True)
            if version:
                self.notebook.record(result, version)
            print(as_json(result) if self.options.json else as_text(result), flush=True)
            if version and self.notebook.is_outdated(self.exercise):
                print(outdated_notice(result, self.notebook.spare_name(self.exercise)),
                      file=sys.stderr if self.options.json else sys.stdout)
            status = max(status, WRONG if result.failure else 0)
        return status

    def grade(self) -> int:
        """Turn a class's submissions into a CSV of points, and results.json for Gradescope."""
        grade_class(self.toolchain, self.options)
        return 0

    def handout(self) -> int:
        """Write the tree for students: no reference kernel, and no held-back checks."""
        write_handout(self.options.target, [self.options.mine, self.options.build])
        print(f"Wrote {printable(str(self.options.target))}. Students begin at steps/README.md.")
        return 0

    def hint(self) -> int:
        """Show the hints so far, and one more."""
        hints, total = self.notebook.reveal_hint(self.exercise), len(self.exercise.hints())
        for number, hint in enumerate(hints, 1):
            print(f"Hint {number} of {total}\n{textwrap.indent(hint, '  ')}\n")
        print("Ask again for the next." if len(hints) < total else
              f"That was the last. For the answer: steps/practice solution {self.exercise.number}")
        return 0

    def progress(self) -> int:
        """Show how far you are."""
        exercises = all_exercises(self.toolchain.machine)
        statuses = [self.notebook.status(exercise) for exercise in exercises]
        kernel = kernel_progress.status(self.options.mine)
        lines = [f"{each.number}  {each.title:<28}{self.notebook.hints_seen(each)}/"
                 f"{len(each.hints())} hints  {status}"
                 for each, status in zip(exercises, statuses)]
        for line in [*lines, f"{'The project: your own kernel':<43}{kernel}"]:
            print(shorten(printable(line), shutil.get_terminal_size((200, 0)).columns))
        left = [each.number for each, status in zip(exercises, statuses) if status != PASSED]
        to_do = left + ["kernel"] * (kernel != PASSED)
        print(f"\n{len(exercises) - len(left)} of {len(exercises)} passed."
              + (f" Next: make check-{to_do[0]}" if to_do else ""))
        return 0

    def solution(self) -> int:
        """Print the reference answer."""
        print(self.exercise.solution(), end="")
        return 0

    def mirror(self) -> int:
        """Make a copy of the project that has your answer in it."""
        mirror(self.exercise, self.own_answer(), self.options.tree)
        return 0

    def gdb(self) -> int:
        """Debug the step as built from that copy, with a breakpoint on each function of yours."""
        step = Step.numbered(self.exercise.number, self.options.tree)
        # A header may overload the name of a function that is in a .cpp file.
        file = f"{self.exercise.file_name}:" if self.exercise.source.suffix == ".cpp" else ""
        stops = [f"--eval-command=break {file}{symbol}" for symbol in self.exercise.wanted]
        command = [*WEFT, "gdb", "-q", *stops, "--eval-command=run",
                   "--args", *step.command(self.options.arguments)]
        os.execve(command[0], command, step.environment())

    def bug(self) -> int:
        """Build a program of the gallery as BUILD/gallery/NAME, and run it."""
        options = self.options
        program = Bug.named(options.name).build(self.toolchain, options.fixed, options.level,
                                                options.build / "gallery")
        trace = program.with_suffix(".trace")
        print(f"$ WEFT_TRACE={trace} {program}", flush=True)
        status = subprocess.call([*self.toolchain.emulator, program],
                                 env=os.environ | {"WEFT_TRACE": str(trace)})
        print(f"[{signal.strsignal(-status)}]" if status < 0 else f"[exit status {status}]")
        return 0


def make_parser() -> argparse.ArgumentParser:
    """The command line."""
    parser = argparse.ArgumentParser(prog="steps/practice", description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(os.path.relpath(ROOT / "build")),
                        metavar="DIR", help="where to keep what is compiled")
    parser.add_argument("--mine", type=Path, default=Path(os.path.relpath(ROOT / "steps/mine")),
                        metavar="DIR", help="the folder of your answers")
    verbs = parser.add_subparsers(required=True, metavar="VERB")

    def add(verb: Callable[[Practice], int], takes_step: bool = True) -> argparse.ArgumentParser:
        added = verbs.add_parser(verb.__name__, help=verb.__doc__, description=verb.__doc__)
        added.set_defaults(verb=verb)
        if takes_step:
            added.add_argument("step", metavar="NN")
        return added

    check = add(Practice.check)
    check.add_argument("files", type=Path, nargs="*", metavar="FILE")
    check.add_argument("--json", action="store_true", help="one line of JSON for each file")
    check.add_argument("--all", action="store_true", help="go on after a check has failed")
    grade_all = add(Practice.grade, takes_step=False)
    add_grade_options(grade_all)
    for each in (check, grade_all):
        private_seed.add_option(each, "--seed", "the held-back checks")
    add(Practice.handout, takes_step=False).add_argument("target", type=Path, metavar="DIR")
    add(Practice.hint)
    add(Practice.progress, takes_step=False)
    add(Practice.solution)
    add(Practice.mirror).add_argument("tree", type=Path, metavar="DIR")
    gdb = add(Practice.gdb)
    gdb.add_argument("tree", type=Path, metavar="BUILD")
    gdb.add_argument("arguments", nargs="*", help="for the program, after --")
    bug = add(Practice.bug, takes_step=False)
    bug.add_argument("name", metavar="NAME")
    bug.add_argument("--fixed", action="store_true", help="with the fix from its README")
    bug.add_argument("-O2", dest="level", action="store_const", const=LEVELS[1], default=LEVELS[0],
                     help="optimised")
    return parser


def exit_status(program: str, verb: Callable[[], int]) -> int:
    """Runs a verb, and reports under the name `program` whatever stops it."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may lack the letters of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return verb()
    except KeyboardInterrupt:
        return 130
    except BuildError as error:
        print(f"{program}: cannot build:\n{error}", file=sys.stderr)
    except (WeftError, OSError) as error:
        print(f"{program}: {printable(str(error))}", file=sys.stderr)
    return CANNOT_GRADE


def main() -> int:
    """Returns the exit status."""
    options = make_parser().parse_args()
    verb: Callable[[Practice], int] = options.verb
    return exit_status("practice", lambda: verb(Practice(options)))
