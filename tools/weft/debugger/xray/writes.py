"""Which registers an instruction writes, even with the value that they had."""

import re

from weft.debugger.instructions import accesses, sp_change

_FLOAT_MODES = {"ldmxcsr": "mxcsr", "fldcw": "fctrl", "msr": "fpcr"}
_ONLY_READS = re.compile(r"cm[pn]|test|tst|push|j|call|ret|st|fnst|nop|b\.|bl?r? |[ct]bn?z")


def _whole(register: str, word: int) -> str:
    """'rax' for 'eax', and 'x9' for 'w9'."""
    if word == 4:
        return register
    return re.sub(r"^e", "r", re.sub(r"^w", "x", re.sub(r"^(r\d+)[dwb]$", r"\1", register)))


def written(text: str, word: int, sp: str) -> set[str]:
    """`sp` is the stack pointer's name. The program counter is left out."""
    verb, _, operands = text.partition(" ")
    if verb in _FLOAT_MODES:
        return {_FLOAT_MODES[verb]}
    names = {access.register for access in accesses(text, word) if not access.stores}
    if not _ONLY_READS.match(text):  # x86 puts the destination last, and aarch64 first.
        names.update(re.findall(r"%(\w+)$" if "%" in text else r"^(\w+),", operands))
    if sp_change(text, word) != 0 or (sp != "sp" and re.match("call|ret", verb)):
        names.add(sp)
    if verb in ("bl", "blr"):
        names.add("x30")
    return {_whole(name, word) for name in names}
