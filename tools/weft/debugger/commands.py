"""The `weft` commands at gdb's prompt. Each function's docstring is its `help`."""

import inspect
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import gdb
import gdb.printing
import gdb.unwinder

from weft.debugger import (backtrace, core, forks, kernel, locate, overlay, records, schedule,
                           slots, switches, tables, view)
from weft.debugger.printers import Printers
from weft.debugger.program import has_kernel, open_program, open_threads
from weft.debugger.threads import Program, Thread
from weft.debugger.xray import recorder
from weft.errors import WeftError
from weft.symbols import Wrappers

_WHO = r"""(?P<who>"[^"]+"|[^\s"]+)"""
_IN_FRAME = r"""(?P<who>"[^"]+"|[^\s"]+?)(?::(?P<frame>\d+))?"""
_NUMBER = r"(?P<number>0*[1-9]\d{0,17})"
_FORK = r"[1-9]\d{0,8}"


def _thread(program: Program, who: str) -> Thread:
    return program.find(who.strip('"'))


def threads(each: str | None, pattern: str) -> str:
    """List the threads: state, what each waits for, where it is in your code, and stack use.
    Usage: weft threads [all] [PATTERN]
    A star marks the thread whose stack the processor is on. In a long list, threads that are alike
    share a row, unless you say `all`. PATTERN is a regular expression, looked for in the name,
    state, wait and place. `set weft-wrappers` makes the place that of a wrapper's caller."""
    try:
        wanted = re.compile(pattern)
    except re.error as error:
        raise WeftError(f"'{pattern}' is not a regular expression: {error}") from None
    wrappers = Wrappers(str(gdb.parameter("weft-wrappers")))
    return tables.threads(open_threads(), wrappers, bool(each), wanted)


def bt(who: str | None, full: str | None) -> None:
    """Show the calls that a thread is in, whether it is running, parked or evicted.
    Usage: weft bt [ID|all] [full]
    ID is a thread's number or name; the default is the running thread. `full` adds the locals."""
    program = open_threads()
    if who == "full" and not full:
        who, full = None, who
    if who == "all":
        chosen = program.threads
    elif thread := _thread(program, who) if who else program.on_processor:
        chosen = [thread]
    else:
        raise WeftError("the processor is on no thread's stack; give an ID, or use plain `bt`")
    for thread in chosen:
        print(("" if thread is chosen[0] else "\n") + backtrace.heading(program, thread))
        try:
            print(backtrace.backtrace(program, thread, bool(full)))
        except gdb.MemoryError as error:
            print(f"Its saved frame is damaged: {error}")


def locals_(who: str, frame: str | None) -> str:
    """Show the arguments and locals of a thread.
    Usage: weft locals ID[:FRAME]
    FRAME is a number from `weft bt`; the default is the innermost frame that you wrote."""
    program = open_threads()
    return backtrace.local_variables(program, _thread(program, who), int(frame) if frame else None)


def print_(who: str, frame: str | None, expression: str) -> str:
    """Print an expression as a thread sees it.
    Usage: weft print ID[:FRAME] [/FORMAT] EXPRESSION
    With no FRAME, it is the innermost of your frames whose locals it names. Writes to memory
    and calls are refused."""
    program = open_threads()
    return backtrace.evaluate(program, _thread(program, who), int(frame) if frame else None,
                              expression)


def queues() -> str:
    """Show the run queue in order, sleepers by deadline, who waits for what, and zombies.
    Usage: weft queues
    Times count from the idle thread's last look at the clock."""
    program = open_program()
    if not isinstance(program, kernel.Kernel):
        raise WeftError("this program has no scheduler, and so no queues")
    return tables.queues(program)


def stack(who: str | None) -> str:
    """Draw the frame that the switch saved on a thread's stack, slot by slot.
    Usage: weft stack [ID]
    With no ID: inside the switch, the frame being saved or restored; elsewhere, the next thread's.
    """
    program = open_threads()
    return slots.draw(program, _thread(program, who) if who else slots.default_thread(program))


