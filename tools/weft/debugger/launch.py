"""`weft gdb`: starts gdb with the extension loaded."""

import os
import shutil
from pathlib import Path

from weft.errors import WeftError

EXTENSION = Path(__file__).resolve().with_name("load.py")
HELP = f"""usage: weft gdb [gdb's own arguments]

Starts gdb with the `weft` commands loaded; `help weft` at its prompt lists them.

  weft gdb PROGRAM
  weft gdb PROGRAM CORE
  weft gdb -p PID
  weft gdb --args PROGRAM ARGUMENT...

WEFT_GDB names another gdb, such as gdb-multiarch. In a plain gdb or an IDE, use:

  source {EXTENSION}"""


def gdb_command() -> list[str]:
    """The command line that starts gdb with the extension."""
    name = os.environ.get("WEFT_GDB", "gdb")
    program = shutil.which(name)
    if not program:
        raise WeftError(f"{name} is not installed; on Debian, install the package gdb")
    return [program, "-q", "-ix", str(EXTENSION)]


def main(arguments: list[str]) -> int:
    """`weft gdb`."""
    if arguments in (["-h"], ["--help"]):
        print(HELP)
        return 0
    command = gdb_command() + arguments
    os.execv(command[0], command)
