"""Records the pages that animate a lesson's figures: the viewer, and the x-ray."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from outline import Page

from course.lesson import replay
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


def command_for(block: Block, step: Step, title: str) -> str | None:
    """Writes to $FIGURE the page that animates a picture, if there can be one."""
    trace = f"build/plots/{step.number}.trace"
    if block.kind == "xray":
        return " ".join([*step.setting("ENV"), "tools/bin/weft xray --switch", block.request,
                         '-o "$FIGURE" --', *step.command([])])
    if block.kind == "figure" and not block.request:
        return (f"mkdir -p build/plots && WEFT_TRACE={trace} make run-{step.number} && "
                f'tools/bin/weft view {trace} --title "{title}" -o "$FIGURE"')
    if block.kind == "figure" and (plot := PLOT.search(block.request)):
        options = "".join(VIEWERS_OPTIONS.findall(plot[0]))
        return (f'{block.request[:plot.start()]}weft view {plot[1]} --title "{title}"{options} '
                '-o "$FIGURE"')
    return block.request if block.kind == "figure" and "weft xray" in block.request else None


def record(lesson: Page, build: Path, html: Path) -> dict[Path, Animation]:
    """Runs the lesson's figures again, and returns the animation of each picture that has one."""
    step = Step(lesson.path.parent, build)
    animations = {}
    with tempfile.TemporaryDirectory(prefix="weft-book-") as scratch, \
            Terminal(Path(scratch), build, step.folder.name) as terminal:
        transcripts = []
        for block in lesson.blocks:
            transcripts += [block] * (block.kind == "run")
            if not (command := command_for(block, step, f"Step {step.number}")):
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
