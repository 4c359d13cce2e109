"""Threads as the commands see them, whether the kernel keeps them or a hand-built step does."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import gdb

from weft.debugger import machine
from weft.debugger.home_made import own_switch
from weft.debugger.instructions import RETURN_ADDRESS
from weft.debugger.layout import Layout, saved_frame
from weft.errors import WeftError
from weft.text import printable, shorten

SWITCH, START = "weft_switch", "weft_thread_start"
SAVE = "weft_save"  # The first half of a switch in the style of setjmp.
CONTEXT = "context"  # The kind of a thread that is only a weft::Context, on an unknown stack.


def label(number: int, name: str, kind: str = "thread") -> str:
    """'thread 2 "worker"'."""
    return f'{kind} {number} "{shorten(printable(name), 60)}"' if name else f"{kind} {number}"


@dataclass
class Thread:
    """One thread, at one stop of the program."""

    id: int
    name: str
    state: str
    slot: int  # Where its stack pointer is kept while it is not running.
    saved_sp: int
    low: int = 0  # Its stack; both 0 for the OS thread's own.
    high: int = 0
    kind: str = "thread"
    shared: bool = False
    size: int = 0  # That was asked for, if that is not all of it.
    copy: int = 0  # Where its frames are while it is evicted.
    no_frames: str = ""  # Why it has none to show.
    start: int = 0  # The code that it runs.

    @property
    def label(self) -> str:
        """What messages call it."""
        return self.name if self.kind == CONTEXT else label(self.id, self.name, self.kind)

    def read_stack(self, address: int, size: int) -> bytes:
        """Its own bytes at an address on its stack, wherever they are now."""
        return machine.read(self.copy + address - self.saved_sp if self.copy else address, size)


class Program(ABC):
    """The threads of a stopped program. Good until it runs again."""

    @property
    @abstractmethod
    def threads(self) -> list[Thread]:
        """All of them, by id."""

    @property
    @abstractmethod
    def on_processor(self) -> Thread | None:
        """The one whose stack the stack pointer is in. A switch changes `current` earlier."""

    @abstractmethod
    def waits_for(self, thread: Thread) -> str:
        """What would let it go on."""

    def owner_of(self, slot: int) -> Thread | None:
        """The thread that an argument of weft_switch stands for."""
        return next((thread for thread in self.threads if thread.slot == slot), None)

    def find(self, who: str) -> Thread:
        """The thread with this id or name."""
        found = [thread for thread in self.threads if str(thread.id) == who] or \
                [thread for thread in self.threads if thread.name == who]
        if not found:
            raise WeftError(f"there is no thread '{who}'; `weft threads` lists them")
        if len(found) > 1:
            raise WeftError(f"{len(found)} threads are named '{who}'; give an id")
        return found[0]

    @cached_property
    def layout(self) -> Layout:
        """What this program's switch leaves on a stack."""
        name, processor = switch_name(), machine.machine()
        code = (text for _, text in machine.disassemble(machine.address_of(name) or 0, 40))
        return saved_frame(code, processor.word, processor.name == "aarch64", name == SAVE)

    def saved_word(self, thread: Thread, offset: int) -> int:
        """A slot of the saved frame, or of the buffer, of a thread that is not running."""
        word = machine.machine().word
        if self.layout.in_buffer:
            return machine.read_word(thread.slot + offset, word)
        return int.from_bytes(thread.read_stack(thread.saved_sp + offset, word), "little")

    def resumes_at(self, thread: Thread) -> int:
        """Where a thread that is not running will go on."""
        for offset, what in self.layout.slots.items():
            if what == RETURN_ADDRESS:
                return self.saved_word(thread, offset)
        raise WeftError("this program's switch saves no return address")

    def why_no_frames(self, thread: Thread) -> str:
        """'has not started'; or nothing, if it has frames."""
        if thread is self.on_processor or thread.no_frames:
            return "" if thread is self.on_processor else thread.no_frames
        address = self.resumes_at(thread)
        if address not in self._symbols:
            self._symbols[address] = machine.symbol_at(address)
        # No call returns to the very start of a function.
        symbol = self._symbols[address]
        if not symbol or "+" in symbol:
            return ""
        return "has not started" + ("" if symbol == START else f"; it will start in {symbol}")

    @cached_property
    def _symbols(self) -> dict[int, str]:
        return {}


def switch_name() -> str:
    """The function in which this program's switches begin."""
    known = (name for name in (SAVE, SWITCH) if machine.address_of(name) is not None)
    return next(known, "") or own_switch() or SWITCH


def stack_pointer() -> int:
    """Where the stack pointer is, or was before a signal moved it to a stack for handlers."""
    sp, interrupted = machine.register("sp"), False
    for _, frame in zip(range(32), machine.frames(gdb.newest_frame())):
        if interrupted:
            sp = machine.unsigned(frame.read_register("sp"))
        interrupted = frame.type() == gdb.SIGTRAMP_FRAME
    return sp
