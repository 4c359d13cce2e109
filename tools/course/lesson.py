"""Compares a lesson with the code and with real runs, or brings it up to date."""

import difflib
import platform
import tempfile
from pathlib import Path

from course import markup, references
from course.quotes import quote
from course.symbols import read_source
from course.terminal import Terminal
from course.transcripts import SHELL, agrees, exchanges
from weft.errors import WeftError

PROCESSORS = {"x86_64", "aarch64"}
RUN_OPTIONS = {"exact", "loose", "fails"} | PROCESSORS


def replay(block: markup.Block, terminal: Terminal) -> list[str]:
    """The transcript as it should be. An output that is still true is kept, `...` and all."""
    options = set(block.request.split())
    if unknown := options - RUN_OPTIONS:
        raise WeftError(f"no option '{min(unknown)}'; there are {', '.join(sorted(RUN_OPTIONS))}")
    if options & PROCESSORS and platform.machine() not in options:
        return block.body
    lines = []
    any_failed = False
    for exchange in exchanges(block.body):
        output, failed = terminal.type(exchange.typed)
        any_failed |= failed
        if failed and "fails" not in options:
            raise WeftError("\n".join([f"'{exchange.typed}' failed:", *output]))
        if not agrees(exchange.output, output, options):
            exchange.output = output
        elif exchange.typed == f"{SHELL}make run-{terminal.step}" and terminal.has_twin:
            check_twin(exchange.typed, exchange.output, options, terminal)
        lines += [exchange.typed, *exchange.output]
    if "fails" in options and not any_failed:
        raise WeftError("a command here was meant to fail, and none did")
    return lines


def check_twin(typed: str, shown: list[str], options: set[str], terminal: Terminal) -> None:
    """What the lesson shows of its program must be true of the optimised build too."""
    output, failed = terminal.type(typed, WEFT_STEP_SUFFIX="_O2")
    if failed or not agrees(shown, output, options):
        raise WeftError("\n".join(["at -O2 the program gives:", *output]))


def figure_command(block: markup.Block, step: str) -> str:
    """What writes a figure to $FIGURE."""
    return block.request or f'make plot-{step} PICTURE="$FIGURE"'


def draw(block: markup.Block, folder: Path, terminal: Terminal) -> None:
    """Draws a figure anew."""
    command = figure_command(block, terminal.step)
    figure = folder / block.body[0]
    draft = terminal.scratch / f"figure-{block.line}{figure.suffix}"
    output, failed = terminal.type(SHELL + command, FIGURE=str(draft))
    if failed or not draft.exists():
        raise WeftError("\n".join([f"'{command}' drew no figure:", *output]))
    figure.write_bytes(draft.read_bytes())


def review(path: Path, build: Path, update: bool = False) -> list[str]:
    """The page's faults. With `update`, what is stale is rewritten instead of being reported."""
    text = read_source(path)
    try:
        page = markup.parse(text)
    except WeftError as error:
        return [f"{path}: {error}"]
    faults: list[tuple[int, str]] = []
    stale: list[tuple[markup.Block, list[str]]] = []
    with tempfile.TemporaryDirectory(prefix="weft-lesson-") as scratch, \
            Terminal(Path(scratch), build, path.parent.name) as terminal:
        for block in page.blocks:
            try:
                if block.kind not in markup.PICTURE_KINDS:
                    fresh = (quote(block.request, path.parent) if block.kind == "quote"
                             else replay(block, terminal))
                    stale += [(block, fresh)] * (fresh != block.body)
                elif update and block.kind == "figure":
                    draw(block, path.parent, terminal)
            except WeftError as error:
                faults.append((block.line, str(error)))
    faults += references.faults(path, text, page.foreign)

    if not update:
        faults += [(block.line, difference(block, fresh)) for block, fresh in stale]
    elif stale and read_source(path) != text:
        faults.append((1, "it was edited during the update, so it was left alone; update again"))
    elif stale:
        for block, fresh in reversed(stale):
            page.lines[block.span] = [(block.indent + line).rstrip() for line in fresh]
        path.write_text("\n".join(page.lines), encoding="utf-8")
    return [f"{path}:{line}: {fault}" for line, fault in sorted(faults)]


def difference(block: markup.Block, fresh: list[str]) -> str:
    """Says how a block is stale."""
    lines = difflib.unified_diff(block.body, fresh, "the lesson", "the truth", lineterm="")
    return "\n".join(["this is stale; `make lessons` rewrites it", *lines])
