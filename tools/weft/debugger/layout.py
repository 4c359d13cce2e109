"""The saved frame's layout, read from the switch's own instructions.

So it is right for every architecture's switch, and for a student's, even a wrong one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from weft.debugger.instructions import FLOAT_MODE, RETURN_ADDRESS, SP, accesses, sp_change

STACK_POINTER = "stack pointer"


@dataclass
class Layout:
    """What a switch saves. Offsets count up from the stack pointer that it saves, or from the
    start of the buffer if it fills one as setjmp does."""

    in_buffer: bool
    slots: dict[int, str] = field(default_factory=dict)  # A register, or a name from above.
    size: int = 0
    written_after: dict[int, int] = field(default_factory=dict)  # This many instructions.
    sp_before: list[int] = field(default_factory=list)  # Each instruction on the old stack.

    @property
    def size_on_stack(self) -> int:
        """From the saved stack pointer to the caller's own frame."""
        return 0 if self.in_buffer else self.size


# Instructions that put something else in a register on its way to being saved.
_CARRIERS = (
    (r"mrs (\w+), fpcr", FLOAT_MODE),
    (r"mov \(%[re]sp\),%(\w+)", RETURN_ADDRESS),
    (r"(?:lea \w+\(%[re]sp\)|mov %[re]sp),%(\w+)", STACK_POINTER),
    (r"mov (\w+), sp", STACK_POINTER),
)


def saved_frame(instructions: Iterable[str], word: int, has_link_register: bool,
                in_buffer: bool) -> Layout:
    """The layout that these instructions, the start of a switch, would produce."""
    bases = ("rdi", "x0") if in_buffer else SP
    holds = {"x30": RETURN_ADDRESS, "rsp": STACK_POINTER}
    pushed_by_call = 0 if has_link_register or in_buffer else word
    stores = {0: (RETURN_ADDRESS, 0)} if pushed_by_call else {}  # By position: what, and when.
    sp, saved_sp, history = 0, None, []  # Counted from the stack pointer on entry.
    for text in instructions:
        history.append(sp)
        change = sp_change(text, word)
        if change is None or re.match(r"ret|jmp|br |pop", text):
            break
        for access in accesses(text, word):
            what = holds.get(access.register, access.register)
            if access.stores and access.base in bases:
                position = (0 if in_buffer else sp) + access.offset
                stores.setdefault(position - position % word, (what, len(history)))
            elif access.stores and (what == STACK_POINTER or access.register in SP):
                saved_sp = sp
        sp += change
        holds.update({found[1]: what for pattern, what in _CARRIERS
                      if (found := re.fullmatch(pattern, text))})
    base = 0 if in_buffer else sp if saved_sp is None else saved_sp
    size = max(stores, default=0) + word if in_buffer else pushed_by_call - base
    return Layout(in_buffer, {at - base: what for at, (what, _) in stores.items()}, size,
                  {at - base: when for at, (_, when) in stores.items()},
                  [each - base for each in history])
