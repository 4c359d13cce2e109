"""Records the pages that animate a lesson's figures: the viewer, and the x-ray."""

import re
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path

from outline import Page

from course.lesson import figure_command, replay
from course.markup import Block
from course.step import Step
from course.terminal import Terminal
from course.transcripts import SHELL
from weft.errors import WeftError

PLOT = re.compile(r'weft plot (\S+)([^&|;]*) -o "\$FIGURE"[^&|;]*')
VIEWERS_OPTIONS = re.compile(r' --(?:from|to|processes|title) (?:"[^"]*"|\S+)')


@dataclass(frozen=True)
class Animation:
    """An interactive page, by its address in the site."""

    file: str
    is_xray: bool


def command_for(block: Block, step: Step) -> str | None:
    """Writes to $FIGURE the page that animates a picture, if there can be one."""
    if block.kind == "xray":
        return " ".join([*step.setting("ENV"), "tools/bin/weft xray --switch", block.request,
                         '-o "$FIGURE" --', shlex.join(step.command([]))])
    if block.kind != "figure":
        return None
    if "weft xray" in block.request:
        return block.request
    # `make plot-NN` is taken apart, since only its trace is wanted.
    trace = f"build/plots/{step.number}.trace"
    command = figure_command(block, step.number).replace(
        "make plot-", f"WEFT_TRACE={trace} make run-").replace(
        ' PICTURE="$FIGURE"', f' && tools/bin/weft plot {trace} -o "$FIGURE"')
    if not (plot := PLOT.search(command)):
        return None
    options = "".join(VIEWERS_OPTIONS.findall(plot[0]))
    return (f'{command[:plot.start()]}weft view {plot[1]} --title "Step {step.number}"{options} '
            '-o "$FIGURE"')


def record(lesson: Page, build: Path, html: Path) -> dict[Path, Animation]:
    """Runs the lesson's figures again, and returns the animation of each picture that has one."""
    step = Step(lesson.path.parent, build)
    animations = {}
    with tempfile.TemporaryDirectory(prefix="weft-book-") as scratch, \
            Terminal(Path(scratch), build, step.folder.name) as terminal:
        (terminal.scratch / "build/plots").mkdir()
        transcripts = []
        for block in lesson.blocks:
            transcripts += [block] * (block.kind == "run")
            if not (command := command_for(block, step)):
                continue
            picture = lesson.target(block.body[0])
            file = f"live/{step.number}-{picture.stem}.html"
            output, failed = terminal.type(SHELL + command, FIGURE=str(html / file))
            if failed:  # It may need a file from an earlier transcript. Those are slow to type.
                while transcripts:
                    replay(transcripts.pop(0), terminal)
                output, failed = terminal.type(SHELL + command, FIGURE=str(html / file))
            if failed:
                raise WeftError("\n".join([f"{lesson.path}:{block.line}: '{command}' failed:",
                                           *output]))
            animations[picture] = Animation(file, "weft xray" in command)
    return animations
