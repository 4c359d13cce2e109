"""Stops at each preemption that WEFT_SCHEDULE asks for, in the code that is preempted."""

import gdb

from weft.debugger import machine
from weft.debugger.places import is_users
from weft.debugger.program import open_program

MARKER = "weft_scheduled_preemption"
_stops: list[gdb.Breakpoint] = []


def on_new_objfile(_event: object) -> None:
    """Set the breakpoint, if there is a schedule to follow."""
    if not _stops and machine.address_of(MARKER) is not None \
            and " = " in gdb.execute("show environment WEFT_SCHEDULE", to_string=True):
        _stops.append(gdb.Breakpoint(MARKER))
        _stops[0].silent = True


def on_stop(event: gdb.StopEvent) -> None:
    """Say who loses the processor to whom, and select the user's frame."""
    if not any(each in _stops for each in getattr(event, "breakpoints", ())):
        return
    program, frame = open_program(), gdb.newest_frame()
    running = program.on_processor
    rival = program.find(str(int(frame.read_var("next"))))
    print(f"The schedule preempts {running and running.label} here, "
          f"and runs {rival.label}.")
    while not is_users(frame) and (caller := frame.older()):
        frame = caller
    frame.select()
    gdb.execute("frame")
