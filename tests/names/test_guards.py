"""Waits and holds that go through the standard library show the user's lines, optimised or not."""

import pytest

import weft
from weft.analysis.ending import ending
from weft.cli import main
from weft.trace.format import Kind

pytestmark = pytest.mark.parametrize("program", ["guards_O0", "guards_O2"])


@pytest.mark.parametrize("naps", [0, 5000], ids=["whole", "wrapped"])
def test_each_wait_is_at_the_users_line(run, line, program, naps):
    run(program, naps, WEFT_TRACE_SIZE="64K", WEFT_CLOCK="virtual")
    whole, = weft.load(run.trace).select()
    assert bool(whole.process.first) == bool(naps)
    waiters = ["audit", "unique", "shared", "guard"] + ["both"] * (program == "guards_O0")
    assert {row.site for row in ending(whole).waiting} == {
        line("joins"), *(line(f"{who} waits") for who in waiters)}


def test_each_hold_has_the_line_that_took_it(run, line, program):
    run(program)
    process, = weft.load(run.trace).processes
    holds = process.holds.at(len(process) - 1)
    taken = {process.objects.name(lock)[0]: process.taken_at(start)
             for lock, start in zip(holds.lock.tolist(), holds.start.tolist())}
    expected = {name: line(f"takes {name}")
                for name in ("guarded", "direct", "handed", "table", "unique")}
    # Unoptimised, std::unique_lock is two calls deep. No line is better than the library's.
    assert taken == expected | ({"unique": ""} if program == "guards_O0" else {})


def test_the_report_gives_the_function_and_the_holders_line(run, line, program, capsys):
    run(program)
    main(["report", str(run.trace)])
    text, notes = capsys.readouterr()
    assert f"{line('starts the audit')} #4 waits at {line('audit waits')} in audit_books" in text
    assert f"at {line('takes guarded')}, main #1 took mutex guarded," in text and not notes


def test_no_other_call_is_unwound(run, line, program):
    run(program)
    process, = weft.load(run.trace).processes
    before = process.where(Kind.CALLER) - 1
    local = process.where(Kind.PARK)[0]
    assert process.site(local) == line("joins a local") and local not in before
    assert Kind.CREATE not in process.kind[before]
    # Optimised, a container's join has its one caller, which takes no walk.
    assert process.records["b"][before + 1].any() == (program == "guards_O0")
