"""Single-steps one call of the switch, and notes what the machine holds after each instruction."""

import re
from dataclasses import dataclass
from pathlib import Path

import gdb

from weft.debugger import machine, places, slots, switches
from weft.debugger.instructions import (FLOAT_MODE, RETURN_ADDRESS, SP, Access, accesses, leaves,
                                        sp_change)
from weft.debugger.layout import STACK_POINTER
from weft.debugger.program import open_program
from weft.debugger.threads import CONTEXT, SAVE, START
from weft.debugger.xray.recording import Panel, Register, Slot, Step
from weft.text import printable

_MOST_INSTRUCTIONS = 300
_CALLERS_SLOTS = 2
_WORD_FIRST = re.compile("(thread|coroutine|the) ")  # And not a name from the program.


@dataclass
class _Party:
    """One side of the switch, and the memory that is shown for it."""

    side: switches.Side
    colour: int
    stack: range
    kept: range
    base: int  # The layout's offsets count from here.
    sp: int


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


def where(address: int) -> str:
    """'ping at main.cpp:12', or as much of that as is known."""
    function, line = machine.symbol_at(address).partition("+")[0], slots.source_line(address)
    return f"{function} at {line}" if function and line else function or f"{address:#x}"


def _users_place() -> str:
    found = (frame for _, frame in zip(range(64), machine.frames(gdb.newest_frame()))
             if places.is_users(frame))
    frame = next(found, None)
    return f", in {places.describe(frame)}" if frame else ""


