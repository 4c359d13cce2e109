"""Loading the extension, its help, and programs that it cannot read."""

import re
import subprocess

import pytest

from driver import ENVIRONMENT, ROOT, WEFT, debug, gdb, program

pytestmark = pytest.mark.native
READERS = ["weft threads", "weft bt 1", "weft queues", "weft stack", "weft locals 1",
           "weft print 1 x"]
RUNNERS = ["weft break-switch 1", "weft next-switch"]


def test_a_plain_gdb_can_source_it_and_every_command_has_help():
    names = ["break", "break-switch", "bt", "gcore", "locals", "next-switch", "print", "queues",
             "stack", "threads", "xray"]
    source = f"source {ROOT}/tools/weft/debugger/load.py"
    modules = "python import sys; print({'numpy', 'matplotlib'} & set(sys.modules))"
    session = gdb([], [source, source, modules, "help weft", *(f"help weft {n}" for n in names),
                       "weft nonsense", "weft queues extra", *READERS, *RUNNERS], start=["gdb"])
    assert session.all(source) == ["", ""] and session[modules] == "set()"
    assert re.findall(r"^weft (\S+) -- ", session["help weft"], re.MULTILINE) == names
    assert all(f"\nUsage: weft {name}" in session[f"help weft {name}"] for name in names)
    assert "no command 'nonsense'" in session["weft nonsense"]
    assert session["weft queues extra"] == "Usage: weft queues"
    assert all("no program is loaded" in session[each] for each in READERS + RUNNERS)


def test_no_weft():
    session = debug("no_weft", ["weft threads", "break main", "run", *READERS, *RUNNERS])
    assert "is not running" in session["weft threads"]
    assert all("does not use Weft" in session.all(each)[-1] for each in READERS + RUNNERS)


@pytest.mark.parametrize("name, how", [("zoo_O2", "--strip-debug"), ("step01", "--strip-debug"),
                                       ("zoo_O2", "--strip-all")])
def test_no_debug_information(name, how, tmp_path):
    subprocess.run(["strip", how, "-o", tmp_path / "bare", program(name)], check=True)
    session = gdb([tmp_path / "bare"], ["set breakpoint pending on", "break _exit", "run",
                                        *READERS, *RUNNERS])
    assert all("no debug information" in session[each] for each in READERS + RUNNERS)


def test_before_the_scheduler_starts_and_on_a_core_from_plain_gcore(tmp_path):
    core = tmp_path / "core"
    session = debug("zoo_O2", ["starti", "weft threads", "break main", "break all_in_place",
                               "continue", "weft threads", "continue", f"gcore {core}", "kill",
                               f"core-file {core}", "weft print 2 secret", *RUNNERS])
    assert all("has no Weft threads" in each for each in session.all("weft threads"))
    # Whether gcore loses the stacks depends on how this Linux makes guards.
    assert re.fullmatch(r"111|weft: .*`weft gcore`.*", session["weft print 2 secret"])
    assert all("a core file cannot run" in session[each] for each in RUNNERS)


def test_no_gdb():
    done = subprocess.run([*WEFT, "gdb"], env={**ENVIRONMENT, "WEFT_GDB": "no-such-gdb"},
                          capture_output=True, text=True)
    assert done.returncode == 1 and "no-such-gdb is not installed" in done.stderr
