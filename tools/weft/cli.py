"""The `weft` command: finds the subcommand, and turns its failures into one line."""

import importlib
import io
import os
import sys

from weft import __version__
from weft.errors import WeftError
from weft.text import printable

# Name: (module, summary). A module is imported only when it is used. Its function `main`, or the
# one named after a colon, gets everything after the name, untouched, and returns the exit status.
COMMANDS = {
    "dump": ("weft.commands.dump", "print a trace's events as text, CSV or JSON Lines"),
    "plot": ("weft.commands.plot", "draw a trace as PNG, SVG or PDF"),
    "report": ("weft.commands.report", "say where the time went, and what looks wrong"),
    "view": ("weft.commands.view", "write a page that steps through a trace"),
    "export": ("weft.commands.export", "write a trace as JSON for Perfetto"),
    "compare": ("weft.commands.compare", "draw a program's jobs under several policies"),
    "quiz": ("weft.quiz.command", "print a scheduling quiz, or its answer"),
    "gdb": ("weft.debugger.launch", "start gdb with commands that show every thread"),
    "xray": ("weft.debugger.xray.command", "record one switch, an instruction at a time"),
    "cc": ("weft.explore.compiler:cc", "build a POSIX threads program in C to run on Weft"),
    "c++": ("weft.explore.compiler:cxx", "the same in C++"),
    "explore": ("weft.explore.command", "search for a schedule that makes a program fail"),
}


def usage() -> str:
    """The text of `weft --help`."""
    commands = "".join(f"  {name:<10}{summary}\n" for name, (_, summary) in COMMANDS.items())
    return (f"usage: weft COMMAND [ARGUMENTS]\n\n{commands}\n"
            "Record a trace with `WEFT_TRACE=FILE program`. `weft COMMAND --help` says more.")


def dispatch(arguments: list[str]) -> int:
    """Run the subcommand that `arguments` name."""
    if not arguments:
        print(usage(), file=sys.stderr)
        return 2
    name = arguments[0]
    if name in ("-h", "--help", "help"):
        print(usage())
        return 0
    if name == "--version":
        print(f"weft {__version__}")
        return 0
    if name not in COMMANDS:
        raise WeftError(f"no command '{name}'; there are {', '.join(COMMANDS)}")
    module, _, function = COMMANDS[name][0].partition(":")
    status: int = getattr(importlib.import_module(module), function or "main")(arguments[1:])
    return status


def main(arguments: list[str] | None = None) -> int:
    """The entry point. Returns the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that the locale lacks is no error.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        status = dispatch(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # `weft dump | head`. Python flushes once more as it exits, so give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except WeftError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ModuleNotFoundError as error:
        cause = f"{sys.executable} lacks {error.name}; on Debian, install python3-{error.name}"
    print(f"weft: {printable(cause)}", file=sys.stderr)
    return 2 if arguments[:1] == ["explore"] else 1  # There, 1 says that a schedule fails.
