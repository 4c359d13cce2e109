"""The figures of `weft report`, against sums done by hand."""

import json

import numpy as np
import pytest
from trace_writer import (BY_TIMER, CONDITION, EXIT, JOIN, MS, MUTEX, OWNER, READ, SLEEP, TIMER,
                          Writer)

import weft
from weft.analysis.findings import find
from weft.analysis.stats import percentiles, percentiles_by_thread


def test_times_add_up(weft_command, tmp_path):
    trace = Writer(step=0).create(2, "w").wait(3).park(CONDITION, 0x10, to=2).wait(10).wake(1)
    path = trace.wait(7).add(EXIT).switch(1).wait(1).switch(1).save(tmp_path / "t")

    def threads(*window):
        report = json.loads(weft_command("report", path, "--format", "json", *window).out)
        return [(t["running_ns"], t["runnable_ns"], t["waiting_by_reason_ns"],
                 t["latency_ns"].get("max")) for t in report["processes"][0]["threads"]]

    assert threads() == [(4, 7, {"condition": 10}, 7), (17, 3, {}, None)]
    assert threads("--from", "5ns", "--to", "9ns") == [
        (0, 0, {"condition": 4}, None), (4, 0, {}, None)]


def test_percentiles_are_nearest_rank():
    chance = np.random.default_rng(2)
    threads, values = np.sort(chance.choice([1, 5, 70_000], 999)), chance.integers(0, 10**9, 999)
    counts, table = percentiles_by_thread(np.array([1, 2, 5, 70_000]), threads, values)
    assert counts[1] == 0
    for row, thread in ((0, 1), (2, 5), (3, 70_000)):
        own = values[threads == thread]
        expected = np.percentile(own, [50, 90, 99, 100], method="inverted_cdf").tolist()
        assert table[row].tolist() == list(percentiles(own).values()) == expected


def findings(trace, tmp_path):
    return find(weft.load(trace.save(tmp_path / "t")).select()[0])


def test_a_long_run_is_a_hog_only_if_it_holds_someone_up(tmp_path):
    def sleeper(deadline):
        trace = Writer().create(2).switch(2)
        trace.add(TIMER, a=trace.now + deadline).park(SLEEP, 0, to=1)
        return trace.wait(200 * MS).park(SLEEP, 0, to=0).wake(2, BY_TIMER)

    assert not findings(Writer().wait(200 * MS).create(2).park(JOIN, 2, to=2), tmp_path)
    assert not findings(sleeper(199 * MS), tmp_path)
    assert "deadline of thread #2 went unnoticed for 190 ms" in str(
        findings(sleeper(10 * MS), tmp_path))
    reader = Writer().create(2).switch(2).park(READ, 4, to=1).wait(200 * MS).park(SLEEP, 0, to=0)
    assert "fd 4 of thread #2 was not polled" in str(findings(reader.epoll(0, {4: 2}), tmp_path))


@pytest.mark.parametrize("timed", [False, True])
def test_a_deadlock_follows_hand_overs_and_needs_untimed_waits(tmp_path, timed):
    trace = Writer().create(2).create(3).switch(2)
    trace.add(OWNER, a=0xA0, b=1).park(MUTEX, 0xA0, to=3)
    trace.add(OWNER, a=0xA0, b=1).park(MUTEX, 0xA0, to=1)
    trace.wake(2).park(SLEEP, 0, to=2)  # Thread 3 last saw thread 1 there, but 2 holds it now.
    if timed:
        trace.add(TIMER, a=trace.now + MS)
    found = findings(trace.park(JOIN, 3, to=0), tmp_path)
    assert [(f.kind, sorted(f.threads)) for f in found] == ([] if timed else [("deadlock", [2, 3])])


def test_a_young_zombie_in_a_cut_trace_is_not_blamed(tmp_path):
    trace = Writer().create(2, flags=1).switch(2).add(EXIT, detail=1).switch(1).switch(1)
    assert [finding.kind for finding in findings(trace, tmp_path)] == ["never-joined"]
    path = tmp_path / "t"
    path.write_bytes(path.read_bytes()[:-1])
    assert not find(weft.load(path).select()[0])


def test_a_signaller_that_now_waits_too_is_still_named(weft_command, tmp_path):
    trace = Writer().create(2, "w").park(CONDITION, 0x10, to=2).wake(1).park(CONDITION, 0x10, to=1)
    text = weft_command("report", trace.park(CONDITION, 0x10, to=0).save(tmp_path / "t")).out
    assert "last signalled by w #2, which waits too" in text and "never woken" not in text