class Crossing:
    """Made with the program on the switch's first instruction."""

    def __init__(self, colours: tuple[int, int], opening: str = "") -> None:
        self.steps: list[Step] = []
        self.faults: list[str] = []
        self.finished = False
        self._program, self._machine = open_program(), machine.machine()
        self._layout, self._word = self._program.layout, self._machine.word
        self._registers = self._read_registers()
        self._parties = self._lay_out(colours)
        self._memory = self._read_memory()
        self._at_start = self._memory
        self._owners = dict.fromkeys(self._machine.preserved, colours[0])
        self._touched: dict[int, Access] = {}
        self._side: int | None = 0
        self._moved = False
        self._done = 0
        caller = gdb.newest_frame().older()
        self._note(f"{opening}{self._parties[0].side.label} has called "
                   f"{gdb.newest_frame().name()}{_users_place()}. Nothing is saved yet.",
                   caller.pc() - 1 if caller else 0, landmarks=["start"])

    def _lay_out(self, colours: tuple[int, int]) -> tuple[_Party, _Party]:
        layout, word, sp = self._layout, self._word, machine.register("sp")
        source, target = switches.sides(self._program)
        old = sp if layout.in_buffer else sp - layout.sp_before[0]
        new = old if target.slot == source.slot else machine.read_word(target.slot, word)

        def party(side: switches.Side, colour: int, saved_sp: int, sp: int) -> _Party:
            top = saved_sp + layout.size_on_stack + _CALLERS_SLOTS * word
            bottom = saved_sp - word * layout.in_buffer
            kept = range(side.slot, side.slot + (layout.size if layout.in_buffer else word), word)
            return _Party(side, colour, range(bottom, top, word), kept,
                          side.slot if layout.in_buffer else saved_sp, sp)
        return party(source, colours[0], old, sp), party(target, colours[1], new, new)

    def _read_registers(self) -> dict[str, int]:
        processor = self._machine
        names = (processor.sp, "pc", *processor.preserved, *processor.float_mode,
                 *processor.scratch)
        return {name: machine.register(name) for name in names}

    def _read_memory(self) -> dict[int, int | None]:
        memory: dict[int, int | None] = {}
        for party in self._parties:
            for address in (*party.stack, *party.kept):
                try:
                    memory[address] = machine.read_word(address, self._word)
                except (gdb.MemoryError, OverflowError):
                    memory[address] = None
        return memory

    def _label(self, index: int, address: int) -> str:
        """What the switch keeps at this address. Slots get their labels as it fills them."""
        party, layout = self._parties[index], self._layout
        offset = address - party.base
        if address == party.side.slot and not layout.in_buffer:
            return STACK_POINTER
        if index == 0 and layout.written_after.get(offset, 0) > self._done:
            return ""
        reused = index == 1 and self._memory[address] != self._at_start[address] \
            and party.base != self._parties[0].base
        return "" if reused else layout.slots.get(offset, "")

    def _slot(self, index: int, address: int) -> Slot:
        party, value = self._parties[index], self._memory[address]
        label, access = self._label(index, address), self._touched.get(address)
        thread, note = party.side.thread, ""
        on_stack = address in party.stack
        outside = on_stack and thread is not None and 0 < thread.high <= address
        if label and value is not None:
            note = "" if label == STACK_POINTER else slots.explain(self._program, value, label)
        elif outside:
            note = "(past the top of its stack)"
        elif on_stack and address >= party.sp:
            above = not self._layout.in_buffer and address >= party.base + self._layout.size
            note = machine.symbol_at(value or 0) or "(above the saved frame)" * above
        return {"address": f"{address:#x}", "value": "?" if value is None else f"{value:#x}",
                "label": label, "note": note, "free": outside or on_stack and address < party.sp,
                "touched": "" if access is None else "written" if access.stores else "read"}

    def _panel(self, index: int) -> Panel:
        party = self._parties[index]
        name = machine.symbol_at(party.side.slot)
        if party.side.thread and party.side.thread.kind != CONTEXT and name:
            name = f"{name.partition('+')[0]}[{party.side.thread.id}]"
        title = "its buffer" if self._layout.in_buffer else ("*from", "*to")[index]
        return {"title": party.side.label, "party": party.colour,
                "stack": [self._slot(index, address) for address in reversed(party.stack)],
                "kept_title": f"{title}: {name}" if name else title,
                "kept": [self._slot(index, address) for address in reversed(party.kept)]}

    def _note(self, caption: str, address: int, instruction: str = "",
              before: dict[str, int] | None = None, landmarks: list[str] | None = None) -> None:
        registers: list[Register] = [
            {"name": name, "value": f"{value:#x}", "party": self._owners.get(name),
             "changed": before is not None and before[name] != value}
            for name, value in self._registers.items()]
        place, source = _source(address)
        self.steps.append({
            "landmarks": landmarks or [], "instruction": instruction,
            "function": machine.symbol_at(address).partition("+")[0], "place": place,
            "source": source, "registers": registers,
            "caption": caption[0].upper() + caption[1:] if _WORD_FIRST.match(caption) else caption,
            "panels": [self._panel(0), self._panel(1)], "sp": registers[0]["value"],
            "side": self._side})

    def _follow_sp(self, replaced: bool) -> None:
        sp = self._registers[self._machine.sp]
        self._moved |= replaced
        order = (1, 0) if self._moved else (0, 1)
        self._side = next((index for index in order if self._parties[index].stack.start <= sp
                           <= self._parties[index].stack.stop), None)
        if self._side is not None:
            self._parties[self._side].sp = sp

    def _follow_accesses(self, text: str, before: dict[str, int]) -> list[tuple[Access, int]]:
        made = [(access, before[access.base] + access.offset)
                for access in accesses(text, self._word) if access.base in before]
        if text.startswith("ret") and self._machine.name != "aarch64":
            made.append((Access(False, RETURN_ADDRESS, "", 0), before[self._machine.sp]))
        self._touched = {address - address % self._word: access for access, address in made}
        incoming = self._parties[1]
        for access, address in made:
            if access.stores or access.register not in self._owners:
                continue
            if address in incoming.stack or address in incoming.kept:
                self._owners[access.register] = incoming.colour
                kept = self._layout.slots.get(address - incoming.base, "nothing")
                if kept != access.register and (access.register, kept) != ("x30", RETURN_ADDRESS):
                    self.faults.append(f"`{text}` loads {access.register} from a slot in which "
                                       f"this switch saves {_named(kept)}.")
        return made

    def _caption(self, text: str, made: list[tuple[Access, int]], before: dict[str, int]) -> str:
        source, target = self._parties
        change = sp_change(text, self._word)
        if change is None and self._side == 1:
            return (f"The stack pointer moves to the stack of {target.side.label}. From here on, "
                    "that is who is running.")
        if change is None:
            sp = self._registers[self._machine.sp]
            return (f"The stack pointer becomes {machine.symbol_at(sp) or hex(sp)}, which is not "
                    f"the one that {target.side.label} saved.")
        if leaves(text) or text.startswith(("call", "bl ")):
            if not machine.symbol_at(self._registers["pc"]):
                return f"Jumps to {self._registers['pc']:#x}, where there is no function."
            verb = "Calls" if re.match("call|bl", text) else "Goes on in"
            return f"{verb} {where(self._registers['pc'])}."
        if made:
            return self._access_caption(made)
        if change:
            return f"Moves the stack pointer {'up' if change > 0 else 'down'} {abs(change)} bytes."
        changed = [name for name, value in self._registers.items()
                   if name != "pc" and value != before[name]]
        if re.match(r"j|b\.|cbn?z|tbn?z|b ", text):
            taken = self._registers["pc"] != machine.disassemble(before["pc"], 2)[1][0]
            return "Takes the branch." if taken else "Does not take the branch."
        if re.match("cmp|test", text):
            return "Compares, for the branch that follows."
        return f"Sets {_listed(changed)}." if changed else "Leaves every register as it was."

    def _access_caption(self, made: list[tuple[Access, int]]) -> str:
        access, address = made[0]
        for index, party in enumerate(self._parties):
            who = party.side.label
            if address == party.side.slot and not self._layout.in_buffer and access.stores:
                return f"Keeps the stack pointer of {who}. That one number leads to all the rest."
            if address in party.kept or address - address % self._word in party.stack:
                labels = [self._label(index, at - at % self._word) for _, at in made]
                place = f"in the buffer of {who}" if address in party.kept else \
                    f"on the stack of {who}"
                if access.stores:
                    what = _listed([_named(label or each.register)
                                    for label, (each, _) in zip(labels, made)])
                    return f"Saves {what} {place}."
                if access.register in (*self._owners, FLOAT_MODE) or len(made) > 1:
                    names = _listed([_named(each.register) for each, _ in made])
                    return f"Restores {names} from the {place.partition(' the ')[2]}."
                what = f"{_named(labels[0])} of {who}" if labels[0] else "a word from the stack"
                return f"Reads {what} into {access.register}."
        return f"{'Stores' if access.stores else 'Loads'} {_named(access.register)}."

    def _step(self) -> bool:
        """Run one instruction. False if that was the last."""
        before = self._registers
        text = machine.disassemble(before["pc"], 1)[0][1]
        if switches.step_instruction():
            return False
        self._done += 1
        self._registers, self._memory = self._read_registers(), self._read_memory()
        replaced = sp_change(text, self._word) is None
        self._follow_sp(replaced)
        made = self._follow_accesses(text, before)
        if replaced:
            self.steps[-1]["landmarks"].append("saved")
        shown = re.sub(r"(0x[0-9a-f]+) <.*>$", lambda found: machine.symbol_at(int(found[1], 0)),
                       text)
        self._note(self._caption(text, made, before), before["pc"], shown, before,
                   ["moved"] if replaced else [])
        # Saving into a buffer returns once before the switch, and a new thread has a trampoline.
        saving = self.steps[-1]["function"] in (SAVE, "") and self._layout.in_buffer
        self.finished = leaves(text) and not saving \
            and machine.symbol_at(self._registers["pc"]) != START
        return not self.finished

    def run(self) -> None:
        """Step until the switch is over, or the program has crashed."""
        while self._done < _MOST_INSTRUCTIONS and self._step():
            pass
        if self._moved and self._side != 1:
            self.faults.append("The stack pointer did not end on the stack of "
                               f"{self._parties[1].side.label}.")
        if self.finished:
            self._check()
        elif self._done == _MOST_INSTRUCTIONS:
            self.faults.append(f"The switch had not ended after {self._done} instructions.")
        self.steps[-1]["landmarks"].append("end")

    def _check(self) -> None:
        source, target = self._parties
        if not self._moved:
            self.faults.append("No instruction gave the stack pointer a new value.")
        if self._memory[source.side.slot] not in range(source.stack.start, source.stack.stop):
            self.faults.append(f"The stack pointer of {source.side.label} was not kept, so it can "
                               "never go on.")
        saved = {"x30" if what == RETURN_ADDRESS else what for what in self._layout.slots.values()}
        if lost := [name for name in self._machine.preserved if name not in saved]:
            self.faults.append(f"No instruction saved {_listed(lost)}.")
        if stale := [name for name, owner in self._owners.items() if owner != target.colour]:
            self.faults.append(f"No instruction restored {_listed(stale)}, so {target.side.label} "
                               f"goes on with what {source.side.label} left there.")
        entered = machine.symbol_at(self._registers["pc"])
        pushed = 0 if self._machine.name == "aarch64" else self._word
        if entered and "+" not in entered and (self._registers[self._machine.sp] + pushed) % 16:
            self.faults.append(f"{entered} starts on a misaligned stack: the calling convention "
                               f"wants the stack pointer{f' + {pushed}' if pushed else ''} to be a "
                               "multiple of 16.")


def _named(what: str) -> str:
    if what in SP:
        return f"the {STACK_POINTER}"
    return f"the {what}" if " " in what else what


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
