"""Stopping at a switch: on the first instruction of weft_switch, before anything is saved."""

from dataclasses import dataclass

import gdb

from weft.debugger import forks, kernel, locate, machine
from weft.debugger.by_hand import ByHand, global_number
from weft.debugger.program import has_kernel, open_program, require_file, require_weft
from weft.debugger.shared_stacks import mover_slot
from weft.debugger.threads import Program, Thread, switch_name
from weft.errors import WeftError

_MOST_IDLE_COUNTS = 2000


@dataclass
class Side:
    """One argument of weft_switch."""

    slot: int
    label: str
    thread: Thread | None


def _entry() -> str:
    return f"*{switch_name()}"  # Without the star, gdb would skip what it takes for a prologue.


def _argument(index: int) -> int:
    processor = machine.machine()
    if processor.arguments:
        return machine.register(processor.arguments[index])
    return machine.read_word(machine.register("sp") + (index + 1) * processor.word, processor.word)


def sides(program: Program) -> tuple[Side, Side]:
    """Who is switching to whom. The program must be on the switch's first instruction."""
    def side(slot: int) -> Side:
        if thread := program.owner_of(slot):
            return Side(slot, thread.label, thread)
        if isinstance(program, kernel.Kernel) and slot == mover_slot(program.scheduler):
            return Side(slot, "the mover", None)
        return Side(slot, machine.symbol_at(slot) or f"the context at {slot:#x}", None)
    if isinstance(program, ByHand) and program.layout.in_buffer:  # Saving names no successor.
        successor = program.current()
        return side(_argument(0)), side(successor.slot if successor else _argument(0))
    return side(_argument(0)), side(_argument(1))


class _Counter(gdb.Breakpoint):  # type: ignore[misc]
    """Counts calls in a program that does not count them. Each costs a stop, so it counts only
    once asked to, and gives up if nobody seems to be waiting for it."""

    def __init__(self) -> None:
        super().__init__(_entry(), internal=True)
        self.calls = self.wanted_at = 0

    def stop(self) -> bool:
        self.calls += 1
        if self.calls > self.wanted_at + _MOST_IDLE_COUNTS:
            self.enabled = False
        return False


class _State:
    def __init__(self) -> None:
        self.counter: _Counter | None = None
        self.breakpoints: dict[gdb.Breakpoint, str] = {}
        self.in_library = False
        self.signal = ""  # The one that last stopped the program.
        self.waiting: list[str] = []  # Conditions, for libweft.so to be loaded.


_state = _State()


def number() -> int:
    """The number of the switch that is under way, or of the last one."""
    if _state.counter:
        _state.counter.wanted_at = _state.counter.calls
        return _state.counter.calls
    scheduler = locate.find_scheduler()
    return global_number("switches") or 0 if scheduler is None else int(scheduler["switches"])


def starting() -> int:
    """As `number`, but 0 if this call is the mover's, which is the second half of a switch."""
    scheduler = None if _state.counter else locate.find_scheduler()
    if scheduler is None:
        return number()
    mover = mover_slot(scheduler)
    return 0 if mover and _argument(0) == mover else int(scheduler["switches"])


def at_entry() -> bool:
    """Whether the program is stopped on the switch's first instruction."""
    return machine.has_process() and gdb.newest_frame().pc() == machine.address_of(switch_name())


def title() -> str:
    """'Switch 3: thread 1 "main" -> thread 2'."""
    program = open_program()
    source, target = sides(program)
    route = f"{source.label} -> {target.label}"
    if isinstance(program, kernel.Kernel) and target.thread is None:
        route += f" -> {program.label(int(program.scheduler['current']['id']))}"
    child = f" of child {forks.spell(forks.current())}" * bool(forks.current())
    return f"Switch {number()}{child}: {route}" if number() else f"Switch{child}: {route}"


def require_live() -> None:
    """Raises WeftError unless there is a program that can run."""
    require_file()
    connection = gdb.selected_inferior().connection
    if connection and connection.type == "core":
        raise WeftError("a core file cannot run; this needs a live process")


