"""Stopping at switches and in one thread, and what gdb shows in the middle of a switch."""

import json
import re
import subprocess

import pytest

from driver import (ARM, EMULATED, ENVIRONMENT, START, SYSROOT, WEFT, debug, functions, program,
                    slots, table, zoo_line)


def switch(text):
    """The number, the old thread and the new one."""
    found = re.search(r"Switch (\d+): \w+ (\d+).* -> (?:thread|coroutine) (\d+)", text)
    assert found, text
    return tuple(map(int, found.groups()))


@pytest.mark.parametrize("name, stacks", [("zoo_O0", "private"), ("zoo_so", "shared")])
def test_switches_are_those_of_the_trace(name, stacks, tmp_path):
    emulator = ["qemu-aarch64", "-L", SYSROOT] if EMULATED else []
    subprocess.run([*emulator, program(name), stacks], check=True,
                   env={**ENVIRONMENT, "WEFT_TRACE": str(tmp_path / "trace")})
    dump = subprocess.check_output([*WEFT, "dump", "--format=jsonl", tmp_path / "trace"])
    events = [event for event in map(json.loads, dump.splitlines()) if event["kind"] == "switch"]
    traced = [(n, event["thread"], event["other"]) for n, event in enumerate(events, 1)]

    session = debug(name, ["weft break-switch 4", START, "weft print 2 secret",
                           *["weft next-switch"] * 3, "weft break-switch 12", "continue",
                           "weft print 3 secret", "weft break-switch 2", "weft break-switch 0"],
                    stacks)
    assert switch(session[START]) == traced[3]
    assert ("the mover" in session[START]) == (stacks == "shared")
    assert list(map(switch, session.all("weft next-switch"))) == traced[4:7]
    assert switch(session.all("continue")[-1]) == traced[11]
    assert (session["weft print 2 secret"], session["weft print 3 secret"]) == ("111", "222")
    assert "at switch 12 already" in session["weft break-switch 2"]
    assert session["weft break-switch 0"] == "Usage: weft break-switch N [child C]"


@pytest.mark.parametrize("name", ["zoo_O0", "zoo_O2"])
def test_every_instruction_of_a_switch(name):
    # Switch 3 takes main to a new thread, and switch 13 takes the idle thread back to main.
    walk = ["bt", "weft print 1 main_local", "weft stack", "stepi"] * (37 if ARM else 26)
    session = debug(name, ["weft break-switch 3", "weft break-switch 13", START, *walk,
                           "continue", *walk])
    traces = session.all("bt")
    assert not any("??" in each or "stopped" in each for each in traces)
    assert set(session.all("weft print 1 main_local")) == {"4242"}
    half = len(traces) // 2
    for start, old, new in ((0, "main", "weft_thread_start"), (half, "weft_thread_start", "main")):
        inside = [n for n in range(start, start + half) if functions(traces[n])[0] == "weft_switch"]
        outermost = [functions(traces[n])[-1].replace("stack_bottom", "thread_start")
                     for n in inside]
        frames = [session.all("weft stack")[n] for n in inside]
        saving = sum("being saved" in frame for frame in frames)
        assert 10 < saving < len(inside) - 10
        assert outermost == [old] * saving + [new] * (len(inside) - saving)
        filled = [len(slots(frame)) for frame in frames]
        assert filled[:saving] == sorted(filled[:saving]) and filled[0] == (0 if ARM else 1)
        assert filled[saving:] == sorted(filled[saving:], reverse=True)


@pytest.mark.parametrize("name", ["zoo_O0", "zoo_O2"])
def test_breakpoints_for_one_thread(name):
    line = f"zoo.cpp:{zoo_line('outer')}"
    session = debug(name, [
        f"weft break second {line}", f"weft break 2 {line} if mine != 1000",
        'weft break "late reader" weft::File::read', "weft break 5 wait_for_signal",
        START, "output mine", "continue", "output $weft_thread()", "continue", "weft threads",
        "weft bt 2", "continue"], "shared")
    assert (session["output mine"], session["output $weft_thread()"]) == ("2000", "5")
    assert table(session["weft threads"])[6]["star"]
    assert "inner" in functions(session["weft bt 2"])