def next_switch() -> None:
    """Run to the first instruction of the next switch, starting the program if need be.
    Usage: weft next-switch
    From there, `stepi` and `weft stack` show the switch at work."""
    if switches.run_to(None):
        print(switches.title())
        gdb.execute("frame")


def break_switch(number: str, child: str | None) -> str:
    """Set a breakpoint on the switch with this number in the trace and the timeline.
    Usage: weft break-switch N [child C]
    With WEFT_CLOCK=virtual a run repeats exactly, so this is the very event that you saw there.
    In a program with no scheduler, it is the Nth call of the switch. With `child 2` it is in the
    process that the second fork makes, and with `child 2.1` in that one's first."""
    return switches.break_at(int(number), forks.parse(child))


def break_(who: str, location: str, condition: str | None) -> None:
    """Set a breakpoint that only one thread stops at.
    Usage: weft break ID LOCATION [if CONDITION]
    ID is a thread's number or name. The thread need not exist yet."""
    who = who.strip('"')
    text = "".join(c if c.isalnum() and c.isascii() or c in " -_" else
                   "".join(f"\\{byte:03o}" for byte in c.encode()) for c in who)
    test = f"$weft_thread() == {int(who)}" if who.isdecimal() else f'$weft_is("{text}")'
    gdb.execute(f"break {location} if {test}" + (f" && ({condition})" if condition else ""))


def xray(path: str | None) -> str:
    """Single-step the switch that the program is stopped at, or the next, and show it.
    Usage: weft xray [FILE.html|FILE.txt|FILE.json]
    With no FILE, it is printed. The program is left just after the switch."""
    return recorder.record_here(path)


def gcore(path: str) -> str:
    """Save a core file that has every thread's stack in it.
    Usage: weft gcore FILE
    Since Linux 6.13, gdb's own gcore stops at the first guard and loses the stacks."""
    switches.require_live()
    core.save(open_program(), Path(path).expanduser())
    return f"Saved {path}."


def _complete_thread(word: str | None, extra: tuple[str, ...]) -> list[str]:
    try:
        found = open_threads().threads
    except (WeftError, gdb.error):
        found = []
    names = {str(each.id) for each in found} | {each.name for each in found
                                                if re.fullmatch(r"\w+", each.name)}
    return sorted(name for name in names | set(extra) if name.startswith(word or ""))


class _Command(gdb.Command):  # type: ignore[misc]
    """`pattern` matches the arguments, and its groups are the function's parameters. A command
    that takes a thread completes that first, and then whatever `rest` says."""

    def __init__(self, name: str, function: Callable[..., str | None], pattern: str = "",
                 rest: int | list[str] = gdb.COMPLETE_NONE) -> None:
        self.__doc__ = inspect.cleandoc(function.__doc__ or "")
        super().__init__(f"weft {name}", gdb.COMMAND_USER)
        self._function, self._pattern, self._rest = function, re.compile(pattern), rest

    def invoke(self, argument: str, from_tty: bool) -> None:
        found = self._pattern.fullmatch(argument.strip())
        if not found:
            raise gdb.GdbError((self.__doc__ or "").splitlines()[1])
        try:
            text = self._function(*found.groups())
        except (WeftError, gdb.error, OSError) as error:
            raise gdb.GdbError(f"weft: {error}") from None
        if text:
            print(text)

    def complete(self, text: str, word: str | None) -> list[str] | int:
        if "who" in self._pattern.groupindex and " " not in text.lstrip():
            return _complete_thread(word, ("all", "full") if self._function is bt else ())
        if isinstance(self._rest, list):
            return [each for each in self._rest if each.startswith(word or "")]
        return self._rest


class _Prefix(gdb.Command):  # type: ignore[misc]
    """Look at Weft's threads, and at the switch between them."""

    def __init__(self) -> None:
        super().__init__("weft", gdb.COMMAND_USER, gdb.COMPLETE_COMMAND, prefix=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f"weft: no command '{argument}'; `help weft` lists them")
        gdb.execute("help weft")


