"""Runs real gdb on the test programs, natively or through qemu's stub."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WEFT = [sys.executable, str(ROOT / "tools/bin/weft")]
BUILD = Path(os.environ["WEFT_BUILD_DIR"])
EMULATED = "WEFT_GDB_EMULATED" in os.environ
ARM = EMULATED or platform.machine() == "aarch64"
SYSROOT = "/usr/aarch64-linux-gnu"
ENVIRONMENT = {**os.environ, "WEFT_CLOCK": "virtual", "SHELL": "/bin/sh", "LC_ALL": "C.UTF-8",
               "WEFT_GDB": "gdb-multiarch" if EMULATED else "gdb", "DEBUGINFOD_URLS": ""}
if EMULATED:
    BUILD /= "tests/gdb/aarch64"

# Reading the C library's debug information, if it is installed, would take half of the time.
QUICKLY = "set debug-file-directory"
START = "continue" if EMULATED else "run"
SP, FRAME_POINTER, FRAME_BYTES = ("sp", "x29", 176) if ARM else ("rsp", "rbp", 64)


def program(name):
    [path] = [*BUILD.glob(f"tests/gdb/{name}"), *BUILD.glob(f"steps/*/{name}")]
    return str(path)


def zoo_line(marker):
    """The number of the line in zoo.cpp that ends in `// at: MARKER`."""
    lines = Path(__file__).with_name("zoo.cpp").read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// at: {marker}"))


@contextmanager
def connection(command, environment=ENVIRONMENT):
    """The gdb commands that reach the program. Natively there are none."""
    if not EMULATED:
        yield []
        return
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "stub")
        with subprocess.Popen(["qemu-aarch64", "-L", SYSROOT, "-g", socket, *command], cwd=folder,
                              env=environment, stdout=subprocess.DEVNULL) as qemu:
            try:
                while not socket.exists():
                    assert qemu.poll() is None
                    time.sleep(0.02)
                yield [f"set sysroot {SYSROOT}", f"set solib-search-path {BUILD}/src",
                       f"target remote {socket}"]
            finally:
                qemu.kill()


class Session:
    """What each command printed. `session[COMMAND]` is its first output, `all` gives each."""

    def __init__(self, commands, text):
        assert "Traceback" not in text and "Python Exception" not in text, text
        outputs = [each.strip("\n") for each in text.split("@@@\n")[1:]]
        assert len(outputs) == len(commands), text
        self.pairs, self.text = list(zip(commands, outputs)), text

    def all(self, command):
        return [output for each, output in self.pairs if each == command]

    def __getitem__(self, command):
        return self.all(command)[0]


def gdb(arguments, commands, before=(), start=(*WEFT, "gdb")):
    script = [*before, *(each for command in commands for each in ("echo @@@\\n", command))]
    done = subprocess.run([*start, "-nx", "-batch", "-iex", QUICKLY,
                           *(word for each in script for word in ("-ex", each)), *arguments],
                          env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", timeout=120)
    return Session(commands, done.stdout)


def debug(name, commands, *arguments):
    """Run gdb on a test program that has not started yet."""
    command = [program(name), *arguments]
    with connection(command) as connect:
        return gdb(["--args", *command], commands, connect)


def run_xray(command, *options, clock="virtual"):
    """`command` starts with a path, or with the name of a test program."""
    command = [command[0] if "/" in command[0] else program(command[0]), *command[1:]]
    environment = {**ENVIRONMENT, "WEFT_CLOCK": clock}
    with connection(command, environment) as connect:
        return subprocess.run([*WEFT, "xray", *map(str, options),
                               *(f"--ex={each}" for each in (QUICKLY, *connect)), "--", *command],
                              env=environment, stdin=subprocess.DEVNULL, capture_output=True,
                              encoding="utf-8", timeout=120)


def record(folder, name, *options, arguments=()):
    """The recording of a switch. Any other files that `options` ask for are written too."""
    done = run_xray([name, *arguments], "-o", folder / "switch.json", *options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads((folder / "switch.json").read_text("utf-8"))


def table(text):
    """The rows of `weft threads`, by id."""
    heading, *lines = text.splitlines()
    columns = [(found[0], found.start()) for found in re.finditer(r"\S+( \S+)*", heading)]
    ends = [start for _, start in columns[1:]] + [None]
    rows = [{"star": line.startswith("*"),
             **{name: line[start:end].strip() for (name, start), end in zip(columns, ends)}}
            for line in lines]
    return {int(row["id"]): row for row in rows}


def slots(text):
    """The rows of `weft stack` that hold something, by label: (address, value, note)."""
    return {found[3]: (int(found[1], 16), int(found[2], 16), found[4] or "") for found in
            re.finditer(r"(0x\w+) +\+\d+  \| (0x\w+) \|  (\S+(?: \S+)?)(?:  +(.*))?", text)}


def functions(backtrace):
    return re.findall(r"^#\d+ +(?:0x\w+ in )?(.+?) \(", backtrace, re.MULTILINE)
