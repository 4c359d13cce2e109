"""The arguments and the output handling that the trace commands share."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from weft import load
from weft.analysis.run import Run
from weft.analysis.selection import Selection
from weft.errors import WeftError
from weft.text import printable


def process_numbers(text: str) -> list[int]:
    """'0,2' as [0, 2]."""
    return [int(number) for number in text.split(",")]


def trace_parser(command: str, description: str | None) -> argparse.ArgumentParser:
    """A parser with the arguments that every trace command has."""
    parser = argparse.ArgumentParser(prog=f"weft {command}", description=description)
    parser.add_argument("trace", metavar="TRACE", help="the file that WEFT_TRACE named")
    parser.add_argument("--processes", type=process_numbers, default=[], metavar="N,...",
                        help="only these processes: 0 is TRACE, and 1 is TRACE.1")
    return parser


def add_selection(parser: argparse.ArgumentParser, threads: bool = True) -> None:
    """Add the arguments that `load_selection` reads."""
    parser.add_argument("--from", dest="start", metavar="WHEN",
                        help="start at this time (1.5ms) or event number (120)")
    parser.add_argument("--to", dest="stop", metavar="WHEN", help="stop at this time or event")
    parser.set_defaults(threads=[])
    if threads:
        parser.add_argument("--threads", type=lambda text: text.split(","), metavar="WHO,...",
                            help="only these threads: ids (3), ranges (2-9) or names ('client*')")


def load_selection(options: argparse.Namespace) -> tuple[Run, list[Selection]]:
    """Load the trace, and the part of it that the arguments ask for."""
    run = load(options.trace)
    return run, run.select(options.start, options.stop, options.threads, options.processes)


def add_output(parser: argparse.ArgumentParser, *formats: str) -> None:
    """Add the argument that `output_format` checks."""
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE",
                        help="where to write it: " + ", ".join(f"FILE.{f}" for f in formats))
    parser.set_defaults(formats=formats)


def output_format(options: argparse.Namespace) -> str:
    """The format that the output's name asks for. A lone format needs no name: /dev/stdout."""
    *others, last = options.formats
    asked = options.output.suffix[1:].lower() or ("" if others else last)
    if asked not in options.formats:
        endings = ", ".join(f".{other}" for other in others) + " or " * bool(others) + f".{last}"
        raise WeftError(f"cannot write that kind of file to {options.output}; "
                        f"end its name in {endings}")
    return str(asked)


def say(notes: list[str]) -> None:
    """Tell the user what the output lacks."""
    for note in notes:
        print(f"weft: note: {printable(note)}", file=sys.stderr)


@contextmanager
def replacing(path: Path, run: Run) -> Iterator[Path]:
    """Gives a path to write to, which becomes `path` only if the writing succeeds."""
    if path.exists() and any(path.samefile(file.path) for file in run.files):
        raise WeftError(f"{path} is the trace itself; choose another name for the output")
    if path.exists() and not path.is_file():  # /dev/stdout, say, which must not be replaced.
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".weft-{os.getpid()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WeftError(f"cannot write {path}: {error.strerror}") from error
