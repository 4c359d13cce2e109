"""Puts a learner's functions in the place of the shipped ones, in a copy of the shipped file."""

import json
from pathlib import Path

from course.grader import ROOT
from course.grader.answer import (INCLUDE, header_beside, is_whole_source, local_headers,
                                  read_answer, unwrapped)
from course.grader.exercise import Exercise
from course.symbols import cpp_symbols, find, is_assembly, read_source


def line_marker(number: int, path: Path) -> str:
    """Makes the compiler and gdb count the next line as this one."""
    return f"#line {number} {json.dumps(str(path.resolve()), ensure_ascii=False)}"


def whole_file(answer: Path) -> str:
    """An edited copy of the source file, which can still find its headers from another folder."""
    lines = [f'#include "{header}"' if (header := header_beside(answer, line)) else line
             for line in read_answer(answer).split("\n")]
    return "\n".join([line_marker(1, answer), *lines])


def taken_apart(exercise: Exercise, file: Path) -> tuple[list[str], list[str]]:
    """The file's #include lines, and the rest of it.

    The rest may land inside a namespace or a class, where no header can be included.
    """
    text, starter = read_answer(file), read_source(exercise.starter)
    if unwrapped(starter) == starter:
        text = unwrapped(text)
    includes, body = [], [line_marker(1, file)]
    for number, line in enumerate(text.split("\n"), 1):
        if INCLUDE.match(line) and not header_beside(file, line):
            includes += [line_marker(number, file), line]
        body.append("" if INCLUDE.match(line) else line)
    return includes, [*body, ""]


def spliced(exercise: Exercise, answer: Path) -> str:
    """The text of the exercise's source file, with the answer where its first symbol was.

    An answer that replaces nothing goes at the end.
    """
    if is_whole_source(exercise, read_answer(answer)):
        return whole_file(answer)
    source = exercise.source
    lines = read_source(source).split("\n")
    places = [find(source, symbol) for symbol in exercise.symbols]
    for place in places:
        lines[place.comment:place.end] = [""] * (place.end - place.comment)
    at = min((place.comment for place in places), default=len(lines))

    includes, body = taken_apart(exercise, answer)
    helpers, outside = [], at
    for header in local_headers(answer):
        more_includes, text = taken_apart(exercise, header)
        includes += more_includes
        helpers += text
    if helpers and not is_assembly(source):  # They go before any class that the answer is in.
        outside = min((each.comment for each in cpp_symbols(read_source(source))
                       if each.start < at < each.end), default=at)
    return "\n".join([*includes, line_marker(1, source), *lines[:outside], *helpers,
                      line_marker(outside + 1, source), *lines[outside:at],
                      exercise.declarations, *body, line_marker(at + 1, source), *lines[at:]])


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
