"""The tools on programs that really ran on the kernel."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import time

import numpy as np
import pytest

import weft
from weft.analysis.findings import HOG, find
from weft.analysis.holds import build_holds
from weft.trace.format import Kind, Reason, one_of


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def findings(programs, weft_command):
    def report(*program, options=(), **how):
        trace, _ = programs.trace(*program, **how)
        found = json.loads(weft_command("report", trace, "--format", "json", *options).out)
        found = found["processes"][0]["findings"]
        text = weft_command("report", trace, *options).out
        assert all(line in text for finding in found for line in finding["evidence"])
        return [(finding["kind"], "\n".join([finding["summary"], *finding["evidence"],
                                             finding["advice"]]))
                for finding in found]
    return report


def test_a_healthy_program_has_no_findings(findings):
    assert findings("faults", "healthy", clock="virtual") == []
    assert findings("faults", "barrier", clock="virtual") == []
    # On a loaded machine the OS itself can stall a thread for longer than the usual limit.
    assert findings("faults", "healthy", options=("--hog", "5s")) == []


@pytest.mark.parametrize("fault, verdict", [("computes", "hog"), ("blocks", "blocking-call")])
def test_a_hog_is_told_from_a_blocking_call(findings, programs, fault, verdict):
    (kind, text), = (found for found in findings("faults", fault)
                     if found[1].startswith("culprit #3"))
    assert kind == verdict and "of processor time" in text
    assert "the deadline of ticker #2 went unnoticed" in text and '"about to stall"' in text
    assert f"next waited at {programs.line('faults', 'after the stall')}" in text


@pytest.mark.parametrize("build", ["faults", "faults_O0"])
def test_a_deadlock_is_found_with_its_cycle(findings, programs, build):
    (kind, text), = findings(build, "deadlock", clock="virtual", fails=True)
    line = programs.line("faults", "second lock")
    assert kind == "deadlock" and "main #1" not in text
    assert re.search(r"at faults.cpp:\d+, left #2 took mutex 1, at event", text)
    assert re.search(rf"left #2 waits at {line} for mutex 2 at \S+, held by right #3", text)
    assert re.search(rf"right #3 waits at {line} for mutex 1 at \S+, held by left #2", text)


@pytest.mark.parametrize("fault", ["contention", "contention-beside-a-semaphore"])
def test_a_contended_mutex_is_found(findings, programs, fault):
    (kind, text), = findings("faults", fault, clock="virtual")
    assert kind == "contended-mutex" and "3 threads waited 105 ms in all" in text
    assert f"11 of the waits were at {programs.line('faults', 'contended lock')}" in text


def test_a_thread_never_joined_is_found(findings, programs):
    (kind, text), = findings("faults", "never-joined", clock="virtual")
    assert kind == "never-joined"
    assert f"orphan #2, created by main #1 at {programs.line('faults', 'orphan')}" in text


def test_spare_threads_are_listed_and_raise_no_alarm(programs, weft_command):
    trace, _ = programs.trace("faults", "spare-threads", clock="virtual")
    text = weft_command("report", trace).out
    assert "No findings" in text
    assert re.search(r"worker #\d and 3 more +condition.* " + programs.line("faults", "spare"),
                     text)


@pytest.mark.parametrize("fault, who", [("unused-pool", "waiter"), ("joined-pool", "worker"),
                                        ("consumer-ends", "producer")])
def test_threads_that_may_be_spare_are_only_pointed_out(programs, weft_command, fault, who):
    text = weft_command("report", programs.trace("faults", fault, clock="virtual")[0]).out
    assert re.search(rf"No findings.\n.*ever woken.*\n.*{who} #\d and 2 more, for 3 s in", text)


def test_a_pool_and_its_dispatcher_are_no_deadlock_while_a_client_may_come(findings):
    assert findings("faults", "resting-pool", clock="virtual") == []


@pytest.mark.parametrize("fault, who", [("never-signalled", "waiter"),
                                        ("awaits-shutdown", "closer")])
def test_a_lone_wait_for_a_shutdown_raises_no_alarm(programs, weft_command, fault, who):
    text = weft_command("report", programs.trace("faults", fault, clock="virtual")[0]).out
    assert re.search(rf"No findings.\n.*ever woken.*\n.*{who} #\d, for 3 s in", text)
    assert "stuck" not in text


def test_a_connect_is_called_one(programs, weft_command):
    trace, _ = programs.trace("faults", "blocked-connect", clock="virtual")
    text = weft_command("report", trace).out
    assert re.search(r"connect +3 s +\d+ +main #1 +connect fd \d+ \(peer 127", text)
    assert "write fd" not in text
    assert weft_command("dump", trace).out.count("main #1 waits to connect fd") == 2

    wrapped = weft_command("report", programs.trace("faults", "blocked-connect", clock="virtual",
                                                    size="64K")[0])
    assert "wrapped" in wrapped.err and re.search(r"main #1 +connect fd.*\(lost\)", wrapped.out)


@pytest.mark.parametrize("fault, verdict, line, phrases", [
    ("lost-wakeup", "deadlock", "too late", ["waiter #3 waits", "cook #2"]),
    ("hidden-lost-wakeup", "never-woken", "just as late", ["before anyone waited, by cook #2"]),
    ("condition-cycle", "deadlock", "", ["last signalled by ping #3", "last signalled by pong #4"]),
    ("never-told-to-stop", "never-woken", "spare", ["last signalled by producer #7 (ended)"]),
    ("mixed-deadlock", "deadlock", "wants the table", ["held by reader #2", "held by writer #3"]),
    ("full-queue", "deadlock", "waits for room", ["its mutex is shared with consumer #3"]),
    ("abandoned", "abandoned-lock", "behind the holder", ["holder #2 ended while it held mutex"]),
    ("two-end-with-units", "abandoned-lock", "", ["2 threads ended while", "query #3 ended at"]),
    ("crowd", "overload", "keeps time", ["when main #1 woke it", "ticker #2"]),
    ("long-hold", "long-hold", "nap under the lock", ["holder #2 held it for 2 s", "victim #3"]),
    ("blocked-write", "blocked-write", "nobody reads", ["waited to write for the last 3 s"]),
    ("blocked-connect", "blocked-write", "never accepted", ["waited to connect for the last 3 s"]),
    ("signal-for-broadcast", "deadlock", "", ["wake 2 threads", "worker #4 waits", "Broadcast"]),
    ("crossed-pipes", "deadlock", "listens first", ["talker #3 waits", "talker #4 waits"]),
    ("both-ends-read", "deadlock", "awaits an answer", ["main #1 waits", "server #2 waits"]),
    ("barrier-too-big", "never-woken", "meets", ["3 threads from barrier", "has never opened"]),
    ("barrier-left", "never-woken", "meets", ["not yet reached by walker #3 (ended)", "A barrier"]),
    ("polite-deadlock", "retrying", "tries again", ["diner #2 failed 30", "held by diner #2"]),
    ("leaked-units", "deadlock", "borrows", ["has leaked", "and never gave it back"]),
    ("reads-twice", "deadlock", "reads again", ["writer #2 waits", "asks to read again"]),
    ("yield-to-each-other", "spinning", "", ["2 threads did nothing but yield", "after you #2"]),
    ("aborts", "crash", "aborts", ["culprit #2 aborts the program at"]),
    ("segfaults", "crash", "segfaults", ["culprit #2 segfaults at"]),
])
def test_a_stuck_thread_is_found(findings, programs, fault, verdict, line, phrases):
    fails = verdict == "crash" or fault in ("lost-wakeup", "mixed-deadlock", "reads-twice",
                                            "signal-for-broadcast")
    (kind, text), = findings("faults", fault, clock="virtual", fails=fails)
    assert kind == verdict and all(phrase in text for phrase in phrases), text
    assert not line or programs.line("faults", line) in text


@pytest.mark.parametrize("build, hinted", [("faults", False), ("faults_O0", True)])
def test_a_line_of_the_standard_library_gets_a_hint(programs, weft_command, build, hinted):
    trace, _ = programs.trace(build, "called-by-std", fails=True)
    assert ("WEFT_WRAPPERS='std::*'" in weft_command("report", trace).err) == hinted


def test_a_long_hold_says_where_it_began(findings, programs):
    (_, text), = findings("faults", "long-hold", clock="virtual")
    assert f"it took it at {programs.line('faults', 'takes it for a nap')}" in text


def test_work_is_a_hog_only_with_no_policy(findings):
    assert {kind for kind, _ in findings("faults", "long-jobs", clock="virtual")} == {"hog"}
    for policy in ("rr", "priority", "mlfq", "fair"):
        assert findings("faults", "long-jobs", clock="virtual", policy=policy) == []


def test_starvation_and_inversion_are_found(findings, programs):
    (kind, text), = findings("faults", "starvation", clock="virtual", policy="priority")
    assert kind == "starvation" and "meek #2 was passed over for 2 s" in text
    assert findings("faults", "starvation", clock="virtual", policy="rr") == []
    (kind, text), = findings("faults", "inversion", clock="virtual", policy="priority")
    assert kind == "priority-inversion" and programs.line("faults", "urgent lock") in text
    assert all(who in text for who in ("high #4 waited 44 ms", "holder, low #2", "middle #3"))


def test_jobs_have_the_textbooks_measures(programs, weft_command):
    trace, _ = programs.trace("faults", "long-jobs", clock="virtual")
    text = weft_command("report", trace).out
    assert re.search(r"second #3 +0 s +300 ms +400 ms +300 ms +0\n +mean of 2 +150 ms +350 ms",
                     text)


def test_holds_are_those_of_a_replay_and_format_1_sees_part_of_them(programs):
    process = weft.load(programs.trace("random_program", 3, 3000, clock="virtual")[0]).processes[0]
    expected, taken = set(), {}
    for at, (_, thread, kind, _, _, lock, _) in enumerate(process.records.tolist()):
        if kind == Kind.ACQUIRE:
            taken[lock, thread] = at
        elif kind == Kind.RELEASE:
            expected.add((lock, thread, taken.pop((lock, thread)), at))
    expected |= {(*key, at, len(process)) for key, at in taken.items()}
    holds = process.holds
    assert len(holds) > 20 and sorted(expected) == sorted(
        zip(holds.lock.tolist(), holds.thread.tolist(), holds.start.tolist(), holds.stop.tolist()))

    kind = np.where(one_of(process.kind, Kind.ACQUIRE, Kind.RELEASE), Kind.TEXT, process.kind)
    sighted = build_holds(process.records, kind, process.spans, wrapped=False)
    waits = process.spans[process.spans.state == Reason.MUTEX]
    assert len(waits) > 5
    for event, stop in zip(waits.event, waits.stop):
        lock = process.records["a"][event]
        for at in range(event, stop - 1):
            if len(true := holds.of(lock).at(at)):  # In the middle of a hand-over it is nobody's.
                assert sighted.of(lock).at(at).thread.tolist() == true.thread.tolist()


def test_two_virtual_runs_dump_the_same(programs, weft_command):
    dumps = [weft_command("dump", programs.trace("random_program", 5, 2000, clock="virtual")[0],
                          "--format", "csv").out for _ in range(2)]
    assert dumps[0] == dumps[1]
    objects = {row["object"].partition(" at ")[0] for row in csv.DictReader(io.StringIO(dumps[0]))}
    assert {"mutex 1", "condition 2", "stack 2"} <= objects


def test_a_rebuilt_program_gets_no_line_numbers(programs, weft_command, tmp_path):
    copy = shutil.copy(programs.binary("faults"), tmp_path / "my program")
    subprocess.run([copy, "healthy"], env=programs.environment(), check=True)
    assert "(faults.cpp:" in weft_command("dump", programs.path).out
    os.utime(copy, (1, 1))
    dump = weft_command("dump", programs.path)
    assert "faults.cpp" not in dump.out and "(my program+0x" in dump.out
    assert "has changed or gone since the run" in dump.err


def test_a_live_trace_says_so_shows_who_is_stuck_and_survives_a_kill(programs):
    with subprocess.Popen([programs.binary("faults"), "hangs"], env=programs.environment(),
                          stdout=subprocess.PIPE) as program:
        try:
            program.stdout.read()
            wait_for(lambda: weft.load(programs.path).files[0].os_state() == "S")
            time.sleep(HOG / 1e9)
            live = weft.load(programs.path)
            assert "still being written" in live.notes[0]
            stuck = find(live.select()[0])[0]
            assert stuck.summary.startswith("main #1 has kept the processor")
            assert stuck.evidence[-2:] == [
                "Linux says that it is blocked in a system call", "ticker #2 gets no turn"]
        finally:
            program.kill()
    killed = weft.load(programs.path)
    assert killed.notes == [] and len(killed.processes[0]) == len(live.processes[0])