def _running() -> tuple[int, str]:
    """The running thread's id and name. Breakpoints ask at every hit, so this reads no lists."""
    scheduler = locate.find_scheduler()
    if scheduler is not None:
        return int(scheduler["current"]["id"]), records.name_of(scheduler["current"].dereference())
    if has_kernel():
        return 1, "main"  # Which is what it will be called once it starts a scheduler.
    thread = open_program().on_processor
    return thread.id if thread else -1, ""


def weft_thread() -> int:
    """The id of the running Weft thread.
    Usage: $weft_thread()"""
    return _running()[0]


def weft_is(name: gdb.Value) -> bool:
    """Whether the running Weft thread has this name.
    Usage: $weft_is("NAME")"""
    return _running()[1] == str(name.string("utf-8"))


def weft_switch() -> int:
    """On the first instruction of weft_switch, the switch's number; 0 for the mover's half of one.
    Usage: $weft_switch()"""
    return switches.starting()


def weft_child(child: gdb.Value) -> bool:
    """Whether gdb has followed forks to this process, as `weft break-switch` names it.
    Usage: $weft_child("2.1")"""
    return forks.spell(forks.current()) == str(child.string())


def weft_fork() -> bool:
    """The condition by which `weft break-switch` counts forks and follows the right ones."""
    return forks.on_fork()


class _WrappersSetting(gdb.Parameter):  # type: ignore[misc]
    """Files and functions, with wildcards, and with commas between them: net.c,my_*
The default is WEFT_WRAPPERS."""

    set_doc = "Set the code that `weft threads` sees past."
    show_doc = "Show the code that `weft threads` sees past."

    def __init__(self) -> None:
        super().__init__("weft-wrappers", gdb.COMMAND_STACK, gdb.PARAM_STRING_NOESCAPE)
        self.value = os.environ.get("WEFT_WRAPPERS", "")


class _Function(gdb.Function):  # type: ignore[misc]
    def __init__(self, function: Callable[..., int]) -> None:
        self.__doc__ = inspect.cleandoc(function.__doc__ or "")
        super().__init__(function.__name__)
        self._function = function

    def invoke(self, *arguments: gdb.Value) -> int:
        try:
            return self._function(*arguments)
        except (WeftError, gdb.error, TypeError) as error:
            raise gdb.GdbError(f"weft: {error}") from None


@cache
def install() -> None:
    """Add everything to gdb. Sourcing the file twice does no harm."""
    _Prefix()
    _WrappersSetting()
    _Command("threads", threads, r"(?:(all)(?:\s+|$))?(.*)", ["all"])
    _Command("bt", bt, rf"{_WHO}?(?:\s+(full))?", ["full"])
    _Command("locals", locals_, _IN_FRAME)
    _Command("print", print_, rf"{_IN_FRAME}\s+(.+)", gdb.COMPLETE_EXPRESSION)
    _Command("queues", queues)
    _Command("stack", stack, f"{_WHO}?")
    _Command("next-switch", next_switch)
    _Command("break-switch", break_switch,
             rf"{_NUMBER}(?:\s+child\s+({_FORK}(?:\.{_FORK})*))?", ["child"])
    _Command("break", break_, rf"{_WHO}\s+(.+?)(?:\s+if\s+(.+))?", gdb.COMPLETE_LOCATION)
    _Command("xray", xray, "(.+)?", gdb.COMPLETE_FILENAME)
    _Command("gcore", gcore, "(.+)", gdb.COMPLETE_FILENAME)
    _Function(weft_thread)
    _Function(weft_is)
    _Function(weft_switch)
    _Function(weft_child)
    _Function(weft_fork)
    gdb.printing.register_pretty_printer(None, Printers())
    gdb.unwinder.register_unwinder(None, view.GRAFT)
    gdb.events.stop.connect(switches.on_stop)
    gdb.events.stop.connect(schedule.on_stop)
    gdb.events.new_objfile.connect(schedule.on_new_objfile)
    gdb.events.new_thread.connect(forks.on_new_thread)
    gdb.events.exited.connect(switches.on_exit)
    gdb.events.new_objfile.connect(switches.on_new_objfile)
    gdb.events.new_objfile.connect(records.forget_types)
    gdb.events.clear_objfiles.connect(records.forget_types)
    overlay.load()
