"""A program that names nothing gets the same names in its trace, in gdb and in its last message."""

import re
import signal
import subprocess
from itertools import takewhile

import pytest
from driver import gdb, table

import weft
from weft.analysis.narration import stream
from weft.analysis.spans import State
from weft.trace.format import Kind


def waits(process):
    """What each waiting thread is doing when the trace ends, and where, by its name."""
    spans = process.spans
    last = spans[(spans.stop == len(process)) & (spans.state < State.RUNNING)]
    return {process.names[thread]: (process.activity(state, event), process.site(event))
            for thread, state, event in zip(*(each.tolist() for each in (
                last.thread, last.state, last.event)))}


def unnumbered(found):
    return {name: re.sub(r" \d+(?= at )|^(read|write) lock ", "", what)
            for name, (what, _) in found.items()}


def in_message(said):
    """What a deadlock's message says that each thread waits for."""
    return dict(re.findall(r'"(.*)" waits (?:for|to \w+ under) (.*?)(?:, held by.*)?$', said, re.M))


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.fixture
def waiters(line):
    """The threads that named.cpp leaves waiting, and what for."""
    return {"teller": "mutex bank::table", line("lambda"): "mutex forks[1]",
            line("made here"): f"condition at {line('first use')}",
            "baker": "condition oven <ready>", "ringer": "condition bell",
            line("pointer"): "mutex bank::table", "buyer": "semaphore tickets",
            "editor": "rwlock catalogue", "auditor": "rwlock ledger"}


def test_the_trace_and_the_deadlock_message(run, waiters):
    said = run("named", "deadlock").stderr
    assert in_message(said) == waiters
    assert "waits to write under rwlock catalogue, held by readers\n" in said
    assert 'waits to read under rwlock ledger, held by thread 1 "main"\n' in said
    assert unnumbered(waits(weft.load(run.trace).processes[0])) == {"main": "parked", **waiters}


def test_gdb(run, waiters):
    session = gdb(["--args", run.path("named"), "deadlock"],
                  ["run", "weft threads", "weft bt ringer", "weft queues", "weft print 1 catalogue",
                   "weft print 1 tickets"])
    rows = table(session["weft threads"]).values()
    assert {row["name"]: re.sub(r"to \w+ under |, held.*", "", row["waits for"])
            for row in rows} == {"main": "a wake", **waiters}
    assert {'semaphore tickets thread 8 "buyer"',
            'rwlock catalogue, held by readers thread 9 "editor", to write',
            'rwlock ledger, held by thread 1 "main" thread 10 "auditor", to read'} < set(
        lines(session["weft queues"]))
    assert session["weft print 1 catalogue"] == 'held by 1 reader, waiters [thread 9 "editor"]'
    assert session["weft print 1 tickets"] == '0 units, waiters [thread 8 "buyer"]'
    assert session["weft bt ringer"].startswith('coroutine 6 "ringer", parked')
    assert "child process" not in session["run"], "gdb saw the tools that the message ran"


def test_gdb_shows_the_run_queue_in_the_policys_order(run):
    session = gdb(["--args", run.path("named"), "rank"], [
        "set breakpoint pending on", "break _exit", "run", "weft queues"])
    assert lines(session["weft queues"])[1:6] == [
        "policy: priority", "run queue, where those with no rank get a place at the next switch:",
        'thread 3 "high" rank -5 priority 5', 'thread 2 "low" rank 1 priority -1',
        'thread 4 "new" no rank yet priority 7']


def test_a_forked_child_knows_its_parents_names(run, waiters):
    run("named", "fork")
    parent, child = weft.load(run.trace).processes
    assert unnumbered(waits(child)) == waiters
    assert [site for _, site in waits(child).values()] == [
        site for _, site in waits(parent).values()]


def test_a_wrapped_trace_keeps_names_places_and_descriptors(run, waiters, line):
    listener, peer = run("named", "wrap", WEFT_TRACE_SIZE="64K").stdout.split()
    loaded = weft.load(run.trace)
    process, = loaded.processes
    found = waits(process)
    assert process.first > 0 and not len(process.where(Kind.CREATE))
    assert waiters.items() <= unnumbered(found).items()
    assert [re.sub(r"fd \d+", "fd", found[name][0])
            for name in ("acceptor", "served", "piped")] == [
        f"accept fd (listener {listener})", f"read fd (peer {peer})", "read fd (pipe)"]
    assert found["piped"][1] == line("read")
    sentences = [event.sentence for event in stream(process.file, loaded.origin)]
    assert "in the list, teller #2 waits for mutex bank::table" in sentences
    assert "teller #2 finds mutex bank::table held by main #1" in sentences
    assert "auditor #10 finds rwlock ledger held by main #1" in sentences


def test_gdb_says_what_a_descriptor_is(run):
    session = gdb(["--args", run.path("named"), "wrap"], [
        "set breakpoint pending on", "break _exit", "run", "weft threads fd"])
    listener, peer = re.search(r"(127\S+) (127\S+)", session["run"]).groups()
    rows = table(session["weft threads fd"]).values()
    assert [re.sub(r"fd \d+", "fd", row["waits for"]) for row in rows] == [
        f"accept fd (listener {listener})", f"read fd (peer {peer})", "read fd (pipe)"]


def test_an_address_or_a_number_that_is_used_again_is_named_again(run, line):
    run("named", "reuse")
    process, = weft.load(run.trace).processes
    parks = process.where(Kind.PARK)
    first, second, pipe, udp = process.records["a"][parks].tolist()
    assert first == second and pipe == udp
    named = [process.awaited(int(process.records["detail"][at]), at) for at in parks.tolist()]
    assert named[:3] == ["condition first", f"condition 1 at {line('reused')}", f"fd {pipe} (pipe)"]
    assert named[3].startswith(f"fd {udp} (udp 127.0.0.1:")


def test_a_stripped_program_has_offsets_and_the_names_given_by_hand(run, tmp_path):
    bare = tmp_path / "bare one"
    subprocess.run(["strip", "-o", bare, run.path("named")], check=True)
    said = in_message(run(bare, "deadlock").stderr)
    loaded = weft.load(run.trace)
    assert unnumbered(waits(loaded.processes[0])) == {"main": "parked", **said}
    assert said["baker"] == "condition oven <ready>"
    assert sum(bool(re.fullmatch(r"bare one\+0x\w+ \w+ at bare one\+0x\w+", f"{name} {what}"))
               for name, what in said.items()) == 5
    assert "without -g" in loaded.notes[0]


def test_the_message_does_without_binutils(run):
    done = run("named", "deadlock", PATH="/nowhere")
    assert done.returncode == -6
    assert re.search(r'2 "names_named\+0x\w+" waits for mutex at names_named\+0x', done.stderr)


def test_a_program_that_goes_on_does_not_hear_of_the_tools(run):
    with subprocess.Popen([run.path("named"), "handler"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as program:
        said = list(takewhile(lambda line: "still waiting" not in line, program.stderr))
        program.send_signal(signal.SIGALRM)
        assert program.stdout.read() == "0 children\n"
    assert "mutex bank::table" in "".join(said)
