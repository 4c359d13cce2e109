"""Single-steps one call of the switch, and keeps track of what the machine holds."""

from collections.abc import Iterator
from dataclasses import dataclass

import gdb

from weft.debugger import machine, switches
from weft.debugger.instructions import RETURN_ADDRESS, Access, accesses, leaves, sp_change
from weft.debugger.layout import STACK_POINTER
from weft.debugger.program import open_program
from weft.debugger.threads import SAVE, START

MOST_INSTRUCTIONS = 300
_CALLERS_SLOTS = 2


@dataclass
class Party:
    """One side of the switch, and the memory that is shown for it."""

    side: switches.Side
    colour: int
    stack: range
    kept: range
    base: int  # The layout's offsets count from here.
    sp: int


@dataclass(frozen=True)
class Instruction:
    """One that has just run."""

    text: str
    before: dict[str, int]  # The registers.
    accesses: list[tuple[Access, int]]  # Each with its address.
    replaces_sp: bool


class Crossing:
    """Made with the program on the switch's first instruction."""

    def __init__(self, colours: tuple[int, int]) -> None:
        self.program, self.processor = open_program(), machine.machine()
        self.layout, self.word = self.program.layout, self.processor.word
        self.registers = self._read_registers()
        self.parties = self._lay_out(colours)
        self.memory = self._at_start = self._read_memory()
        # The colour of the party whose value each preserved register holds.
        self.owners = dict.fromkeys(self.processor.preserved, colours[0])
        self.touched: dict[int, Access] = {}  # By the last instruction.
        self.side: int | None = 0  # The party whose stack the stack pointer is in.
        self.moved = False  # Whether the stack pointer has been replaced.
        self.done = 0  # Instructions.
        self.finished = False

    def run(self) -> Iterator[Instruction]:
        """Step until the switch is over, or the program has crashed."""
        while not self.finished and self.done < MOST_INSTRUCTIONS:
            before = self.registers
            text = machine.disassemble(before["pc"], 1)[0][1]
            if switches.step_instruction():
                return
            self.done += 1
            self.registers, self.memory = self._read_registers(), self._read_memory()
            replaces_sp = sp_change(text, self.word) is None
            self._follow_sp(replaces_sp)
            made = self._follow_accesses(text, before)
            self.finished = leaves(text) and not self._goes_on(before["pc"])
            yield Instruction(text, before, made, replaces_sp)

    def label(self, index: int, address: int) -> str:
        """What the switch keeps at this address. Slots get their labels as it fills them."""
        party, layout = self.parties[index], self.layout
        offset = address - party.base
        if address == party.side.slot and not layout.in_buffer:
            return STACK_POINTER
        if index == 0 and layout.written_after.get(offset, 0) > self.done:
            return ""
        reused = index == 1 and self.memory[address] != self._at_start[address] \
            and party.base != self.parties[0].base
        return "" if reused else layout.slots.get(offset, "")

    def restores(self, made: list[tuple[Access, int]]) -> list[tuple[Access, int]]:
        """Those of the accesses that load a preserved register from the incoming party's memory."""
        incoming = self.parties[1]
        return [(access, address) for access, address in made
                if not access.stores and access.register in self.owners
                and (address in incoming.stack or address in incoming.kept)]

    def _lay_out(self, colours: tuple[int, int]) -> tuple[Party, Party]:
        layout, word, sp = self.layout, self.word, machine.register("sp")
        source, target = switches.sides(self.program)
        old = sp if layout.in_buffer else sp - layout.sp_before[0]
        new = old if target.slot == source.slot else machine.read_word(target.slot, word)

        def party(side: switches.Side, colour: int, saved_sp: int, sp: int) -> Party:
            top = saved_sp + layout.size_on_stack + _CALLERS_SLOTS * word
            bottom = saved_sp - word * layout.in_buffer
            kept = range(side.slot, side.slot + (layout.size if layout.in_buffer else word), word)
            return Party(side, colour, range(bottom, top, word), kept,
                         side.slot if layout.in_buffer else saved_sp, sp)
        return party(source, colours[0], old, sp), party(target, colours[1], new, new)

    def _read_registers(self) -> dict[str, int]:
        processor = self.processor
        names = (processor.sp, "pc", *processor.preserved, *processor.float_mode,
                 *processor.scratch)
        return {name: machine.register(name) for name in names}

    def _read_memory(self) -> dict[int, int | None]:
        memory: dict[int, int | None] = {}
        for party in self.parties:
            for address in (*party.stack, *party.kept):
                try:
                    memory[address] = machine.read_word(address, self.word)
                except (gdb.MemoryError, OverflowError):
                    memory[address] = None
        return memory

    def _follow_sp(self, replaced: bool) -> None:
        sp = self.registers[self.processor.sp]
        self.moved |= replaced
        order = (1, 0) if self.moved else (0, 1)
        self.side = next((index for index in order if self.parties[index].stack.start <= sp
                          <= self.parties[index].stack.stop), None)
        if self.side is not None:
            self.parties[self.side].sp = sp

    def _follow_accesses(self, text: str, before: dict[str, int]) -> list[tuple[Access, int]]:
        made = [(access, before[access.base] + access.offset)
                for access in accesses(text, self.word) if access.base in before]
        if text.startswith("ret") and self.processor.name != "aarch64":
            made.append((Access(False, RETURN_ADDRESS, "", 0), before[self.processor.sp]))
        self.touched = {address - address % self.word: access for access, address in made}
        self.owners.update((access.register, self.parties[1].colour)
                           for access, _ in self.restores(made))
        return made

    def _goes_on(self, left: int) -> bool:
        """Saving into a buffer returns once before the switch; a new thread has a trampoline."""
        saving = self.layout.in_buffer and machine.symbol_at(left).partition("+")[0] in (SAVE, "")
        return saving or machine.symbol_at(self.registers["pc"]) == START
