"""The bug gallery. A bug's fix is the diff in its README, so the text cannot drift from it."""

from dataclasses import dataclass
from pathlib import Path

from course import markdown
from course.grader import ROOT
from course.grader.toolchain import Toolchain
from course.symbols import read_source
from weft.errors import WeftError

GALLERY = ROOT / "steps/gallery"


def bug_names() -> list[str]:
    """In alphabetical order."""
    return sorted(path.parent.name for path in GALLERY.glob("*/main.cpp"))


@dataclass(frozen=True)
class Bug:
    """One folder of the gallery."""

    folder: Path

    @staticmethod
    def named(name: str) -> "Bug":
        """Such as "deadlock"."""
        if name not in bug_names():
            raise WeftError(f"the gallery has no bug '{name}'; it has {', '.join(bug_names())}")
        return Bug(GALLERY / name)

    def fixed_text(self) -> str:
        """main.cpp after every ```diff block of the README."""
        text = read_source(self.folder / "main.cpp")
        readme = self.folder / "README.md"
        for fence in markdown.fences(read_source(readme), "diff"):
            old, new = ("".join(line[1:] + "\n" for line in fence.content.splitlines()
                                if not line.startswith(sign)) for sign in "+-")
            if text.count(old) != 1:
                raise WeftError(f"the fix in {readme} does not fit main.cpp; has that been edited?")
            text = text.replace(old, new)
        return text

    def build(self, toolchain: Toolchain, fixed: bool, level: str, folder: Path) -> Path:
        """Builds the program in `folder`, linked as far as the last layer that it includes."""
        folder.mkdir(parents=True, exist_ok=True)
        program = folder / (self.folder.name + "_fixed" * fixed)
        source = self.folder / "main.cpp"
        if fixed:
            source = program.with_suffix(".cpp").resolve()
            source.write_text(self.fixed_text(), encoding="utf-8")
        text = read_source(source).replace("<weft/weft.hpp>", "<weft/runtime/>")
        used = [layer for layer in toolchain.layers() if f"<weft/{layer}/" in text]
        toolchain.build_program(source, used[-1] if used else "base", level, program)
        return program
