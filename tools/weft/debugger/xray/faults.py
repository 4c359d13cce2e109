"""What a wrong switch did wrong."""

from collections.abc import Iterator

from weft.debugger import machine
from weft.debugger.instructions import RETURN_ADDRESS
from weft.debugger.xray.crossing import MOST_INSTRUCTIONS, Crossing, Instruction
from weft.debugger.xray.words import listed, named


def of_instruction(crossing: Crossing, instruction: Instruction) -> Iterator[str]:
    """The faults of the instruction that has just run."""
    for access, address in crossing.restores(instruction.accesses):
        kept = crossing.layout.slots.get(address - crossing.parties[1].base, "nothing")
        if kept != access.register and (access.register, kept) != ("x30", RETURN_ADDRESS):
            yield (f"`{instruction.text}` loads {access.register} from a slot in which "
                   f"this switch saves {named(kept)}.")


def at_end(crossing: Crossing) -> Iterator[str]:
    """The faults that show once no more instructions will run."""
    if crossing.moved and crossing.side != 1:
        yield f"The stack pointer did not end on the stack of {crossing.parties[1].side.label}."
    if crossing.finished:
        yield from _omissions(crossing)
        yield from _misalignment(crossing)
    elif crossing.done == MOST_INSTRUCTIONS:
        yield f"The switch had not ended after {crossing.done} instructions."


def _omissions(crossing: Crossing) -> Iterator[str]:
    source, target = crossing.parties
    if not crossing.moved:
        yield "No instruction gave the stack pointer a new value."
    if crossing.memory[source.side.slot] not in range(source.stack.start, source.stack.stop):
        yield f"The stack pointer of {source.side.label} was not kept, so it can never go on."
    saved = {"x30" if what == RETURN_ADDRESS else what for what in crossing.layout.slots.values()}
    if lost := [name for name in crossing.processor.preserved if name not in saved]:
        yield f"No instruction saved {listed(lost)}."
    if stale := [name for name, owner in crossing.owners.items() if owner != target.colour]:
        yield (f"No instruction restored {listed(stale)}, so {target.side.label} "
               f"goes on with what {source.side.label} left there.")


def _misalignment(crossing: Crossing) -> Iterator[str]:
    entered = machine.symbol_at(crossing.registers["pc"])
    pushed = 0 if crossing.processor.name == "aarch64" else crossing.word
    if entered and "+" not in entered and (crossing.registers[crossing.processor.sp] + pushed) % 16:
        yield (f"{entered} starts on a misaligned stack: the calling convention wants the "
               f"stack pointer{f' + {pushed}' if pushed else ''} to be a multiple of 16.")
