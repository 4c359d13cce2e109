"""Decides what kind of program gdb has, and says what is missing if it is no kind we can read."""

import gdb

from weft.debugger import kernel, locate, machine, records
from weft.debugger.by_hand import ByHand, Contexts, global_contexts
from weft.debugger.threads import SWITCH, Program, switch_name
from weft.debugger.traced import Traced, is_traced
from weft.errors import WeftError

_NO_DEBUG_INFORMATION = "this program has no debug information for Weft; build both with -g"


def has_kernel() -> bool:
    """Whether the scheduler is linked in."""
    return machine.address_of("weft::start_scheduler()") is not None


def require_file() -> None:
    """Raises WeftError unless gdb has a program."""
    if not gdb.current_progspace().filename:
        raise WeftError("no program is loaded; start with `weft gdb PROGRAM`")


def require_weft() -> None:
    """Raises WeftError unless the program has Weft and its debug information."""
    if machine.address_of(switch_name()) is None:
        if machine.address_of("main") is None:
            raise WeftError("this program has no debug information, and no symbols that would show "
                            "whether it uses Weft; build it with -g and do not strip it")
        raise WeftError(f"this program does not use Weft: it has no {SWITCH}")
    if not (records.is_described() if has_kernel() else gdb.lookup_global_symbol("main")):
        raise WeftError(_NO_DEBUG_INFORMATION)


def open_program() -> Program:
    """The threads of the stopped program, or of the core file."""
    require_file()
    if not machine.has_process():
        raise WeftError("the program is not running; `run` it to a breakpoint, or load a core file")
    require_weft()
    if is_traced():
        return Traced()
    if not has_kernel():
        program = ByHand()
        return Contexts() if not program.threads and global_contexts() else program
    scheduler = locate.find_scheduler()
    if scheduler is None:
        others = len(gdb.selected_inferior().threads()) > 1
        raise WeftError("this OS thread has no Weft threads: its scheduler starts with its first "
                        "call to Weft" + ("; `thread N` selects another" if others else ""))
    return kernel.Kernel(scheduler)


def open_threads() -> Program:
    """As open_program, for commands that are no use without a list of threads."""
    program = open_program()
    if not program.threads:
        raise WeftError("this program keeps no list of threads: it has neither Weft's scheduler "
                        "nor a global array `saved_sp`")
    return program
