"""`weft bt`, `weft locals` and `weft print`: gdb's own commands, run on another thread's frames."""

import re

import gdb

from weft.debugger import machine, places, view
from weft.debugger.threads import Program, Thread
from weft.errors import WeftError


def _renumbered(text: str, first: int) -> str:
    """gdb's output without the running function's frames, and with the thread's counted from 0."""
    lines, keep = [], first == 0
    for line in re.sub(r"warning: RTTI symbol not found.*\n", "", text).splitlines():
        if found := re.match(r"#(\d+) *", line):
            keep = int(found[1]) >= first
            line = f"#{int(found[1]) - first:<2} {line[found.end():]}"
        if keep and not line.startswith("(More stack frames follow"):
            lines.append(line)
    return "\n".join(lines)


def heading(program: Program, thread: Thread) -> str:
    """'thread 2 "worker", parked: read fd 5'."""
    waits = program.waits_for(thread) if thread.state == "parked" else ""
    return f"{thread.label}, {thread.state}" + (f": {waits}" if waits else "")


def backtrace(program: Program, thread: Thread, full: bool) -> str:
    """The thread's calls, innermost first."""
    if why := program.why_no_frames(thread):
        return f"It {why}."
    with view.looking_at(program, thread) as first:
        *_, last = view.own_frames(first)
        limit = last.level() + 1 if last.name() == "main" else ""
        level = first.level()
        return _renumbered(machine.quietly(f"backtrace {'-full' if full else ''} {limit}"), level)


def _candidates(thread: Thread, first: gdb.Frame, number: int | None) -> list[gdb.Frame]:
    """The frame with this number, or else those that the user wrote."""
    frames = list(view.own_frames(first))
    if number is None:
        return [frame for frame in frames if places.is_users(frame)] or frames[:1]
    if number >= len(frames):
        raise WeftError(f"{thread.label} has only frames 0 to {len(frames) - 1}")
    return [frames[number]]


def local_variables(program: Program, thread: Thread, number: int | None) -> str:
    """The arguments and locals of one frame."""
    with view.looking_at(program, thread) as first:
        frame = _candidates(thread, first, number)[0]
        title = f"{thread.label}, #{frame.level() - first.level()} {places.describe(frame)}"
        frame.select()
        found = machine.quietly("info args -q") + machine.quietly("info locals -q")
        return f"{title}\n{found.rstrip() or 'No locals.'}"


def _local_names(frame: gdb.Frame) -> set[str]:
    names: set[str] = set()
    block = frame.block() if frame.function() else None
    while block is not None:
        names |= {symbol.name for symbol in block}
        block = None if block.function else block.superblock
    return names


def evaluate(program: Program, thread: Thread, number: int | None, expression: str) -> str:
    """An expression's value, in the innermost of the user's frames whose locals it names.

    Trying each frame in turn would not do: a local called `round` or `index` in an outer frame
    would lose to the C library's function.
    """
    named = set(re.findall(r"(?<![\w.$])(?<!->)(?<!::)[A-Za-z_]\w*",
                           re.sub(r"^/\w+", "", expression)))
    with view.looking_at(program, thread) as first:
        max(_candidates(thread, first, number),
            key=lambda frame: len(named & _local_names(frame))).select()
        try:
            # Not `print`: $1 would later lead to whatever else is on a shared stack by then.
            return machine.quietly(f"output {expression}")
        except gdb.error as error:
            raise WeftError(str(error).replace("current context",
                                               f"the frames of {thread.label}")) from None
