"""Finds where an answer takes its work from the course's own answers, in place of doing it."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from course.grader import ROOT
from course.grader.answer import bare_code, definitions, local_headers, read_answer
from course.grader.exercise import Exercise
from course.symbols import read_source

# Paths from the top of the checkout. A handout for students has none of them.
ANSWERS = ("steps/*/exercise/*solution*", "steps/project/reference*", "tests/exercises*")


def included_files(rule: Path) -> list[Path]:
    """From the make rule that the compiler's -MD has written: all but the source itself."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(rule.read_bytes()).replace("\\\n", " "))
    return [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words[2:]]


def borrowed_file(files: Iterable[Path]) -> str | None:
    """A diagnosis, if one of these included files is one of the course's answers."""
    for file in files:
        name = os.path.relpath(file.resolve(), ROOT)
        if any(fnmatch(name, pattern) for pattern in ANSWERS):
            return f"it includes {name}, which is one of the course's own answers"
    return None


def borrowed_function(exercise: Exercise, answer: Path) -> str | None:
    """A diagnosis, if the learner's own code uses shipped code that does the exercise for it."""
    if not exercise.off_limits:
        return None
    shipped = definitions(exercise, read_source(exercise.source))
    for text in map(read_answer, (answer, *local_headers(answer))):
        code = bare_code(text)
        for name, body in definitions(exercise, text).items():  # An edited source file has more.
            if name not in exercise.wanted and shipped.get(name) == body:
                code = code.replace(body, "")
        for name in exercise.off_limits:
            if name in code.split() and name not in definitions(exercise, text):
                return (f"it uses the shipped {name}, which does this exercise's work: build the "
                        "answer from the parts that the starter lists")
    return None
