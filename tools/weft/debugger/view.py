"""Lets gdb walk a thread that is not running, without changing a register or a byte.

An unwinder tells gdb that the caller of the running function is the place where the thread
stopped, and supplies the registers from its saved frame. gdb does the rest as it always does.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import gdb
import gdb.unwinder

from weft.debugger import machine, overlay
from weft.debugger.threads import Program, Thread
from weft.errors import WeftError


@dataclass
class _FrameId:
    sp: gdb.Value
    pc: gdb.Value


class _Graft(gdb.unwinder.Unwinder):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("weft")
        self.enabled = False
        self.registers: dict[str, gdb.Value] = {}
        self.level: int | None = None  # Of the first real frame; those before it are inlined.

    def __call__(self, pending_frame: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        if self.level is None:
            self.level = pending_frame.level()
        if pending_frame.level() != self.level:
            return None
        # Just below the thread's frames, or gdb would take the stack for corrupt.
        below = gdb.Value(int(self.registers["sp"]) - 16).cast(self.registers["sp"].type)
        info = pending_frame.create_unwind_info(_FrameId(below, pending_frame.read_register("pc")))
        for name, value in self.registers.items():
            info.add_saved_register(name, value)
        return info


GRAFT = _Graft()


def _saved_registers(program: Program, thread: Thread) -> dict[str, gdb.Value]:
    processor, frame = machine.machine(), gdb.newest_frame()
    saved = {what: program.saved_word(thread, offset)
             for offset, what in program.layout.slots.items() if what in processor.preserved}
    saved["sp"] = thread.saved_sp + program.layout.size_on_stack
    saved["pc"] = program.resumes_at(thread)
    if processor.name == "aarch64":
        saved["x30"] = saved["pc"]
        # d8 is only a view of the low end of v8, or with SVE of z8.
        vector = "z" if any(each.name == "z0" for each in frame.architecture().registers()) else "v"
        saved = {name.replace("d", vector): data for name, data in saved.items()}
    types = {name: frame.read_register(name).type for name in saved}
    return {name: gdb.Value(data.to_bytes(types[name].sizeof, "little"), types[name])
            for name, data in saved.items()}


@contextmanager
def looking_at(program: Program, thread: Thread) -> Iterator[gdb.Frame]:
    """Gives the thread's innermost frame. Afterwards gdb is as it was."""
    running = thread is program.on_processor
    if why := program.why_no_frames(thread):
        raise WeftError(f"{thread.label} has no frames: it {why}")
    selected = gdb.selected_frame().level()
    try:
        with ExitStack() as stack:
            stack.enter_context(machine.setting("may-write-memory", "off"))
            stack.enter_context(machine.setting("may-call-functions", "off"))
            if running:
                yield gdb.newest_frame()
                return
            # The running function may well be main, where gdb would stop.
            stack.enter_context(machine.setting("backtrace past-main", "on"))
            stack.enter_context(machine.setting("backtrace past-entry", "on"))
            stack.enter_context(overlay.in_place(thread))
            GRAFT.registers, GRAFT.level = _saved_registers(program, thread), None
            GRAFT.enabled = True
            gdb.invalidate_cached_frames()
            first = next((frame for frame in machine.frames(gdb.newest_frame())
                          if GRAFT.level is not None and frame.level() > GRAFT.level), None)
            if first is None:
                raise WeftError(f"the saved frame of {thread.label} leads nowhere")
            yield first
    finally:
        GRAFT.enabled = False
        gdb.invalidate_cached_frames()
        next(frame for frame in machine.frames(gdb.newest_frame())
             if frame.level() == selected).select()


def own_frames(first: gdb.Frame) -> Iterator[gdb.Frame]:
    """`first` and its callers, as far as main or the thread's entry."""
    for frame in machine.frames(first):
        yield frame
        if frame.name() == "main":
            return
