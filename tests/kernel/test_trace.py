"""The trace writer, seen from outside: traced.cpp runs, and its files are read as
docs/trace-format.md says, with none of the code in tools/."""

import os
import resource
import signal
import struct
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

TRACED = Path(os.environ["WEFT_PROGRAMS"]) / "traced"
USAGE = 32
KINDS = """- create name text switch park wake exit reap timer watch owner poll_begin poll_end mark
    resume suspend copy_out copy_in shared_stack census present start object acquire release label
    rank preempt work policy priority usage caller load store value call crash""".split()
Event = namedtuple("Event", "time thread kind detail a b text")


class Trace:
    def __init__(self, path):
        data = Path(path).read_bytes()
        (magic, _, offset, self.run, capacity, count, self.pid, self.tid,
         self.siblings) = struct.unpack_from("<8sIIQQQIII", data)
        assert magic == b"WEFTRACE"
        self.lost = max(0, count - capacity + 1)
        self.events = []
        for number in range(self.lost, count):
            at = offset + number % capacity * 32
            time, thread, kind, detail, size, a, b = struct.unpack_from("<QIBBHQQ", data, at)
            if kind == USAGE:  # When these come depends on the clock.
                continue
            if KINDS[kind] in ("name", "mark"):
                slots = (offset + (number + i) % capacity * 32 for i in range((size + 15) // 16))
                text = b"".join(data[slot + 16:slot + 32] for slot in slots)[:size].decode()
            else:
                text = None
            self.events.append(Event(time, thread, KINDS[kind], detail, a, b, text))
        self.marks = [event.text for event in self.events if event.kind == "mark"]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_space(tmp_path, monkeypatch):
    (tmp_path / "a folder").mkdir()
    monkeypatch.chdir(tmp_path / "a folder")
    monkeypatch.setenv("WEFT_TRACE", "t")
    monkeypatch.delenv("WEFT_TRACE_SIZE", raising=False)
    monkeypatch.delenv("WEFT_CLOCK", raising=False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run(steps, status=0, **settings):
    """Returns what the program said on standard error."""
    done = subprocess.run([TRACED, *steps.split()], env=os.environ | settings, timeout=60,
                          capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr


def start(steps):
    """Returns once the program has printed a line."""
    program = subprocess.Popen([TRACED, *steps.split()], stdin=subprocess.PIPE,
                               stdout=subprocess.PIPE)
    assert program.stdout.readline()
    return program


def marks_by_file():
    return {path.name: Trace(path).marks for path in Path().glob("t*")}


def assert_counts_up_to(trace, limit):
    numbers = [int(text) for text in trace.marks]
    assert len(numbers) > 10 and numbers == list(range(numbers[0], limit))


def test_nothing_is_written_unless_asked_for():
    assert run("waits", WEFT_TRACE="") == ""
    assert os.listdir() == []


def test_a_read_can_be_followed_from_its_park_to_its_wake():
    assert run("waits", WEFT_CLOCK="virtual") == ""
    events = [event for event in Trace("t").events if not event.kind.startswith("poll")]
    story = [f"{event.thread} {event.kind}" for event in events]
    assert story[story.index("2 create"):] == (
        "2 create, 2 start, 2 name, 1 label, 1 text, 1 watch, 1 park, 1 switch, 2 timer, 2 park, "
        "2 switch, 2 wake, 0 switch, 2 name, 2 exit, 2 switch, 1 wake, 0 switch, 2 name, 2 reap"
    ).split(", ")
    park, wake = events[story.index("1 park")], events[story.index("1 wake")]
    assert (park.detail, wake.detail) == (6, 2)  # for a read; by a descriptor
    assert (park.time, wake.time) == (0, 1_000_000)
    assert park.a == wake.b and park.b != 0


def test_a_virtual_run_repeats_exactly():
    def schedule():
        run("waits count 300", WEFT_CLOCK="virtual")
        return [event[:4] for event in Trace("t").events]
    assert schedule() == schedule()


def test_time_never_steps_back_and_switches_are_numbered():
    run("count 20000")
    trace = Trace("t")
    times = [event.time for event in trace.events]
    assert times == sorted(times) and times[0] < times[-1]
    numbers = [event.b for event in trace.events if event.kind == "switch"]
    assert numbers == list(range(1, len(numbers) + 1))
    assert trace.lost == 0
    assert_counts_up_to(trace, 20000)


def test_long_text_is_whole_up_to_its_limit():
    texts = ["x" * 16, "é" * 17, "y" * 1024]
    run(" ".join(f"mark {text}" for text in texts) + " mark " + "z" * 5000)
    assert Trace("t").marks == texts + ["z" * 1024]


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT])
def test_the_last_event_survives_a_sudden_death(death):
    run(f"count 1000 raise {int(death)}", status=-death)
    trace = Trace("t")
    assert_counts_up_to(trace, 1000)
    kinds = [event.kind for event in trace.events if event.kind != "caller"]
    last = ["switch"] if death == signal.SIGKILL else ["switch", "crash"]
    assert kinds[-len(last):] == last


def test_a_kill_at_any_moment_leaves_only_whole_records(monkeypatch):
    monkeypatch.setenv("WEFT_TRACE_SIZE", "64K")
    for _ in range(5):
        with start("count 1000 print ready count 1000000000") as program:
            program.kill()
        events = Trace("t").events
        numbers = [event.b for event in events if event.kind == "switch"]
        assert numbers == list(range(numbers[0], numbers[-1] + 1))
        assert [event.time for event in events] == sorted(event.time for event in events)


def test_a_full_ring_keeps_the_newest_events_and_every_name():
    run("count 20000 raise 9", status=-9, WEFT_TRACE_SIZE="64K")
    trace = Trace("t")
    assert os.path.getsize("t") <= 64 << 10 and trace.lost > 30000
    assert_counts_up_to(trace, 20000)
    early = trace.events[:len(trace.events) // 2]
    assert {event.text for event in early if event.kind == "name"} == {
        "main", "even", "odd", "a sleeper with a long name"}


@pytest.mark.parametrize("size", ["12", "64MB", "-1", "lots", "99999999999G"])
def test_a_bad_size_is_named_and_the_usual_one_used(size):
    assert f"WEFT_TRACE_SIZE={size} is not a size" in run("mark a", WEFT_TRACE_SIZE=size)
    assert Trace("t").marks == ["a"]


@pytest.mark.parametrize("second", ["fork mark b end", "fork exec mark b end", "os-thread b"])
def test_another_scheduler_writes_a_sibling(second):
    assert run(f"mark a {second} mark c") == ""
    assert marks_by_file() == {"t": ["a", "c"], "t.1": ["b"]}
    first, sibling = Trace("t"), Trace("t.1")
    assert (first.siblings, first.run) == (1, sibling.run)
    assert first.tid != sibling.tid
    assert "main" in [event.text for event in sibling.events]


def test_a_kernel_that_stops_and_starts_writes_a_sibling():
    run("mark a stop mark b")
    assert marks_by_file() == {"t": ["a"], "t.1": ["b"]}


def test_a_program_that_outlives_its_starter_stays_in_the_run():
    # The starter has gone, and its lock with it, by the time the program forks.
    with start("mark a fork exec mark b detach print ready pause mark c end") as starter:
        starter.wait()
        starter.stdin.close()
        starter.stdout.read()
    assert marks_by_file() == {"t": ["a"], "t.1": ["b"], "t.2": ["c"]}


def test_a_daemon_may_change_folder_and_fork_before_its_first_event():
    os.mkdir("elsewhere")
    run("chdir elsewhere fork mark a end fork mark b end")
    assert marks_by_file() == {"t": ["a"], "t.1": ["b"]}


def test_a_new_run_replaces_the_old_one_and_only_its_siblings():
    run("mark a os-thread b os-thread c")
    Path("t.2").write_text("my notes")
    run("mark d")
    assert sorted(os.listdir()) == ["t", "t.2"]
    assert (Trace("t").marks, Path("t.2").read_text()) == (["d"], "my notes")


def test_a_run_that_is_still_going_is_joined_and_not_overwritten():
    with start("mark a print ready pause mark c"):
        run("mark b")
    assert marks_by_file() == {"t": ["a", "c"], "t.1": ["b"]}


@pytest.mark.parametrize("before, files", [
    ("mark b", {"t": ["a"], "t.1": ["b", "d"], "t.2": ["c"]}),
    ("", {"t": ["a"], "t.1": ["c"], "t.2": ["d"]})], ids=["busy", "silent"])
def test_a_run_goes_on_while_its_daemon_lives(before, files):
    with start(f"mark a detach {before} print ready pause mark d") as starter:
        starter.wait()
        run("mark c")
        starter.stdin.close()
        starter.stdout.read()
    assert marks_by_file() == files


def test_an_older_program_does_not_replace_a_newer_run():
    with start("mark a stop print ready pause mark c"):
        run("mark b")
    assert marks_by_file() == {"t": ["b"], "t.1": ["c"]}


def test_another_run_under_a_siblings_name_is_left_alone():
    run("mark kept", WEFT_TRACE="t.1")
    for _ in range(2):
        assert run("mark a fork mark b end") == ""
        assert marks_by_file() == {"t": ["a"], "t.1": ["kept"], "t.2": ["b"]}


@pytest.mark.parametrize("threads", [100, 140, 3000])
def test_censuses_take_a_bounded_share_however_many_threads_there_are(threads):
    run(f"sleepers {threads} count 5000 raise 9", status=-9, WEFT_TRACE_SIZE="64K")
    trace = Trace("t")
    kinds = [event.kind for event in trace.events]
    assert "census" in kinds
    assert kinds.count("switch") + kinds.count("mark") >= len(kinds) * 0.45
    assert_counts_up_to(trace, 5000)


@pytest.mark.parametrize("name", ["t", "t.1"])
def test_a_file_that_is_no_trace_is_not_overwritten(name):
    Path(name).write_text("my thesis")
    said = run("mark a os-thread b os-thread c")
    assert said.count("\n") == 1 and f"/{name}: it holds something other than a trace" in said
    assert Path(name).read_text() == "my thesis"


@pytest.mark.parametrize("path, why", [
    ("missing/t", "No such file or directory"), (".", "Is a directory"),
    ("/dev/null", "not a regular file"), ("x" * 5000, "too long")], ids=range(4))
def test_an_unwritable_path_gives_one_message_and_the_program_goes_on(path, why):
    said = run("waits os-thread a fork mark b end count 100", WEFT_TRACE=path)
    assert said.count("\n") == 1 and why in said


@pytest.mark.parametrize("limit, why", [("disk", "No space left"), ("file-limit", "too large")])
def test_a_full_disk_gives_one_message_and_the_newest_events(limit, why):
    said = run(f"{limit} 100000 count 20000")
    assert said.count("\n") == 1 and why in said
    assert os.path.getsize("t") <= 100000
    assert_counts_up_to(Trace("t"), 20000)
    assert "a sleeper with a long name" in [event.text for event in Trace("t").events]


def test_a_disk_that_is_full_from_the_start_gives_one_message():
    said = run("disk 100 waits count 100")
    assert said.count("\n") == 1 and "No space left" in said


def test_a_file_that_took_the_traces_descriptor_is_left_alone():
    run("mark 0 close-all mine count 5000")
    assert os.path.getsize("mine") == 0
    assert Trace("t").marks[-1] == "4999"


def test_a_program_with_no_standard_output_does_not_print_into_the_trace():
    subprocess.run(["sh", "-c", '"$0" mark a print hello mark b >&-', TRACED], check=True)
    assert Trace("t").marks == ["a", "b"]
