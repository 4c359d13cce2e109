"""Grade, run and draw your own kernel. steps/project/README.md is the handout."""

import argparse
import os
import signal
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

from course.grader import ROOT
from course.grader.command import WRONG, exit_status
from course.grader.grading import LEVELS
from course.grader.toolchain import Toolchain
from course.project import progress
from course.project.grading import Grader, environment
from course.project.kernel import Kernel, start_kernel
from course.project.load import put_under_load
from course.project.milestones import MILESTONES, Milestone
from course.project.report import print_report, summary
from course.step import WEFT
from weft import private_seed
from weft.errors import WeftError

TOUR_SECONDS = 10


class Project:
    """One method for each verb. Each returns the exit status."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.toolchain = Toolchain(options.build)
        self.grader = Grader(self.toolchain, options.seed)
        self.builder = self.grader.builder
        self.folder: Path = options.build / "mine/kernel"
        self.plots: Path = options.build / "plots"
        self.trace = self.folder / "tour.trace"
        for folder in (self.folder, self.plots):
            folder.mkdir(parents=True, exist_ok=True)

    @property
    def kernel(self) -> Kernel:
        """The learner's."""
        return Kernel.in_folder(self.options.mine)

    def check(self) -> int:
        """Grade your kernel, as far as the first milestone that fails."""
        if made := start_kernel(self.options.mine):
            print(f"Made {made} for you to edit. steps/project/README.md has the task.\n")
        version = progress.version(self.kernel)
        failure = print_report(self.grader, self.kernel, self.options.milestone, self.options.all)
        if not self.options.milestone:
            progress.record(self.options.mine, version, summary(failure))
        return WRONG if failure else 0

    def hint(self) -> int:
        """Show a milestone's hints so far, and one more."""
        if not self.options.milestone:
            raise WeftError("say for which milestone, as in: make hint-kernel MILESTONE=1")
        hints = MILESTONES[self.options.milestone - 1].hints()
        note = self.options.mine / f".progress/kernel{self.options.milestone}.hints"
        seen = hints[:(note.stat().st_size if note.exists() else 0) + 1]
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text("x" * len(seen), "utf-8")
        for number, hint in enumerate(seen, 1):
            print(f"Hint {number} of {len(hints)}\n{textwrap.indent(hint, '  ')}\n")
        print("Ask again for the next." if len(seen) < len(hints) else "That was the last.")
        return 0

    def tour(self) -> tuple[list[str], Milestone]:
        """Builds the tour. Returns its command for the milestone asked for, or the last begun."""
        compiled = self.builder.compile_kernel(self.kernel, LEVELS[0], self.folder)
        begun = [each.number for each in MILESTONES if compiled.has_begun(each)]
        number = self.options.milestone or max(begun, default=1)
        program = self.builder.link_program("tour", compiled.objects, LEVELS[0], self.folder)
        self.trace.unlink(missing_ok=True)
        os.environ["WEFT_TRACE"] = str(self.trace)
        os.environ.pop("WEFT_CLOCK", None)  # only Weft has a virtual clock
        return [str(program), str(number)], MILESTONES[number - 1]

    def take_tour(self) -> tuple[int, Milestone]:
        """Runs it, and says so if it ends badly."""
        command, milestone = self.tour()
        try:
            status = subprocess.call([*self.toolchain.emulator, *command], timeout=TOUR_SECONDS)
        except subprocess.TimeoutExpired:
            print(f"[stopped after {TOUR_SECONDS} seconds]")
            return WRONG, milestone
        if status:
            print(f"[{signal.strsignal(-status)}]" if status < 0 else f"[exit status {status}]")
        return WRONG if status else 0, milestone

    def run(self) -> int:
        """Run a milestone's small program on your kernel."""
        return self.take_tour()[0]

    def draw(self, verb: str, output: Path, *options: str) -> int:
        """Has `weft VERB` show the tour's trace, even that of a crash."""
        milestone = self.take_tour()[1]
        if not self.trace.exists():
            raise WeftError('your kernel made no trace calls; see "Watching it" in the handout')
        title = ["--title", f"Your kernel, milestone {milestone.number}: {milestone.title}"]
        return self.show(output, verb, str(self.trace), *options, *title * (verb == "plot"))

    def show(self, output: Path, verb: str, *arguments: str) -> int:
        """Runs `weft VERB`, and says where the result is."""
        sys.stdout.flush()
        status = subprocess.call([*WEFT, verb, "-o", str(output), *arguments])
        if status == 0:
            print(f"Open {output}")
        return status

    def plot(self) -> int:
        """Draw that program's timeline."""
        return self.draw("plot", self.plots / "my-kernel.png", "--axis", "events")

    def view(self) -> int:
        """Write a page that steps through its events."""
        return self.draw("view", self.plots / "my-kernel.html")

    def xray(self) -> int:
        """Record one of its switches, an instruction at a time."""
        return self.show(self.plots / "my-kernel-xray.html", "xray", "--switch",
                         self.options.switch, "--", *self.tour()[0])

    def gdb(self) -> int:
        """Debug that program, or one check, stopped in your st_init."""
        if self.options.check:
            command, variables = self.one_check(self.options.check)
        else:
            command, variables = self.tour()[0], dict(os.environ)
        stop = ["--eval-command=tbreak st_init", "--eval-command=run"]
        os.execve(WEFT[0], [*WEFT, "gdb", "-q", *stop, "--args", *command], variables)

    def one_check(self, label: str) -> tuple[list[str], dict[str, str]]:
        """Builds the checks. Returns the command and the environment that run that one."""
        check = next((check for check in self.grader.checks if check.label == label), None)
        if not check:
            raise WeftError(f"there is no check {label}; `make check-kernel` gives their numbers")
        program = self.folder / "checks"
        self.grader.build(self.kernel, LEVELS[0], program)
        return ([str(program), str(check.index), "/dev/stderr", str(self.grader.seed)],
                environment(Path("/dev/stderr")))

    def wrk(self) -> int:
        """Run an HTTP server on your kernel, under load."""
        compiled = self.builder.compile_kernel(self.kernel, LEVELS[1], self.folder)
        server = self.builder.link_program("server", compiled.objects, LEVELS[1], self.folder)
        load = put_under_load([*self.toolchain.emulator, server], self.options.seconds)
        print(load.report + (f"Not yet: {load.fault}." if load.fault else
                             "Your kernel served every one of those requests."))
        return WRONG if load.fault else 0


