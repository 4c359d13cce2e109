"""The files that make up a learner's kernel."""

from dataclasses import dataclass
from pathlib import Path

from weft.errors import WeftError

SOURCES = ("kernel.c", "kernel.cpp")
OWN_SWITCH, EXERCISE_SWITCH = "kernel.S", "01_switch.S"


@dataclass(frozen=True)
class Kernel:
    """One C or C++ file, and the assembly that has its switch, unless it has that inside."""

    source: Path
    switch: Path | None = None

    @staticmethod
    def in_folder(folder: Path) -> "Kernel":
        """The one among a learner's answers. An empty kernel.c gives way to a kernel.cpp."""
        sources = [folder / name for name in SOURCES if (folder / name).is_file()]
        if not sources:
            raise WeftError(f"{folder} has no {' or '.join(SOURCES)}")
        written = [source for source in sources if source.stat().st_size]
        if len(written) > 1:
            raise WeftError(f"{folder} has both {' and '.join(SOURCES)}; move one of them away")
        switches = (folder / name for name in (OWN_SWITCH, EXERCISE_SWITCH))
        return Kernel((written or sources)[0],
                      next((switch for switch in switches if switch.is_file()), None))

    @property
    def files(self) -> list[Path]:
        """The source, and the switch if there is one."""
        return [self.source, *([self.switch] if self.switch else [])]


def start_kernel(folder: Path) -> Path | None:
    """Makes an empty kernel.c, unless the learner has a kernel."""
    if any((folder / name).exists() for name in SOURCES):
        return None
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SOURCES[0]).touch(exist_ok=False)
    return folder / SOURCES[0]
