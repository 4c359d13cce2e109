"""A trace from a release opens, whole, in every later one. Never regenerate the files here.

Both are on the virtual clock, and without their tables of modules. format-1.trace is step 08.
In format-2.trace four threads under round robin share a semaphore, two locks and a pipe.
"""

import json
from collections import Counter
from pathlib import Path

import pytest

RELEASED = Path(__file__).parent / "released"


def dump(weft_command, version):
    done = weft_command("dump", "--format", "jsonl", RELEASED / f"format-{version}.trace")
    assert done.err == ""
    return [json.loads(line) for line in done.out.splitlines()]


def test_format_1(weft_command):
    events = dump(weft_command, 1)
    assert len(events) == ((RELEASED / "format-1.trace").stat().st_size - 64) // 32
    assert Counter(event["kind"] for event in events)["switch"] == 18
    assert {"main", "guard", "saver"} <= {event["name"] for event in events}
    assert {"mutex 1", "condition 1"} <= {event["object"] for event in events}
    assert events[-1]["time_ns"] == 30_000_000


def test_format_2(weft_command):
    events = dump(weft_command, 2)
    assert Counter(event["kind"] for event in events) == dict(
        acquire=7, census=1, create=4, exit=4, label=2, mark=1, name=11, object=3, park=5, policy=1,
        poll_begin=1, poll_end=1, preempt=4, present=1, priority=1, rank=13, reap=4, release=7,
        start=4, switch=14, timer=1, wake=5, watch=1, work=4)
    assert {"reader #2 waits until fd 4 (pipe) is readable", "first #3 has priority 2",
            "thread #4 waits for a unit of semaphore tickets for the evening show",
            "writer #5 now holds rwlock 1 for writing", 'the policy is "rr"'} <= {
        event["sentence"] for event in events}
    assert (events[-1]["event"], events[-1]["time_ns"]) == (102, 12_000_000)


@pytest.mark.parametrize("version, events, switches, thread", [
    (1, 78, 18, "saver #3"), (2, 103, 14, "writer #5")])
def test_every_view_opens_it(weft_command, tmp_path, version, events, switches, thread):
    trace = RELEASED / f"format-{version}.trace"
    report, = json.loads(weft_command("report", "--format", "json", trace).out)["processes"]
    assert (report["events"], report["switches"]) == (events, switches)
    for command, name in (("plot", "p.svg"), ("view", "p.html"), ("export", "p.json")):
        assert weft_command(command, trace, "-o", tmp_path / name).err == ""
    assert all(thread in (tmp_path / name).read_text() for name in ("p.svg", "p.json"))
