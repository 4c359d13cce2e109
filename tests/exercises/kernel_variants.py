"""Writes the reference kernel, or an edit of it, as a learner's folder."""

from pathlib import Path

from course.project import REFERENCE
from course.project.kernel import Kernel

TEXT = (REFERENCE / "kernel.c").read_text("utf-8")


def edited(text, edits):
    for old, new in zip(edits[::2], edits[1::2]):
        assert text.count(old) == 1, f"{old!r} must be there once"
        text = text.replace(old, new)
    return text


def switch_text(machine):
    """A learner's answer to exercise 01, whose order of registers is not Weft's."""
    return (Path(__file__).parent / f"answers/01_{machine}.S").read_text("utf-8")


def write_kernel(folder, machine, edits=(), switch_edits=(), text=TEXT):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernel.c").write_text(edited(text, edits), "utf-8")
    (folder / "01_switch.S").write_text(edited(switch_text(machine), switch_edits), "utf-8")
    return Kernel.in_folder(folder)


def failures(results):
    return [f"{result.check.label} at {result.level}: {result.diagnosis}\n{result.output}"
            for result in results if result.diagnosis]
