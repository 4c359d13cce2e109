"""`weft stack`: a saved frame, slot by slot."""

import os

import gdb

from weft.debugger import machine
from weft.debugger.instructions import FLOAT_MODE, RETURN_ADDRESS
from weft.debugger.kernel import Kernel
from weft.debugger.threads import SWITCH, Program, Thread
from weft.errors import WeftError
from weft.table import aligned


def source_line(address: int) -> str:
    """'main.cpp:12', or nothing."""
    place = gdb.find_pc_line(address)
    return f"{os.path.basename(place.symtab.filename)}:{place.line}" if place.symtab else ""


def _rounding(mode: int) -> str:
    if machine.machine().name == "aarch64":
        return "round " + ("to nearest", "up", "down", "to zero")[mode >> 22 & 3]
    shift = 13 if machine.machine().name == "x86-64" else 10
    return "round " + ("to nearest", "down", "up", "to zero")[mode >> shift & 3]


def explain(program: Program, value: int, label: str = "") -> str:
    """What a word means, if it points at something with a name."""
    if label == FLOAT_MODE:
        return _rounding(value)
    for thread in program.threads:
        if thread.low < value <= thread.high:
            return "in a shared stack" if thread.shared else f"in the stack of {thread.label}"
    symbol = machine.symbol_at(value)
    if label == RETURN_ADDRESS and "+" in symbol and (line := source_line(value - 1)):
        return f"{symbol}, {line}"
    return symbol


def _instructions_done() -> int | None:
    """How far into the switch the processor is, if it is in there at all."""
    start, frame = machine.address_of(SWITCH), gdb.newest_frame()
    if start is None or frame.name() != SWITCH:
        return None
    return sum(address < int(frame.pc()) for address, _ in machine.disassemble(start, 80))


def default_thread(program: Program) -> Thread:
    """In the middle of a switch, the thread that is on the processor. Otherwise the next one."""
    if program.on_processor and _instructions_done() is not None:
        return program.on_processor
    running = program.on_processor.id if program.on_processor else -1
    in_turn = sorted(program.threads, key=lambda thread: thread.id <= running)
    for thread in (program.run_queue if isinstance(program, Kernel) else []) + in_turn:
        if thread is not program.on_processor and not thread.no_frames:
            return thread
    raise WeftError("no thread has a saved frame yet")


def draw(program: Program, thread: Thread) -> str:
    """The thread's saved frame, or what there is of it in the middle of a switch."""
    layout, word = program.layout, machine.machine().word
    base = sp = thread.saved_sp
    title, arrow, absent = f"The saved frame of {thread.label}", "saved sp ->", {}
    if layout.in_buffer:
        title, base, arrow = f"The buffer of {thread.label}", thread.slot, ""
    elif thread is program.on_processor:
        done, sp, arrow = _instructions_done(), machine.register("sp"), "sp ->"
        if done is None:
            raise WeftError(f"{thread.label} is running, so it has no saved frame: its registers "
                            "are in the processor")
        if done < len(layout.sp_before):
            base, title = sp - layout.sp_before[done], f"{title}, being saved"
            absent = {offset: "(not saved yet)" for offset in range(0, layout.size, word)
                      if base + offset < sp or layout.written_after.get(offset, 0) > done}
        else:
            title = f"{title}, being restored"
            absent = {offset: "(restored)" for offset in range(0, sp - base, word)}
    elif thread.no_frames:
        raise WeftError(f"{thread.label} {thread.no_frames}, so it has no saved frame")
    if thread.copy:
        title += f", which is evicted: read from its copy at {thread.copy:#x}"

    rule = "+" + "-" * (2 * word + 4) + "+"
    rows = [(arrow if sp == base + layout.size else "", "", "", rule, "", "")]
    for offset in reversed(range(0, layout.size, word)):
        label = layout.slots.get(offset, "(unused)")
        if offset in absent:
            cell, note = " " * (2 * word + 2), absent[offset]
        else:
            value = (machine.read_word(base + offset, word) if thread is program.on_processor
                     else program.saved_word(thread, offset))
            cell = f"{value:#0{2 * word + 2}x}"
            note = explain(program, value, label) if offset in layout.slots else ""
        rows.append((arrow if base + offset == sp else "", f"{base + offset:#x}",
                     f"{offset:+}".rjust(len(f"+{layout.size}")), f"| {cell} |", label, note))
    rows.append(("", "", "", rule, "", ""))
    return f"{title}:\n{aligned(rows, indent='  ')}"