def _library_may_bring_weft() -> bool:
    """Until the dynamic linker has run, nothing shows whether the program uses libweft.so."""
    if any("libc.so" in (objfile.filename or "") for objfile in gdb.objfiles()):
        return False
    address = machine.address_of(switch_name())
    return address is None or "@plt" in machine.symbol_at(address)


def _count_if_needed() -> bool:
    """True if counting starts only now, in the middle of a run."""
    if has_kernel() or global_number("switches") is not None:
        return False
    if _state.counter and _state.counter.enabled:
        return False
    if _state.counter:
        _state.counter.delete()
    _state.counter = _Counter()
    return machine.has_process()


def _set(condition: str) -> None:
    stop = gdb.Breakpoint(_entry())
    stop.condition = _state.breakpoints[stop] = condition
    _state.in_library = any("libweft.so" in (each.filename or "") for each in gdb.objfiles())


def break_at(wanted: int, child: forks.Lineage) -> str:
    """Set a breakpoint on one switch. Returns anything that the user should know."""
    require_live()
    condition = f"$weft_switch() == {wanted}"
    condition += f' && $weft_child("{forks.spell(child)}")' * bool(child)
    can_reach = forks.follow(child)
    if _library_may_bring_weft():
        _state.waiting.append(condition)
        return f"The breakpoint on switch {wanted} will be set if the program loads libweft.so."
    require_weft()
    late = _count_if_needed()
    passed = number() if machine.has_process() and child == forks.current() else 0
    _set(condition)
    if not can_reach:
        return "This run may be past the fork that leads there; `run` again."
    if late:
        return "This program does not count its switches, so the next is number 1."
    if wanted <= passed:
        return f"This run is at switch {passed} already; `run` again to reach switch {wanted}."
    return ""


def _reach_weft() -> None:
    """If the switch is in a library, run the program until that is loaded."""
    if not _library_may_bring_weft():
        return
    if machine.address_of("main") is None:
        require_weft()  # Says why not.
    start = gdb.Breakpoint("main", internal=True)
    start.silent = True
    try:
        resume()
    finally:
        start.delete()


def resume() -> None:
    """Let the program run until it stops."""
    gdb.execute("continue" if machine.has_process() else "run")


def last_signal() -> str:
    """The signal that the program is stopped by, if any."""
    return _state.signal


def step_instruction() -> str:
    """`stepi`, in silence. Returns `last_signal`."""
    with machine.setting("suppress-cli-notifications", "on"):
        machine.quietly("stepi")
    return last_signal()


def run_to(wanted: int | None, halves: bool = False) -> bool:
    """Run to that switch, or to the next. False if the program stopped or ended first."""
    require_live()
    _reach_weft()
    require_weft()
    _count_if_needed()
    stop = gdb.Breakpoint(_entry(), internal=True)
    try:
        stop.silent = True
        if not halves:
            stop.condition = f"$weft_switch() {'!= 0' if wanted is None else f'== {wanted}'}"
        resume()
        return bool(stop.hit_count) if halves else at_entry() and (
            starting() != 0 if wanted is None else starting() == wanted)
    finally:
        stop.delete()


def on_stop(event: gdb.StopEvent) -> None:
    """Say which switch a `weft break-switch` has stopped at."""
    _state.signal = getattr(event, "stop_signal", "")
    if any(each in _state.breakpoints for each in getattr(event, "breakpoints", ())):
        print(title())


def on_exit(event: gdb.ExitedEvent) -> None:
    """Get ready for the next run."""
    if forks.has_left(event.inferior):
        return
    if _state.in_library:  # gdb disables a breakpoint on an address that it cannot find.
        for stop in [stop for stop in _state.breakpoints if stop.is_valid() and stop.enabled]:
            _state.waiting.append(_state.breakpoints.pop(stop))
            stop.delete()
    if _state.counter:
        _state.counter.calls = _state.counter.wanted_at = 0
        _state.counter.enabled = True


def on_new_objfile(event: gdb.NewObjFileEvent) -> None:
    """Set the breakpoints that were waiting for libweft.so."""
    if _state.waiting and "libweft.so" in (event.new_objfile.filename or ""):
        while _state.waiting:
            _set(_state.waiting.pop(0))
