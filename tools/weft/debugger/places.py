"""Where in the user's own code a thread is."""

import os

import gdb

from weft.debugger import machine, view
from weft.debugger.threads import Program, Thread
from weft.errors import WeftError
from weft.sources import is_users_file
from weft.symbols import SYSTEM_LIBRARIES, Wrappers, brief

_NAMESPACES = ("weft::", "std::")
_LONGEST_CALL = 128  # In bytes, with the instructions that set up its arguments.


def _users_line(frame: gdb.Frame) -> gdb.Symtab_and_line | None:
    """Where the frame is, if it has source and that is neither Weft's nor the system's."""
    library = os.path.basename(gdb.solib_name(frame.pc()) or "")
    if library.startswith(SYSTEM_LIBRARIES) or (frame.name() or "").startswith(_NAMESPACES):
        return None
    place, callee = frame.find_sal(), frame.newer()
    if place.symtab is None or is_users_file(place.symtab.fullname()):
        return place if place.symtab else None
    if callee is None or callee.type() == gdb.INLINE_FRAME or frame.function() is None:
        return None
    # In optimised code, gdb may give a call the line of something inlined into its arguments.
    block = frame.block()
    while block.function is None:
        block = block.superblock
    start = max(block.start, frame.pc() - _LONGEST_CALL)
    earlier = map(gdb.find_pc_line, reversed(range(start, frame.pc())))
    return next((each for each in earlier
                 if each.symtab and is_users_file(each.symtab.fullname())), None)


def is_users(frame: gdb.Frame) -> bool:
    """Whether the user wrote this frame's function."""
    return _users_line(frame) is not None


def _function(frame: gdb.Frame) -> str:
    return brief(frame.name() or f"{frame.pc():#x}")


def describe(frame: gdb.Frame) -> str:
    """'serve at main.cpp:31'."""
    function, place = _function(frame), _users_line(frame) or frame.find_sal()
    if place.symtab is None:
        return function
    return f"{function} at {os.path.basename(place.symtab.filename)}:{place.line}"


class Places:
    """Finds the place of many threads quickly.

    Unwinding takes milliseconds, but most threads of a large program wait in the same few places.
    Two that have the same return addresses at the same depths got there by the same calls.
    """

    def __init__(self, program: Program, wrappers: Wrappers) -> None:
        self._program, self._wrappers = program, wrappers
        self._word = machine.machine().word
        self._known: dict[int, list[tuple[dict[int, bytes], str]]] = {}

    def of(self, thread: Thread) -> str:
        """The innermost line that the user wrote outside the wrappers, or else a function."""
        try:
            return self._find(thread)
        except (gdb.error, WeftError):
            return "(its saved frame is damaged)"

    def _find(self, thread: Thread) -> str:
        if thread is self._program.on_processor:
            return self._unwind(thread)[1]
        if why := self._program.why_no_frames(thread):
            return f"({why})"
        known = self._known.setdefault(self._program.resumes_at(thread), [])
        for trail, place in known:
            size = max(trail) + self._word
            if thread.high and thread.saved_sp + size > thread.high:
                continue
            data = thread.read_stack(thread.saved_sp, size)
            if all(data.startswith(word, offset) for offset, word in trail.items()):
                return place
        trail, place = self._unwind(thread)
        if trail and thread.high:
            known.append((trail, place))
        return place

    def _unwind(self, thread: Thread) -> tuple[dict[int, bytes], str]:
        """The place, and the return addresses that lead to it by depth, if all can be found."""
        trail: dict[int, bytes] = {}
        complete, low = thread is not self._program.on_processor, thread.saved_sp
        with view.looking_at(self._program, thread) as first:
            for frame in view.own_frames(first):
                sp = machine.unsigned(frame.read_register("sp")) if complete else low
                if sp > low:  # An inlined frame has its caller's stack pointer.
                    word = frame.pc().to_bytes(self._word, "little")
                    data = machine.read(low, sp - low)
                    found = {low - thread.saved_sp + offset: word
                             for offset in range(0, len(data), self._word)
                             if data.startswith(word, offset)}
                    trail.update(found)
                    complete, low = bool(found), sp
                if (place := _users_line(frame)) and not self._wrappers.include(
                        frame.name() or "", place.symtab.fullname()):
                    return trail if complete else {}, describe(frame)
            outside = (frame for frame in view.own_frames(first)
                       if not (frame.name() or "").startswith(("weft_", *_NAMESPACES)))
            named = next(outside, None) if thread.id else None
            return trail if complete else {}, _function(named) if named else "(in Weft)"
