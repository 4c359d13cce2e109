"""Single-step one switch of a real program under gdb, and show what each instruction did."""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from weft.debugger.launch import gdb_command
from weft.debugger.xray import output, text
from weft.debugger.xray.recording import LANDMARKS, Recording, step_number
from weft.errors import WeftError

_RUN_ON_SECONDS = 3


def positive(argument: str) -> int:
    """A whole number from 1 up."""
    if not 0 < int(argument) < 10**18:
        raise ValueError(argument)
    return int(argument)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="weft xray", description=__doc__,
                                     usage="%(prog)s [OPTIONS] -- PROGRAM [ARGUMENT...]")
    parser.add_argument("--switch", type=positive, default=1, metavar="N",
                        help="which switch, as the trace numbers them; the default is 1")
    parser.add_argument("-o", "--output", type=Path, action="append", default=[], metavar="FILE",
                        help="a .html page, a .svg figure, .txt or .json; may be repeated. "
                             "With none, the text is printed")
    parser.add_argument("--step", action="append", default=[], metavar="STEP",
                        help=f"for a figure or text: a step's number, {', '.join(LANDMARKS)} or "
                             "all; may be repeated. The default for a figure is moved")
    parser.add_argument("--timeout", type=positive, default=60, metavar="SECONDS",
                        help="how long the program may take to reach the switch")
    parser.add_argument("--ex", action="append", default=[], metavar="COMMAND",
                        help="a gdb command to run first, such as `target remote SOCKET`")
    parser.add_argument("program", nargs="+", metavar="PROGRAM")
    return parser


def _wait(debugger: "subprocess.Popen[bytes]", seconds: int, until: Path) -> None:
    deadline = time.monotonic() + seconds
    while debugger.poll() is None and not until.exists() and time.monotonic() < deadline:
        time.sleep(0.02)


def _end(debugger: "subprocess.Popen[bytes]", folder: Path) -> None:
    # gdb gives the program a process group of its own, which any workers that it forks are in.
    if (folder / "pid").exists():
        with suppress(ProcessLookupError, ValueError):
            os.killpg(int((folder / "pid").read_text()), signal.SIGKILL)
    debugger.kill()
    debugger.wait()


def record(options: argparse.Namespace, folder: Path) -> Recording:
    """Run the program under gdb."""
    program = shutil.which(options.program[0]) or options.program[0]
    with open(program, "rb") as file:
        if file.read(4) != b"\x7fELF":
            raise WeftError(f"{program} is not a compiled program")
    script = ("python from weft.debugger.xray import recorder; recorder.record_for_command("
              f"{options.switch}, recorder.Path({str(folder)!a}))")
    command = [*gdb_command(), "-nx", "-batch", "-iex", "set debuginfod enabled off",
               *(word for each in (*options.ex, script) for word in ("-ex", each)),
               "--args", program, *options.program[1:]]
    with open(folder / "log", "wb") as log:
        typed = sys.stdin is None or sys.stdin.isatty()
        debugger = subprocess.Popen(command, stdin=subprocess.DEVNULL if typed else None,
                                    stdout=log, stderr=log)
    try:
        _wait(debugger, options.timeout, folder / "recorded")
        if (folder / "recorded").exists():
            _wait(debugger, _RUN_ON_SECONDS, folder / "final")
        timed_out = debugger.poll() is None
        # Read first: the end of the program would look like something that it did.
        left = {name: (folder / name).read_text("utf-8")
                for name in ("final", "recorded", "error") if (folder / name).exists()}
    finally:
        _end(debugger, folder)
    if "recorded" in left:
        recording: Recording = json.loads(left.get("final", left["recorded"]))
        if "final" not in left and timed_out:
            recording["afterwards"] = (f"The program then ran for {_RUN_ON_SECONDS} s without "
                                       "another switch, and was ended.")
        return recording
    if "error" in left:
        raise WeftError(left["error"])
    if timed_out:
        raise WeftError(f"the program did not reach switch {options.switch} in {options.timeout} s")
    last_words = (folder / "log").read_text(errors="replace").strip().rpartition("\n")[2]
    raise WeftError(f"gdb failed: {last_words}")


def main(arguments: list[str]) -> int:
    """`weft xray`."""
    options = _parser().parse_args(arguments)
    for path in options.output:
        output.check_name(path)
    with tempfile.TemporaryDirectory(prefix="weft-xray-") as folder:
        recording = record(options, Path(folder))
    names = [str(number) for number in range(len(recording["steps"]))] \
        if "all" in options.step else options.step
    steps = [(name, step_number(recording, name)) for name in names]
    for path in options.output:
        output.write(recording, path, steps)
    if not options.output:
        print(text.render(recording, [number for _, number in steps]))
    return 0
