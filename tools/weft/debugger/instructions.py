"""What the instructions that switches are made of do to memory and to the stack pointer.

They are given as gdb disassembles them: AT&T syntax for x86.
"""

import re
from typing import NamedTuple

RETURN_ADDRESS = "return address"
FLOAT_MODE = "float mode"
SP = ("rsp", "esp", "sp")

_NUMBER = r"-?(?:0x[0-9a-f]+|\d+)"
_X86_MEMORY = rf"(?P<offset>{_NUMBER})?\(%(?P<base>\w+)\)"
_ARM_ACCESS = re.compile(rf"(?P<verb>ld|st)(?:p|u?r) (?P<registers>.+), \[(?P<base>\w+)"
                         rf"(?:, #(?P<offset>{_NUMBER}))?\](?:(?P<pre>!)|, #(?P<post>{_NUMBER}))?")
_PUSHA = ("eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi")


class Access(NamedTuple):
    """A store or a load at `base` + `offset`, with the base as it was before the instruction."""

    stores: bool
    register: str  # Or FLOAT_MODE, or RETURN_ADDRESS.
    base: str
    offset: int


def _number(text: str | None) -> int:
    number = int(text or "0", 0)
    return number - (1 << 64) if number >> 63 == 1 else number


def accesses(text: str, word: int) -> list[Access]:
    """What the instruction stores and loads."""
    sp = "rsp" if word == 8 else "esp"
    if found := _ARM_ACCESS.fullmatch(text):
        return [Access(found["verb"] == "st", register, found["base"],
                       _number(found["offset"]) + index * word)
                for index, register in enumerate(found["registers"].split(", "))]
    if text == "pusha":
        return [Access(True, name, sp, -word * (index + 1)) for index, name in enumerate(_PUSHA)]
    if text == "popa":
        return [Access(False, name, sp, word * index)
                for index, name in enumerate(reversed(_PUSHA)) if name != sp]
    if found := re.fullmatch(r"(push|pop) %?(\S+)", text):
        return [Access(found[1] == "push", found[2], sp, -word if found[1] == "push" else 0)]
    for pattern, stores, register in ((rf"mov %(?P<register>\w+),{_X86_MEMORY}", True, ""),
                                      (rf"mov {_X86_MEMORY},%(?P<register>\w+)", False, ""),
                                      (rf"(?:stmxcsr|fnstcw) {_X86_MEMORY}", True, FLOAT_MODE),
                                      (rf"(?:ldmxcsr|fldcw) {_X86_MEMORY}", False, FLOAT_MODE),
                                      (rf"jmp \*{_X86_MEMORY}", False, RETURN_ADDRESS)):
        if found := re.fullmatch(pattern, text):
            return [Access(stores, register or found["register"], found["base"],
                           _number(found["offset"]))]
    return []


def sp_change(text: str, word: int) -> int | None:
    """How far a push, a pop or a sum moves the stack pointer. None if it is given a new value."""
    if found := re.fullmatch(rf"(sub|add) (?:\$({_NUMBER}),%[re]sp|sp, sp, #({_NUMBER}))", text):
        return _number(found[2] or found[3]) * (-1 if found[1] == "sub" else 1)
    if found := re.fullmatch(rf"lea ({_NUMBER})\(%[re]sp\),%[re]sp", text):
        return _number(found[1])
    if (found := _ARM_ACCESS.fullmatch(text)) and found["base"] == "sp":
        return _number(found["offset"] if found["pre"] else found["post"])
    if found := re.match(r"(push|pop)(a?)", text):
        return word * (len(_PUSHA) if found[2] else 1) * (-1 if found[1] == "push" else 1)
    return None if re.search(r",%[re]sp$|^mov sp,", text) else 0


def leaves(text: str) -> bool:
    """Whether it is a return, or a jump or a call to an address in a register or in memory."""
    return bool(re.match(r"ret|(?:jmp|call) \*|bl?r ", text))
