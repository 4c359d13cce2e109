"""Reads a learner's file, in whichever shape they wrote it."""

import os
import re
from functools import lru_cache
from pathlib import Path

from course.grader.exercise import Exercise
from course.symbols import assembly_symbols, cpp_symbols, is_assembly, read_source

INCLUDE = re.compile(r'[ \t]*#[ \t]*include\b[ \t]*(?:"(.*?)")?')
COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
LITERAL = r'"(?:\\.|[^"\\\n])*"' + r"|'(?:\\.|[^'\\\n])'"
WRAPPER = r"\bnamespace\s+weft(?:::\w+)*\s*\{"


def read_answer(path: Path) -> str:
    """A learner's file. A byte that is not UTF-8 can only matter to the compiler."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def bare_code(text: str) -> str:
    """Without comments and layout, for telling whether two files say the same."""
    pieces = re.finditer(rf"{COMMENT}|({LITERAL}|\w+|\S)", text, re.DOTALL)
    return " ".join(piece[1] for piece in pieces if piece[1])


def unwrapped(text: str) -> str:
    """Without a `namespace weft { }` round it. Every line keeps its number."""
    characters = list(text)
    opened: list[re.Match[str]] = []
    for piece in re.finditer(rf"{COMMENT}|{LITERAL}|({WRAPPER}|\{{)|(\}})", text, re.DOTALL):
        if piece[1]:
            opened.append(piece)
        elif piece[2] and opened and (opening := opened.pop())[0] != "{":
            for each in (opening, piece):
                characters[each.start():each.end()] = re.sub(r"\S", " ", each[0])
    return "".join(characters)


def header_beside(file: Path, line: str) -> Path | None:
    """The learner's own header that this line of the file includes, if it does."""
    include = INCLUDE.match(line)
    if not include or not include[1] or os.path.isabs(include[1]):
        return None
    header = file.parent / include[1]
    return header.resolve() if os.path.isfile(header) else None


def local_headers(answer: Path) -> list[Path]:
    """The learner's headers that an answer includes, each after those that it includes itself."""
    seen, ordered = {answer.resolve()}, []

    def visit(file: Path) -> None:
        for line in read_answer(file).split("\n"):
            if (header := header_beside(file, line)) and header not in seen:
                seen.add(header)
                visit(header)
                ordered.append(header)

    visit(answer)
    return ordered


def missing_name(exercise: Exercise, answer: Path) -> str | None:
    """The first that an answer must define, and that this one does not so much as mention."""
    text = "\n".join(map(read_answer, [answer, *local_headers(answer)]))
    return next((symbol for symbol in exercise.wanted
                 if not re.search(rf"\b{symbol.rpartition(':')[2]}\b", text)), None)


def code_of(answer: Path) -> tuple[str, ...]:
    """The bare code of an answer and of its headers."""
    return tuple(bare_code(read_answer(file)) for file in (answer, *local_headers(answer)))


@lru_cache(maxsize=256)
def definitions(exercise: Exercise, text: str) -> dict[str, str]:
    """The bare code of each name that a text in the exercise's language defines."""
    symbols = (assembly_symbols if is_assembly(exercise.source) else cpp_symbols)(text)
    lines = text.split("\n")
    return {symbol.name: bare_code("\n".join(lines[symbol.start:symbol.end]))
            for symbol in symbols if not symbol.is_prototype}


def is_whole_source(exercise: Exercise, text: str) -> bool:
    """Whether it is an edited copy of the shipped file: it defines most of the rest of that."""
    rest = (definitions(exercise, read_source(exercise.source)).keys() - set(exercise.wanted)
            - definitions(exercise, read_source(exercise.starter)).keys())
    rest = {name for name in rest if name.partition("::")[0] not in exercise.wanted}  # its members
    return 2 * len(rest & definitions(exercise, text).keys()) > len(rest)
