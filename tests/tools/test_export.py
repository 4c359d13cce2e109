"""The events of `weft export`."""

import json

import pytest
import scenes
from trace_writer import echo_server


@pytest.fixture
def export(weft_command, tmp_path):
    def events(trace, *arguments):
        weft_command("export", trace, "-o", tmp_path / "e.json", *arguments)
        return json.loads((tmp_path / "e.json").read_text())["traceEvents"]
    return events


def slice_around(events, instant):
    """The track and the name of the one slice that has `instant` inside it, not on an edge."""
    track, = (e["args"]["name"] for e in events
              if e["name"] == "thread_name" and e["tid"] == instant["tid"])
    around, = (e for e in events if e["ph"] == "X" and e["tid"] == instant["tid"]
               and e["ts"] < instant["ts"] < round(e["ts"] + e["dur"], 3))
    return track, around["name"]


@pytest.mark.parametrize("step, axis", [(100, "time"), (0, "time"), (0, "events")])
def test_a_flow_goes_from_the_wakers_run_to_the_wokens(export, tmp_path, step, axis):
    events = export(echo_server(step=step).save(tmp_path / "t", virtual=not step), "--axis", axis)
    starts, ends = ({e["id"]: slice_around(events, e) for e in events if e["ph"] == phase}
                    for phase in "sf")
    assert sorted((*starts[id], *ends[id]) for id in starts) == [
        ("alice #2", "running", "main #1", "running"),
        *[("idle", "running", "alice #2", "running")] * 3,
        *[("idle", "running", "bob #3", "running")] * 2]


def test_counters(export, echo):
    events = export(echo)
    assert [e["args"]["threads"] for e in events if e["name"] == "run queue"][:5] == [0, 1, 2, 1, 0]
    assert [e["args"]["descriptors"] for e in events if e["name"].startswith("ready")] == [1] * 5


def test_preemptions_are_instants_in_the_runs_that_they_end(export, tmp_path):
    events = export(scenes.save(scenes.scheduled_jobs(), tmp_path / "t"))
    assert [(e["name"], round(e["ts"]), *slice_around(events, e))
            for e in events if e.get("cat") == "preempt"] == [
        ("preempted: slice ended", 10_000, "slow #2", "running"),
        ("preempted: slice ended", 20_000, "slower #3", "running"),
        ("preempted: less urgent", 25_000, "slow #2", "running")]
    assert events[0]["args"]["name"] == "process 0, policy priority"


def test_each_lock_has_a_slice_for_each_holder(export, tmp_path):
    events = export(scenes.save(scenes.deadlock(), tmp_path / "t"), "--axis", "time")
    begins, ends = ([e for e in events if e["ph"] == phase] for phase in "be")
    assert [(b["name"], b["args"]["holder"], round(e["ts"] - b["ts"]), b["id2"] == e["id2"])
            for b, e in zip(begins, ends)] == [("mutex 1", "ann #2", 3000, True),
                                               ("mutex 1", "ann #2", 2000, True),
                                               ("mutex 2", "bob #3", 5000, True)]
