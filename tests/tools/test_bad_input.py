"""A damaged trace loads as far as it goes, or is refused in one line."""

import os
import random
import struct

import pytest
from trace_writer import CENSUS, MARK, NAME, PRESENT, READ, WATCH, Writer, echo_server, header

import weft
from weft import plot
from weft.trace.reader import TraceFile


def patched(data, offset, new):
    return data[:offset] + new + data[offset + len(new):]


@pytest.mark.parametrize("damage, cause", [
    (lambda data: b"", "is empty"),
    (lambda data: b"\x7fELF" + data, "is not a Weft trace"),
    (lambda data: b"hi", "is not a Weft trace"),
    (lambda data: data[:40], "cut off inside its header"),
    (lambda data: data[:70], "cut off before its first event"),
    (lambda data: header(0, 100), "holds no events"),
    (lambda data: patched(data, 8, b"\3"), "format version 3, newer"),
    (lambda data: patched(data, 12, b"\0"), "records overlap its header"),
    (lambda data: patched(data, 24, bytes(8)), "impossible size"),
    (lambda data: patched(data, 64 + 5 * 32 + 12, b"\xee"), "event 5 is of no known kind"),
    (lambda data: patched(data, 64 + 6 * 32 + 13, b"\x70"), "event 6 has an impossible detail"),
    (lambda data: patched(data, 64 + 9 * 32, bytes(8)), "event 9 goes back in time"),
])
def test_an_unusable_file_gets_one_line(weft_command, echo, tmp_path, damage, cause):
    echo.write_bytes(damage(echo.read_bytes()))
    output = tmp_path / "out"
    for command in (["dump"], ["report"], ["plot", "-o", f"{output}.png"], ["view", "-o", output],
                    ["export", "-o", output]):
        error = weft_command(*command, echo, status=1).err
        assert cause in error and error.count("\n") == 1
    assert not list(tmp_path.glob("out*"))


def test_a_missing_file_or_a_folder_gets_one_line(weft_command, tmp_path):
    assert "No such file" in weft_command("dump", tmp_path / "none", status=1).err
    assert "not a regular file" in weft_command("dump", tmp_path, status=1).err


def test_a_trace_cut_inside_a_record_loads_up_to_it(weft_command, echo):
    whole = weft_command("dump", echo).out.splitlines()
    echo.write_bytes(echo.read_bytes()[:64 + 20 * 32 + 7])
    cut = weft_command("dump", echo)
    assert cut.out.splitlines() == whole[:1 + 20]
    assert f"cut off: its last {len(whole) - 21} events" in cut.err


def test_a_wrapped_trace_keeps_the_newest_events(weft_command, tmp_path):
    trace = Writer(census=False)
    for number in range(100):
        trace.text(MARK, str(number))
    path = trace.save(tmp_path / "t", capacity=30)
    process = weft.load(path).processes[0]
    assert [process.text(i) for i in range(len(process))] == [str(n) for n in range(71, 100)]
    assert "oldest 71 events are lost" in weft_command("report", path).err

    path.write_bytes(path.read_bytes()[:64 + 15 * 32])  # Wrapped, and cut off too.
    process = weft.load(path).processes[0]
    assert [process.text(i) for i in range(len(process))] == [str(n) for n in range(90, 100)]


def test_a_census_restores_a_thread_that_has_waited_since_before_the_wrap(weft_command, tmp_path):
    trace = Writer().create(2, "old").switch(2).park(READ, 9, to=1)
    for _ in range(40):
        trace.switch(1)
    trace.add(CENSUS, a=2).add(PRESENT).add(PRESENT, 2, 2 + 8 * READ, 9).text(NAME, "old", 2)
    path = trace.add(WATCH, 2, a=9, b=1).switch(1).save(tmp_path / "t", capacity=20)
    process = weft.load(path).processes[0]
    assert process.label(2) == "old #2"
    assert process.queues_at(process.first).descriptors == {9: [2]}
    assert process.kind[process.complete_from] == CENSUS


def test_a_census_that_was_cut_short_does_not_count_as_complete(tmp_path):
    trace = Writer()
    for _ in range(40):
        trace.switch(1)
    path = trace.add(CENSUS, a=2).add(PRESENT).switch(1).save(tmp_path / "t", capacity=20)
    process = weft.load(path).processes[0]
    assert process.complete_from == len(process)


