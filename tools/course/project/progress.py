"""Remembers how the learner's kernel did when it was last graded, for `make progress`."""

from pathlib import Path

from course.grader.toolchain import digest
from course.project.kernel import SOURCES, Kernel
from weft.errors import WeftError

NOTE = ".progress/kernel.result"


def version(kernel: Kernel) -> str:
    """Changes whenever one of its files does."""
    return digest(file.read_bytes() for file in kernel.files)


def record(folder: Path, graded_version: str, result: str) -> None:
    """`folder` has the learner's answers."""
    (folder / NOTE).parent.mkdir(parents=True, exist_ok=True)
    (folder / NOTE).write_text(f"{graded_version} {result}", encoding="utf-8")


def status(folder: Path) -> str:
    """A result counts only for the very files that earned it."""
    if not any((folder / name).is_file() and (folder / name).stat().st_size for name in SOURCES):
        return "not started"
    note = (folder / NOTE).read_text("utf-8", "replace") if (folder / NOTE).exists() else ""
    graded_version, _, result = note.partition(" ")
    try:
        is_fresh = graded_version == version(Kernel.in_folder(folder))
    except WeftError as error:
        return str(error)
    return result if is_fresh else "changed, and not checked since"
