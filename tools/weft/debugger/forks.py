"""Follows the forks that lead to one process of a run.

A child is known as the trace knows it, by which fork made it: '2.1' is the first child of the
second child. Unlike a pid or the number of a trace's file, that is the same in every run.
"""

import gdb

from weft.debugger import machine

Lineage = tuple[int, ...]


class _State:
    def __init__(self) -> None:
        self.wanted: Lineage = ()
        self.current: Lineage = ()  # Of the process that gdb has.
        self.forks = 0  # That it has made.
        self.pid = self.inferior = 0
        self.is_entering = False  # The next new process is the child that gdb was told to follow.
        self.is_catching = False


_state = _State()


def parse(text: str | None) -> Lineage:
    """(2, 1) for '2.1'."""
    return tuple(map(int, text.split("."))) if text else ()


def spell(lineage: Lineage) -> str:
    """'2.1' for (2, 1)."""
    return ".".join(map(str, lineage))


def current() -> Lineage:
    """The process that gdb has; () for the one that it started."""
    return _state.current


def follow(wanted: Lineage) -> bool:
    """From now on, go to this process. False if the current run can no longer reach it."""
    _state.wanted = wanted
    counted = _state.is_catching or not machine.has_process()
    if wanted and not _state.is_catching:
        machine.quietly("catch fork")
        gdb.breakpoints()[-1].condition = "$weft_fork()"
        _state.is_catching = True
    here = _state.current
    return wanted == here or not machine.has_process() or (
        counted and wanted[:len(here)] == here and wanted[len(here)] > _state.forks)


def on_fork() -> bool:
    """Choose the side that gdb takes. Returns False, since there is no reason to stop."""
    _state.forks += 1
    child = (*_state.current, _state.forks)
    if _state.wanted[:len(child)] == child:
        _state.current, _state.forks, _state.is_entering = child, 0, True
        machine.quietly("set follow-fork-mode child")
    return False


def on_new_thread(event: gdb.NewThreadEvent) -> None:
    """A new process is the child that gdb was to follow, or else the start of another run."""
    pid = event.inferior_thread.ptid[0]
    if pid == _state.pid:
        return
    if _state.is_entering:  # Or gdb would go after a vfork, such as that of system().
        machine.quietly("set follow-fork-mode parent")
    else:
        _state.current, _state.forks = (), 0
    _state.pid, _state.is_entering = pid, False
    _state.inferior = event.inferior_thread.inferior.num


def has_left(inferior: gdb.Inferior) -> bool:
    """Whether it is a parent that gdb lets go of, to follow its child."""
    return _state.is_entering or bool(_state.current) and inferior.num != _state.inferior
