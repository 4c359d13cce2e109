"""Puts a learner's functions in the place of the shipped ones, in a copy of the shipped file."""

import json
import re
from pathlib import Path

from course.grader import ROOT
from course.grader.exercise import Exercise
from course.symbols import find, read_source

INCLUDE = re.compile(r"\s*#\s*include\b")


def read_answer(path: Path) -> str:
    """A learner's file. A byte that is not UTF-8 can only matter to the compiler."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def line_marker(number: int, path: Path) -> str:
    """Makes the compiler and gdb count the next line as this one."""
    return f"#line {number} {json.dumps(str(path.resolve()), ensure_ascii=False)}"


def spliced(exercise: Exercise, answer: Path) -> str:
    """The text of the exercise's source file, with the answer where its first symbol was.

    An answer that replaces nothing goes at the end.
    """
    lines = read_source(exercise.source).split("\n")
    places = [find(exercise.source, symbol) for symbol in exercise.symbols]
    for place in places:
        lines[place.comment:place.end] = [""] * (place.end - place.comment)
    at = min((place.comment for place in places), default=len(lines))

    # The answer may land inside a namespace or a class, where no header can be included.
    includes, body = [], []
    for number, line in enumerate(read_answer(answer).split("\n"), 1):
        if INCLUDE.match(line):
            includes += [line_marker(number, answer), line]
        body.append("" if INCLUDE.match(line) else line)
    return "\n".join([*includes, line_marker(1, exercise.source), *lines[:at],
                      exercise.declarations, line_marker(1, answer), *body, "",
                      line_marker(at + 1, exercise.source), *lines[at:]])


def mirror(exercise: Exercise, answer: Path, tree: Path) -> None:
    """Makes `tree` the whole project, by links, except for the one file with the answer in it."""
    real = ROOT
    for part in exercise.source.relative_to(ROOT).parts:
        tree.mkdir(parents=True, exist_ok=True)
        for link in tree.iterdir():
            if link.is_symlink() and link.readlink().name == link.name:  # one of ours
                link.unlink()
        for sibling in real.iterdir():
            if sibling.name not in (part, ".git") and sibling not in tree.resolve().parents:
                (tree / sibling.name).symlink_to(sibling)
        real, tree = real / part, tree / part
    text = spliced(exercise, answer)
    if not tree.exists() or read_source(tree) != text:  # or everything would be built again
        tree.write_text(text, encoding="utf-8")
