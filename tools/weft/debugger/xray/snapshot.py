"""The machine in the middle of a switch, as one step of a recording."""

import re
from pathlib import Path

import gdb

from weft.debugger import machine, slots
from weft.debugger.layout import STACK_POINTER
from weft.debugger.threads import CONTEXT
from weft.debugger.xray import captions
from weft.debugger.xray.crossing import Crossing, Instruction
from weft.debugger.xray.recording import Panel, Register, Slot, Step
from weft.debugger.xray.writes import written
from weft.text import printable

_WORD_FIRST = re.compile("(thread|coroutine|the) ")  # And not a name from the program.


def on_entry(crossing: Crossing, opening: str) -> Step:
    """Before the first instruction. `opening` goes in front of the caption."""
    caller = gdb.newest_frame().older()
    return _step(crossing, opening + captions.on_entry(crossing), caller.pc() - 1 if caller else 0,
                 "", crossing.registers, ["start"])


def after(crossing: Crossing, instruction: Instruction) -> Step:
    """After the instruction that has just run."""
    shown = re.sub(r"(0x[0-9a-f]+) <.*>$", lambda found: machine.symbol_at(int(found[1], 0)),
                   instruction.text)
    return _step(crossing, captions.of_instruction(crossing, instruction), instruction.before["pc"],
                 shown, instruction.before, ["moved"] if instruction.replaces_sp else [])


def _step(crossing: Crossing, caption: str, address: int, instruction: str,
          before: dict[str, int], landmarks: list[str]) -> Step:
    writes = written(instruction, crossing.word, crossing.processor.sp)
    registers: list[Register] = [
        {"name": name, "value": f"{value:#x}", "party": crossing.owners.get(name),
         "changed": before[name] != value,
         "written": name != "pc" and (name in writes or before[name] != value)}
        for name, value in crossing.registers.items()]
    place, source = _source(address)
    return {
        "landmarks": landmarks, "instruction": instruction,
        "function": machine.symbol_at(address).partition("+")[0], "place": place,
        "source": source, "registers": registers,
        "caption": caption[0].upper() + caption[1:] if _WORD_FIRST.match(caption) else caption,
        "panels": [_panel(crossing, 0), _panel(crossing, 1)], "sp": registers[0]["value"],
        "side": crossing.side}


def _source(address: int) -> tuple[str, str]:
    """'main.cpp:12', and that line."""
    place = gdb.find_pc_line(address)
    if place.symtab is None:
        return "", ""
    try:
        lines = Path(place.symtab.fullname()).read_text("utf-8-sig", "replace").split("\n")
        text = printable(" ".join(lines[place.line - 1].split()))
    except (OSError, IndexError):
        text = ""
    return slots.source_line(address), text


def _panel(crossing: Crossing, index: int) -> Panel:
    party = crossing.parties[index]
    name = machine.symbol_at(party.side.slot)
    if party.side.thread and party.side.thread.kind != CONTEXT and name:
        name = f"{name.partition('+')[0]}[{party.side.thread.id}]"
    title = "its buffer" if crossing.layout.in_buffer else ("*from", "*to")[index]
    return {"title": party.side.label, "party": party.colour,
            "stack": [_slot(crossing, index, address) for address in reversed(party.stack)],
            "kept_title": f"{title}: {name}" if name else title,
            "kept": [_slot(crossing, index, address) for address in reversed(party.kept)]}


def _slot(crossing: Crossing, index: int, address: int) -> Slot:
    party, value = crossing.parties[index], crossing.memory[address]
    label, access = crossing.label(index, address), crossing.touched.get(address)
    thread, layout, note = party.side.thread, crossing.layout, ""
    on_stack = address in party.stack
    outside = on_stack and thread is not None and 0 < thread.high <= address
    if label and value is not None:
        note = "" if label == STACK_POINTER else slots.explain(crossing.program, value, label)
    elif outside:
        note = "(past the top of its stack)"
    elif on_stack and address >= party.sp:
        above = not layout.in_buffer and address >= party.base + layout.size
        note = machine.symbol_at(value or 0) or "(above the saved frame)" * above
    return {"address": f"{address:#x}", "value": "?" if value is None else f"{value:#x}",
            "label": label, "note": note, "free": outside or on_stack and address < party.sp,
            "touched": "" if access is None else "written" if access.stores else "read"}
