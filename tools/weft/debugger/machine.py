"""The processor and the memory of the program that gdb has stopped."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import gdb

from weft.errors import WeftError
from weft.symbols import brief


@dataclass(frozen=True)
class Machine:
    """What differs between architectures."""

    name: str
    word: int
    sp: str
    arguments: tuple[str, ...]  # The registers of the first two; none if they are on the stack.
    preserved: tuple[str, ...]  # The registers that a called function must preserve.
    scratch: tuple[str, ...]
    float_mode: tuple[str, ...]
    thread_pointer: str


MACHINES = {
    "i386:x86-64": Machine(
        "x86-64", 8, "rsp", ("rdi", "rsi"), ("rbp", "rbx", "r12", "r13", "r14", "r15"),
        ("rax", "rcx", "rdx", "rdi", "rsi", "r8", "r9", "r10", "r11"), ("mxcsr", "fctrl"),
        "fs_base"),
    "i386": Machine(
        "i386", 4, "esp", (), ("ebp", "ebx", "esi", "edi"),
        ("eax", "ecx", "edx"), ("fctrl",), "gs_base"),
    "aarch64": Machine(
        "aarch64", 8, "sp", ("x0", "x1"),
        (*(f"x{n}" for n in range(19, 31)), *(f"d{n}" for n in range(8, 16))),
        tuple(f"x{n}" for n in range(18)), ("fpcr",), "TPIDR_EL0"),
}


def machine() -> Machine:
    """The program's architecture."""
    name = gdb.selected_inferior().architecture().name().removesuffix(":intel")
    if name not in MACHINES:
        raise WeftError(f"Weft runs on x86-64 and aarch64, and this program is for {name}")
    return MACHINES[name]


def has_process() -> bool:
    """Whether there is memory to read: a live process or a core file."""
    return bool(gdb.selected_inferior().threads())


def quietly(command: str) -> str:
    """Run a gdb command, and return what it would have printed."""
    return gdb.execute(command, to_string=True) or ""


@contextmanager
def setting(name: str, value: str) -> Iterator[None]:
    """Change one of gdb's settings for a while."""
    before = gdb.parameter(name)
    if isinstance(before, bool):
        before = "on" if before else "off"
    quietly(f"set {name} {value}")
    try:
        yield
    finally:
        quietly(f"set {name} {'unlimited' if before is None else before}")


def evaluate(expression: str) -> gdb.Value:
    """A C++ expression's value, even when gdb has stopped in assembly or C."""
    with setting("language", "c++"):
        return gdb.parse_and_eval(expression)


def address_of(symbol: str) -> int | None:
    """Where a function or a global is. This needs no debug information."""
    try:
        return int(evaluate(f"(unsigned long)&'{symbol}'"))
    except gdb.error:
        return None


def unsigned(value: gdb.Value) -> int:
    """A register or a pointer as a number that is never negative."""
    return int(value) % (1 << 8 * int(value.type.sizeof))


def register(name: str) -> int:
    """The bits in one of the processor's registers."""
    value = gdb.newest_frame().read_register(name)
    return unsigned(value["u"] if value.type.code == gdb.TYPE_CODE_UNION else value)


def read(address: int, size: int) -> bytes:
    """Bytes of the program's memory."""
    return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""


def read_word(address: int, size: int) -> int:
    """An unsigned number in the program's memory."""
    return int.from_bytes(read(address, size), "little")


def frames(frame: gdb.Frame | None) -> Iterator[gdb.Frame]:
    """`frame` and its callers, as far as gdb can follow them."""
    while frame is not None:
        yield frame
        try:
            frame = frame.older()
        except gdb.error:
            return


def symbol_at(address: int) -> str:
    """'main+24', or nothing if no function or global is there."""
    with setting("print asm-demangle", "on"):
        found = re.search(r"<(.+?)(\+\d+)?>$", quietly(f"output/a {address:#x}"))
    return brief(found[1]) + (found[2] or "") if found else ""


def disassemble(address: int, count: int) -> list[tuple[int, str]]:
    """Up to `count` instructions with their addresses, written as the files in asm/ write them."""
    architecture = gdb.selected_inferior().architecture()
    if machine().name == "aarch64":
        found = architecture.disassemble(address, count=count)
    else:
        with setting("disassembly-flavor", "att"):
            found = architecture.disassemble(address, count=count)
    return [(int(each["addr"]), " ".join(str(each["asm"]).split("//")[0].split()))
            for each in found]