def test_events_overwritten_during_the_read_are_dropped(tmp_path):
    trace = Writer(census=False)
    for number in range(25):
        trace.text(MARK, str(number))
    file = TraceFile(trace.save(tmp_path / "t", capacity=30))
    for number in range(25, 40):
        trace.text(MARK, str(number))
    trace.save(tmp_path / "t", capacity=30)
    first, records = file.read(file.first, file.stop)
    assert first == 11 and "while it was being read" in file.notes[0]
    assert [struct.pack("<Q", a).rstrip(b"\0") for a in records["a"]] == [
        b"%d" % number for number in range(11, 25)]


def test_siblings_that_are_stale_or_missing_are_left_out(tmp_path):
    path = echo_server().save(tmp_path / "t", siblings=3)
    echo_server().save(tmp_path / "t.1", run=8)
    echo_server().save(tmp_path / "t.2")
    echo_server().save(tmp_path / "t.4")
    run = weft.load(path)
    assert [process.number for process in run.processes] == [0, 2]
    assert "another run" in run.notes[0] and "1 file of this run" in run.notes[1]


@pytest.mark.parametrize("arguments, cause", [
    (["--from", "1.5"], "give it a unit"),
    (["--from", "9s"], "the window is empty"),
    (["--from", "20", "--to", "10"], "the window is empty"),
    (["--threads", "alice,carol"], "no thread matches 'carol'"),
    (["--processes", "3"], "there is no process 3"),
])
def test_a_selection_that_cannot_be_met_says_why(weft_command, echo, arguments, cause):
    assert cause in weft_command("report", echo, *arguments, status=1).err


def test_output_never_replaces_the_trace_or_leaves_half_a_file(weft_command, echo, tmp_path):
    before = echo.read_bytes()
    assert "is the trace itself" in weft_command("export", echo, "-o", echo, status=1).err
    assert "cannot write" in weft_command("export", echo, "-o", echo / "x.json", status=1).err
    assert ".png, .svg or .pdf" in weft_command("plot", echo, "-o", tmp_path / "x", status=1).err
    assert echo.read_bytes() == before and list(tmp_path.iterdir()) == [echo]


def mutate(data, chance):
    """Damage that mostly gets past the reader's checks, so that the analysis meets it too."""
    data = bytearray(data)
    for _ in range(chance.randint(1, 12)):
        record = 64 + 32 * chance.randrange((len(data) - 64) // 32)
        how = chance.random()
        if how < 0.04:
            data[chance.randrange(len(data))] = chance.randrange(256)
        elif how < 0.08:
            data[chance.randrange(8, 56)] = chance.randrange(256)
        elif how < 0.5:
            data[record + 12:record + 14] = chance.randint(1, 21), chance.randrange(2)
        elif how < 0.75:
            data[record + chance.choice((8, 16))] = chance.randrange(5)
        else:
            data[record + chance.choice((8, 11, 14, 15, 16, 19, 24, 31))] = chance.randrange(256)
    return data[:chance.randrange(len(data))] if chance.random() < 0.2 else data


@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
def test_seeded_mutations_never_give_a_traceback(weft_command, tmp_path):
    path, loaded = tmp_path / "t", 0
    seeds = range(int(os.environ.get("WEFT_TEST_SEEDS", 100)))
    for seed in seeds:
        chance = random.Random(seed)
        original = echo_server().save(path, capacity=chance.choice((40, 1000))).read_bytes()
        path.write_bytes(mutate(original, chance))
        window = chance.choice(([], [], ["--from", "3ms"], ["--to", "30"],
                                ["--from", "2.5ms", "--to", "2.6ms"]))
        commands = [["dump"], ["report", "--hog", "50ns", *window],
                    ["view", "-o", tmp_path / "v", *window],
                    ["export", "-o", tmp_path / "e", *window]]
        if seed % 7 == 0:
            commands.append(["plot", "-o", tmp_path / "p.svg", *window, "--kind",
                             list(plot.KINDS)[seed // 7 % len(plot.KINDS)]])
        for command in commands:
            outcome = weft_command(*command, path, status=None)
            assert outcome.status == 0 or outcome.err.splitlines()[-1].startswith("weft: "), seed
            loaded += outcome.status == 0
    assert loaded > 2 * len(seeds)


def test_a_thread_whose_park_was_just_overwritten_has_not_yielded(tmp_path):
    trace = Writer().create(2, "old").switch(2).park(READ, 9, to=1)
    trace.add(CENSUS, a=2).add(PRESENT).add(PRESENT, 2, 2 + 8 * READ, 9).add(WATCH, 2, a=9, b=1)
    process = weft.load(trace.save(tmp_path / "t", capacity=6)).processes[0]
    assert process.switches[0] == 0
    queues = process.queues_at(process.first + len(process) - 1)
    assert (queues.run_queue, queues.descriptors) == ([], {9: [2]})
