"""Says in a sentence what an instruction of the switch did."""

import re

import gdb

from weft.debugger import machine, places
from weft.debugger.instructions import FLOAT_MODE, Access, leaves, sp_change
from weft.debugger.xray.crossing import Crossing, Instruction
from weft.debugger.xray.words import listed, named, where
from weft.debugger.xray.writes import written


def _users_place() -> str:
    found = (frame for _, frame in zip(range(64), machine.frames(gdb.newest_frame()))
             if places.is_users(frame))
    frame = next(found, None)
    return f", in {places.describe(frame)}" if frame else ""


def on_entry(crossing: Crossing) -> str:
    """For the step before the first instruction."""
    return (f"{crossing.parties[0].side.label} has called {gdb.newest_frame().name()}"
            f"{_users_place()}. Nothing is saved yet.")


def of_instruction(crossing: Crossing, instruction: Instruction) -> str:
    """For the instruction that has just run."""
    text, made, before = instruction.text, instruction.accesses, instruction.before
    target = crossing.parties[1]
    change = sp_change(text, crossing.word)
    if change is None and crossing.side == 1:
        return (f"The stack pointer moves to the stack of {target.side.label}. From here on, "
                "that is who is running.")
    if change is None:
        sp = crossing.registers[crossing.processor.sp]
        return (f"The stack pointer becomes {machine.symbol_at(sp) or hex(sp)}, which is not "
                f"the one that {target.side.label} saved.")
    if leaves(text) or text.startswith(("call", "bl ")):
        if not machine.symbol_at(crossing.registers["pc"]):
            return f"Jumps to {crossing.registers['pc']:#x}, where there is no function."
        verb = "Calls" if re.match("call|bl", text) else "Goes on in"
        return f"{verb} {where(crossing.registers['pc'])}."
    if made:
        return _of_accesses(crossing, made)
    if change:
        return f"Moves the stack pointer {'up' if change > 0 else 'down'} {abs(change)} bytes."
    writes = written(text, crossing.word, crossing.processor.sp)
    changed = [name for name, value in crossing.registers.items()
               if name != "pc" and (name in writes or value != before[name])]
    if re.match(r"j|b\.|cbn?z|tbn?z|b ", text):
        taken = crossing.registers["pc"] != machine.disassemble(before["pc"], 2)[1][0]
        return "Takes the branch." if taken else "Does not take the branch."
    if re.match("cmp|test", text):
        return "Compares, for the branch that follows."
    return f"Sets {listed(changed)}." if changed else "Leaves every register as it was."


def _of_accesses(crossing: Crossing, made: list[tuple[Access, int]]) -> str:
    access, address = made[0]
    for index, party in enumerate(crossing.parties):
        who = party.side.label
        if address == party.side.slot and not crossing.layout.in_buffer and access.stores:
            return f"Keeps the stack pointer of {who}. That one number leads to all the rest."
        if address in party.kept or address - address % crossing.word in party.stack:
            labels = [crossing.label(index, at - at % crossing.word) for _, at in made]
            place = f"in the buffer of {who}" if address in party.kept else \
                f"on the stack of {who}"
            if access.stores:
                what = listed([named(label or each.register)
                               for label, (each, _) in zip(labels, made)])
                return f"Saves {what} {place}."
            if access.register in (*crossing.owners, FLOAT_MODE) or len(made) > 1:
                names = listed([named(each.register) for each, _ in made])
                return f"Restores {names} from the {place.partition(' the ')[2]}."
            what = f"{named(labels[0])} of {who}" if labels[0] else "a word from the stack"
            return f"Reads {what} into {access.register}."
    return f"{'Stores' if access.stores else 'Loads'} {named(access.register)}."