def test_threads_while_the_mover_runs():
    session = debug("zoo_O0", ["weft break-switch 5", START, "tbreak copy_out", "continue",
                               "weft threads", "weft bt", "weft print 2 secret", "weft locals 3"],
                    "shared")
    assert not any(row["star"] for row in table(session["weft threads"]).values())
    assert "on no thread's stack" in session["weft bt"]
    assert session["weft print 2 secret"] == "111"
    assert "secret = " in session["weft locals 3"]  # It is about to be copied off its stack.


def test_a_prefix_of_the_kernel():
    session = debug("step06", [*["weft next-switch"] * 2, "weft threads", "weft queues",
                               "weft bt 1", "weft stack 1"])
    number, old, new = switch(session.all("weft next-switch")[1])
    rows = table(session["weft threads"])
    assert number == 2 and rows[old]["star"] and rows[new]["state"] == "running" and 0 not in rows
    assert "sleepers: none\ndescriptors: none" in session["weft queues"]
    assert functions(session["weft bt 1"])[-1] == "main"
    assert "return address" in slots(session["weft stack 1"])


def test_contexts_with_no_scheduler():
    session = debug("step05", ["weft next-switch", "weft stack diver_context", "weft next-switch",
                               "weft threads", "weft bt main_context"])
    assert "Switch 1: main_context -> diver_context" in session["weft next-switch"]
    assert slots(session["weft stack diver_context"])["return address"][2] == "weft_thread_start"
    assert {row["name"]: row["star"] for row in table(session["weft threads"]).values()} == {
        "main_context": False, "diver_context": True}
    assert functions(session["weft bt main_context"])[-1] == "main"


def test_a_c_program_with_the_shared_library_and_two_os_threads():
    again = [] if EMULATED else ["run"]
    session = debug("two_schedulers", ["weft break-switch 2", START, "weft print 2 mine",
                                       "thread 1", "weft threads", *again])
    assert [switch(each) for each in session.all(START)] == [(2, 2, 3)] * (1 + len(again))
    assert session["weft print 2 mine"] == "77"
    assert "this OS thread has no Weft threads" in session["weft threads"]


@pytest.mark.parametrize("name", ["step01", "step04", *([] if ARM else ["step01_i386"])])
def test_steps_built_by_hand(name):
    session = debug(name, ["weft next-switch", "weft stack 2", "weft break-switch 4", "continue",
                           "weft threads", "weft print 3 round", "weft stack 3", "weft bt 1",
                           "weft queues"])
    assert switch(session["weft next-switch"]) == (1, 1, 2)
    assert slots(session["weft stack 2"])["return address"][2] in ("ping", "play")
    assert switch(session["continue"]) == (4, 2, 3)
    assert {n: row["star"] for n, row in table(session["weft threads"]).items()} == {
        1: False, 2: True, 3: False}
    assert session["weft print 3 round"] == ("1" if name == "step01_i386" else "100")
    resumes_in = slots(session["weft stack 3"])["return address"][2]
    assert resumes_in.startswith(("switch_to+", "swap_buffers+"))
    assert functions(session["weft bt 1"])[-2:] == ["switch_to", "main"]
    assert "no scheduler" in session["weft queues"]


def test_a_broken_switch():
    session = debug("forgetful", ["weft next-switch", "weft stack 2", "weft next-switch",
                                  "weft threads", "weft bt all", "weft stack 1"])
    assert switch(session["weft next-switch"]) == (1, 1, 2)
    assert ("x19" if ARM else "rbx") not in slots(session["weft stack 2"])
    assert "Switch" not in session.all("weft next-switch")[1]
    assert "float mode" in slots(session["weft stack 1"])
