"""A step as its CMakeLists.txt declares it, and the commands that run, debug and plot it."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from weft.errors import WeftError

ROOT = Path(__file__).resolve().parents[2]
WEFT = [sys.executable, str(ROOT / "tools/bin/weft")]


@dataclass(frozen=True)
class Step:
    """One folder of steps/, and the build directory that holds its programs."""

    folder: Path
    build: Path

    @staticmethod
    def numbered(number: str, build: Path) -> "Step":
        """Step `number`, such as "01"."""
        for folder in ROOT.glob("steps/[0-9][0-9]_*"):
            if folder.name[:2] == number:
                return Step(folder, build.resolve())
        raise WeftError(f"there is no step {number}; steps/README.md lists them")

    @property
    def number(self) -> str:
        """Its NN."""
        return self.folder.name[:2]

    @property
    def output(self) -> Path:
        """Where its programs are."""
        return self.build / "steps" / self.folder.name

    def setting(self, keyword: str) -> list[str]:
        """The words that `weft_step` was given after `keyword`."""
        lines = (self.output / "step.txt").read_text(encoding="utf-8").splitlines()
        words = dict(line.split("=", 1) for line in lines)[keyword]
        return words.split(";") if words else []

    def environment(self) -> dict[str, str]:
        """What the step asks for. The user's own settings win."""
        return dict(pair.split("=", 1) for pair in self.setting("ENV")) | dict(os.environ)

    def command(self, arguments: list[str]) -> list[str]:
        """Runs its main program. WEFT_STEP_SUFFIX=_O2 picks the optimised twin."""
        name = f"step{self.number}{os.environ.get('WEFT_STEP_SUFFIX', '')}"
        return [str(self.output / name), *(arguments or self.setting("ARGS"))]

    def gdb_command(self, arguments: list[str]) -> list[str]:
        """Starts its guided walk."""
        return [*WEFT, "gdb", "-q", "-x", str(self.folder / "walk.gdb"),
                "--args", *self.command(arguments)]

    def plot_command(self, trace: Path, picture: Path) -> list[str]:
        """Draws a trace of it."""
        title = f"Step {self.number}: {self.folder.name[3:].replace('_', ' ')}"
        return [*WEFT, "plot", str(trace), "-o", str(picture), "--title", title,
                *self.setting("PLOT")]
