"""WEFT_WRAPPERS, on a C program that reaches st.h only through functions of its own."""

import re

from driver import gdb

import weft
from weft.cli import main
from weft.trace.format import Kind


def sites(trace, kind=Kind.PARK):
    process, = weft.load(trace).processes
    return {(process.label(process.records["thread"][at]), process.site(at))
            for at in process.where(kind)}


def test_st_handles_are_named_after_their_variables_or_by_hand(run, line):
    said = run("wrapped").stderr
    assert '"waiter" waits for condition by hand' in said
    assert '"my_trampoline" waits for mutex table_lock, held by thread 1' in said
    process, = weft.load(run.trace).processes
    assert {process.awaited(int(process.records["detail"][at]), at)
            for at in process.where(Kind.PARK)} == {
        "", "condition by hand", "mutex table_lock", f"condition 2 at {line('in the wrapper')}"}


def test_without_it_no_callers_are_recorded(run, line):
    run("wrapped")
    assert {("main #1", line("wrapper")), ("my_trampoline #3", line("wrapper"))} < sites(run.trace)
    assert not sites(run.trace, Kind.CALLER)


def test_the_report_suggests_it_when_the_lines_look_like_a_wrappers(run, capsys):
    def hint(*command):
        run(*command)
        main(["report", str(run.trace)])
        return capsys.readouterr().err

    assert "WEFT_WRAPPERS=FILE" in hint("wrapped", 1, 1, "with one start function")
    assert "WEFT_WRAPPERS=FILE" in hint("wrapped_apart")
    assert not hint("wrapped")


def test_sites_and_names_are_those_of_the_callers(run, line):
    said = run("wrapped", WEFT_WRAPPERS="elsewhere.c, my_*").stderr
    assert f'3 "{line("start")}" waits for mutex table_lock' in said
    assert f'1 "main" waits for condition at {line("main waits")}' in said
    player = f"{line('start')} #3"
    assert {("main #1", line("main sleeps")), (player, line("player sleeps")),
            (player, line("player locks"))} < sites(run.trace)


def test_the_tools_can_be_told_afresh(run, line, monkeypatch):
    run("wrapped", WEFT_WRAPPERS="my_*")
    # With all of the file for a wrapper there is nothing to go to.
    for patterns, comment in (("*earnest", "outer wrapper"), ("", "wrapper"),
                              ("names/wrapped.c", "wrapper")):
        monkeypatch.setenv("WEFT_WRAPPERS", patterns)
        assert ("main #1", line(comment)) in sites(run.trace)


def test_a_census_repeats_the_callers(run, line):
    run("wrapped", 1, 2000, WEFT_WRAPPERS="my_*", WEFT_TRACE_SIZE="64K", WEFT_CLOCK="virtual")
    assert line("player locks") not in {site for _, site in sites(run.trace)}
    assert line("player locks") in {site for _, site in sites(run.trace, Kind.PRESENT)}


def test_too_long_a_list_is_refused(run):
    assert "WEFT_WRAPPERS is longer than" in run("wrapped", WEFT_WRAPPERS="x" * 2000).stderr
    assert not sites(run.trace, Kind.CALLER)


def test_gdb_groups_filters_and_sees_past_wrappers(run, line):
    session = gdb(["--args", run.path("wrapped"), "100"], [
        "run", "weft threads", "set weft-wrappers my_*", "weft threads table", "weft threads all",
        "weft threads ^wait", "weft threads nobody", "weft threads ("])
    crowd = r"3\.\.102 +my_trampoline \(100 threads\) +parked +mutex table_lock, held by .* +"
    assert re.search(crowd + "my_lock at", session["weft threads"])
    assert len(session["weft threads"].splitlines()) == 6
    assert re.search(crowd + f"player at {line('player locks')}", session["weft threads table"])
    assert session["weft threads all"].count("my_trampoline") == 100
    assert [row.split()[:2] for row in session["weft threads ^wait"].splitlines()[1:]] == [
        ["2", "waiter"]]
    assert "matches 'nobody'" in session["weft threads nobody"]
    assert "not a regular expression" in session["weft threads ("]