def make_parser() -> argparse.ArgumentParser:
    """The command line."""
    parser = argparse.ArgumentParser(prog="python3 -m course.project", description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(os.path.relpath(ROOT / "build")),
                        metavar="DIR", help="where to keep what is compiled")
    parser.add_argument("--mine", type=Path, default=Path(os.path.relpath(ROOT / "steps/mine")),
                        metavar="DIR", help="the folder of your answers")
    parser.add_argument("--milestone", type=int, choices=[each.number for each in MILESTONES])
    private_seed.add_option(parser, "--seed", "the held-back checks")
    verbs = parser.add_subparsers(required=True, metavar="VERB")

    def add(verb: Callable[[Project], int]) -> argparse.ArgumentParser:
        added = verbs.add_parser(verb.__name__, help=verb.__doc__, description=verb.__doc__)
        added.set_defaults(verb=verb)
        return added

    add(Project.check).add_argument("--all", action="store_true",
                                    help="go on after a failure, and explain every one")
    for verb in (Project.hint, Project.run, Project.plot, Project.view):
        add(verb)
    add(Project.xray).add_argument("--switch", default="1", metavar="N")
    add(Project.gdb).add_argument("--check", metavar="M.N")
    add(Project.wrk).add_argument("--seconds", type=int, choices=range(1, 61), default=3,
                                  metavar="N")
    return parser


def main() -> int:
    """Returns the exit status."""
    options = make_parser().parse_args()
    verb: Callable[[Project], int] = options.verb
    return exit_status("kernel", lambda: verb(Project(options)))


if __name__ == "__main__":
    sys.exit(main())
