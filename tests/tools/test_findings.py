"""Findings that depend on exact times, or on how a program died, from traces written by hand."""

import json
import struct

import pytest
from trace_writer import (BY_TIMER, CONDITION, EXIT, JOIN, MS, MUTEX, OWNER, POLL_BEGIN, POLL_END,
                          READ, SLEEP, TIMER, WATCH, Writer)

import weft
from weft.analysis.findings import find
from weft.trace.format import Kind, Reason

FOREVER = 2**64 - 1


@pytest.fixture
def report(weft_command, tmp_path):
    def run(trace, *options, **fields):
        path = trace.save(tmp_path / "t", **fields)
        weft_command("report", path, *options)
        out = weft_command("report", path, "--format", "json", *options).out
        return json.loads(out)["processes"][0]
    return run


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]


def sample(trace, thread, used, blocked=0, preempted=0, last=False):
    return trace.add(Kind.USAGE, thread, last, used, blocked + (preempted << 32))


def sleep(trace, length, to):
    return trace.add(TIMER, a=trace.now + length).park(SLEEP, 0, to)


@pytest.mark.parametrize("used, stops, verdict", [
    (300 * MS, {}, "hog"),
    (100 * MS, {"preempted": 9}, "hog"),
    (1 * MS, {"blocked": 1}, "blocking-call"),
    (1 * MS, {"preempted": 1}, "stall"),
])
def test_processor_time_says_whose_fault_a_long_run_is(report, used, stops, verdict):
    trace = sample(Writer(step=0), 1, 7 * MS).create(2).wait(300 * MS).park(JOIN, 2, to=2)
    found = report(sample(sample(trace, 1, 7 * MS + used, **stops), 2, 7 * MS + used, **stops,
                          last=True))
    assert kinds(found) == [verdict]
    assert (found["running_ns"], found["processor_ns"]) == (300 * MS, used)
    assert [thread["processor_ns"] for thread in found["threads"]] == [used, 0]


def test_what_short_runs_lose_to_linux_is_not_taken_from_a_long_one(report):
    trace = sample(Writer(step=0), 1, 0).create(2).wait(10 * MS).switch(2)
    sample(trace, 1, 10 * MS).wait(9 * MS - 1000).switch(2).wait(1000)
    found = report(sample(trace, 2, 11 * MS, preempted=1, last=True))
    assert [thread["processor_ns"] for thread in found["threads"]] == [10 * MS, 1 * MS]


def test_many_short_blocking_calls_add_up(report):
    trace = sample(Writer(step=0), 1, 0).create(2, "drip").switch(2)
    for call in range(1, 31):
        sample(trace.wait(10 * MS).switch(1), 2, call * 1000, blocked=call).switch(2)
    finding, = report(sample(trace, 2, 30_000, blocked=30, last=True))["findings"]
    assert finding["summary"] == "drip #2 blocked the process 30 times, for 300 ms of 300 ms"


@pytest.mark.parametrize("slept, expected", [(21 * MS, []), (2020 * MS, ["stall"])])
def test_a_timer_that_fires_late_while_nobody_runs(report, slept, expected):
    trace = sleep(Writer(step=0), 20 * MS, to=0).add(POLL_BEGIN, a=20 * MS).wait(slept)
    found = report(trace.add(POLL_END).wake(1, BY_TIMER).switch(1))
    assert kinds(found) == expected
    assert [(wait["kind"], wait["duration_ns"], wait["event"]) for wait in found["longest_waits"]
            ] == [("late timer", slept - 20 * MS, 7)]


def test_a_crowd_of_short_turns_is_an_overload(report):
    trace = Writer(step=0)
    for thread in range(2, 40):
        trace.create(thread, "job")
    for thread in range(2, 40):
        trace.park(CONDITION, 0xC0, to=thread).wait(10 * MS)
    found = report(trace.switch(39))
    assert kinds(found) == ["overload"] and "370 ms" in found["findings"][0]["summary"]
    assert [(role["role"], role["threads"], role["running_ns"]) for role in found["roles"]][0] == (
        "job", 38, 380 * MS)
    assert [wait["thread"] for wait in found["longest_waits"] if wait["kind"] == "run queue"] == [
        39, 38, 37]


@pytest.mark.parametrize("reason, timeout, expected", [
    (Reason.WRITE, FOREVER, ["blocked-write"]), (Reason.WRITE, 5 * MS, []), (READ, FOREVER, [])])
