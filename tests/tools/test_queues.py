"""The queues rebuilt from a trace are the kernel's own, in seeded random programs."""

import json
import os

import pytest

import weft
from weft.analysis.spans import State
from weft.trace.format import Kind, Presence

SEEDS = int(os.environ.get("WEFT_TEST_SEEDS", 12))


def compare(process, printed):
    """Check each moment that the trace knows in full. Returns the rebuilt queues."""
    kernel = {moment["step"]: moment for moment in map(json.loads, printed.splitlines())}
    marks = process.where(Kind.MARK)
    for position in marks[marks >= process.complete_from].tolist():
        truth, rebuilt = kernel[process.text(position)], process.queues_at(process.first + position)
        parked = [thread for thread in truth["threads"] if thread["state"] == Presence.PARKED]
        timed = sorted((thread["due"], thread["id"]) for thread in parked if "due" in thread)
        assert rebuilt.running == truth["running"]
        assert rebuilt.run_queue == truth["run_queue"]
        assert process.queue_depth[position] == len(truth["run_queue"])
        assert rebuilt.waiting == {thread["id"]: thread["reason"] for thread in parked}
        assert rebuilt.sleepers == [(id, due[0] - process.origin) for due, id in timed]
        assert {(fd, id) for fd, ids in rebuilt.descriptors.items() for id in ids} == {
            (fd, thread["id"]) for thread in parked for fd in thread["descriptors"]}
        assert sorted(rebuilt.zombies) == [
            thread["id"] for thread in truth["threads"] if thread["state"] == Presence.ZOMBIE]
        yield rebuilt


@pytest.mark.parametrize("clock, steps, size", [
    ("virtual", 250, "64M"), ("real", 250, "64M"), ("virtual", 1500, "64K")])
def test_rebuilt_queues_equal_the_kernels(programs, clock, steps, size):
    moments = []
    for seed in range(SEEDS):
        trace, printed = programs.trace("random_program", seed, steps, clock=clock, size=size)
        process = weft.load(trace).processes[0]
        assert bool(process.first) == (size == "64K")
        moments += compare(process, printed)
    # The programs must have filled every queue, or the comparison would prove little.
    for queue in ("run_queue", "sleepers", "descriptors", "zombies"):
        assert any(len(getattr(moment, queue)) > 1 for moment in moments), queue
    assert {State.SLEEP, State.NAP, State.CONDITION, State.MUTEX, State.JOIN, State.READ,
            State.POLL, State.RESUME, State.SUSPENDED} <= {
                s for m in moments for s in m.waiting.values()}