def test_a_program_killed_in_its_sleep_may_have_waited_long(report, reason, timeout, expected):
    trace = Writer().add(WATCH, a=5, b=4).park(reason, 5, to=0).add(POLL_BEGIN, detail=1, a=timeout)
    found = report(trace)
    assert kinds(found) == expected and found["ending"]["how"] == "killed"
    assert [row["threads"] for row in found["ending"]["waiting"]] == [[1]]


def test_a_program_that_dies_in_a_run_names_the_thread_unless_it_was_busy(report):
    def dies(turns, exits=False):
        trace = sample(Writer(), 1, 0).create(2, "spinner").switch(2)
        for _ in range(turns):
            trace.wait(MS // 2).switch(1).switch(2)
        return report(sample(trace, 2, turns * MS // 2, last=True) if exits else trace)

    assert kinds(dies(0)) == ["cut-short"] and "spinner #2" in dies(0)["ending"]["sentence"]
    assert kinds(dies(100)) == kinds(dies(0, exits=True)) == []


@pytest.mark.parametrize("turn, expected", [(200, ["spinning"]), (20_000, [])])
def test_a_thread_that_only_yields_spins_unless_it_works_in_between(report, turn, expected):
    trace = Writer(step=turn)
    for _ in range(20_001):
        trace.switch(1)
    assert kinds(report(trace)) == expected


def test_a_signal_that_came_before_the_wait_is_named(report):
    trace = Writer().create(2, "cook").switch(2).add(Kind.OBJECT, detail=CONDITION, a=0xC0)
    trace.add(EXIT).switch(1).add(Kind.PARK, detail=CONDITION, a=0xC0)
    finding, = report(trace)["findings"]
    assert "signalled, before anyone waited, by cook #2 (ended)" in finding["evidence"][0]


@pytest.mark.parametrize("maker_listens", [False, True])
def test_a_listener_may_make_another_signaller(report, maker_listens):
    trace = Writer().create(2, "worker", flags=1).create(3, "maker").park(JOIN, 2, to=2)
    trace.park(CONDITION, 0xC0, to=3).create(4, "client")
    trace.park(READ, 5, to=4) if maker_listens else trace.add(EXIT).switch(4)
    trace.wake(2).add(EXIT).switch(2).park(CONDITION, 0xC0, to=0)
    if maker_listens:
        trace.add(POLL_BEGIN, detail=1, a=FOREVER)
    assert kinds(report(trace)) == ([] if maker_listens else ["deadlock"])


def test_threads_may_take_turns_to_accept(report):
    def serve(description):
        trace = Writer().create(2).add(Kind.ACQUIRE, detail=MUTEX, a=0xA0).add(Kind.LABEL, a=5)
        a, b = struct.unpack("<QQ", description.ljust(16, b"\0"))
        trace.add(Kind.TEXT, a=a, b=b, size=len(description)).park(READ, 5, to=2)
        trace.add(OWNER, a=0xA0, b=1).park(MUTEX, 0xA0, to=0)
        found = report(trace.add(POLL_BEGIN, detail=1, a=FOREVER))
        return kinds(found), {wait["kind"] for wait in found["longest_waits"]} & {"accept", "read"}

    assert serve(b"listener :80") == ([], {"accept"})
    assert serve(b"pipe") == (["long-hold"], {"read"})


@pytest.mark.parametrize("second_site, expected", [(0x10, []), (0x20, ["long-hold"])])
def test_in_format_1_like_threads_behind_a_reader_take_turns_to_accept(report, second_site,
                                                                       expected):
    trace = Writer().add(Kind.CREATE, 2, a=1, b=0x10).add(Kind.CREATE, 3, a=1, b=second_site)
    trace.park(SLEEP, 0, to=2).park(READ, 5, to=3).add(OWNER, a=0xA0, b=2).park(MUTEX, 0xA0, to=0)
    assert kinds(report(trace.add(POLL_BEGIN, detail=1, a=FOREVER))) == expected


@pytest.mark.parametrize("used", [1 * MS, 100 * MS])
def test_a_busy_machine_is_no_stall_beside_an_inversion(report, used):
    trace = sample(Writer(step=0), 1, 0).text(Kind.POLICY, "priority").create(2).create(3)
    trace.add(Kind.PRIORITY, 2, a=2).add(Kind.PRIORITY, 3, a=1)
    trace.add(Kind.ACQUIRE, detail=MUTEX, a=0xA0).switch(2).add(OWNER, a=0xA0, b=1)
    trace.park(MUTEX, 0xA0, to=3).add(Kind.WORK, a=400 * MS).wait(400 * MS).add(EXIT).switch(1)
    sample(trace, 3, used, preempted=50).add(Kind.RELEASE, detail=MUTEX, a=0xA0).wake(2)
    trace.add(Kind.ACQUIRE, 2, detail=MUTEX, a=0xA0).switch(2)
    finding, = report(sample(trace, 2, used, preempted=50, last=True))["findings"]
    assert finding["kind"] == "priority-inversion"
    assert f"for {400 - used // MS} ms of the wait, Linux ran" in finding["evidence"][-1]


@pytest.mark.parametrize("succeeds", [False, True])
def test_a_loop_of_failing_tries(report, succeeds):
    trace = Writer(step=0).create(2).add(Kind.ACQUIRE, detail=MUTEX, a=0xA0).park(JOIN, 2, to=2)
    for _ in range(200):
        sleep(trace.add(OWNER, a=0xA0, b=1), 10 * MS, to=0).wait(10 * MS).wake(2, BY_TIMER)
        trace.switch(2)
    if succeeds:
        trace.add(Kind.RELEASE, 1, detail=MUTEX, a=0xA0).add(Kind.ACQUIRE, detail=MUTEX, a=0xA0)
    assert [finding["evidence"][0].partition(", from")[0] for finding in report(trace)["findings"]
            ] == ["thread #2 failed 200 times in 1.99 s to take mutex 1, held by main #1"
                  ] * (not succeeds)


def test_a_livelock_names_those_who_go_round(report):
    trace = Writer().create(2).create(3).park(JOIN, 2, to=2).add(Kind.ACQUIRE, detail=MUTEX, a=0xA0)
    found = report(trace.switch(3).add(Kind.LIVELOCK).add(Kind.CRASH, a=6), virtual=True)
    assert kinds(found) == ["livelock"] and found["findings"][0]["threads"] == [2, 3]
    assert "thread #2 goes round, and holds mutex 1" in found["findings"][0]["evidence"]


def test_main_may_join_a_pool_that_it_started_while_a_listener_waits(report):
    trace = Writer().create(2, flags=1).create(3).create(4).switch(2).park(CONDITION, 0xC0, to=3)
    trace.park(CONDITION, 0xC0, to=4).park(READ, 5, to=1).wake(2).park(JOIN, 2, to=2)
    trace.park(CONDITION, 0xC0, to=0).add(POLL_BEGIN, detail=1, a=FOREVER)
    assert kinds(report(trace)) == []


def test_one_deadlock_does_not_hide_another(report):
    trace = Writer().create(2).create(3).create(4).switch(2).park(CONDITION, 0xC0, to=3)
    trace.wake(2).park(CONDITION, 0xD0, to=2).wake(3).park(CONDITION, 0xC0, to=3)
    trace.park(CONDITION, 0xD0, to=4).add(OWNER, a=0xA0, b=1).park(MUTEX, 0xA0, to=1)
    found = report(trace.park(JOIN, 4, to=0))["findings"]
    assert [sorted(finding["threads"]) for finding in found] == [[1, 4], [2, 3]]


def test_a_wrapped_trace_knows_the_holder_from_its_census(report):
    trace = Writer().create(2).switch(2).add(OWNER, a=0xA0, b=9).park(MUTEX, 0xA0, to=1)
    for _ in range(40):
        trace.add(Kind.ACQUIRE, detail=MUTEX, a=0xB0).add(Kind.RELEASE, detail=MUTEX, a=0xB0)
    trace.add(Kind.CENSUS, a=2).add(Kind.PRESENT).add(Kind.PRESENT, 2, 2 + 8 * MUTEX, 0xA0)
    found = report(trace.add(OWNER, 2, a=0xA0, b=9).switch(1), capacity=20)
    assert kinds(found) == ["abandoned-lock"]
    (row,) = found["ending"]["waiting"]
    assert row["at_least"] and row["note"] == "held by thread #9 (ended)"


def test_a_window_is_judged_where_it_ends(tmp_path):
    trace = Writer().create(2).switch(2).add(OWNER, a=0xA0, b=1).park(MUTEX, 0xA0, to=1)
    before = len(trace.records) - 1
    run = weft.load(trace.park(JOIN, 2, to=0).save(tmp_path / "t"))
    assert [finding.kind for finding in find(run.select()[0])] == ["deadlock"]
    assert not find(run.select(stop=before)[0])
