"""The commands that only read: live and on a core file, at -O0 and -O2, private and shared."""

import re

import pytest

from driver import (ARM, EMULATED, FRAME_BYTES, FRAME_POINTER, START, debug, functions, gdb,
                    program, slots, table, zoo_line)

HOSTILE = '</script><b>"&\\x1b[31m'
SNAPSHOT = "python print(hash((gdb.execute('info all-registers', to_string=True), " \
           "program.machine.read(stack.saved_sp, stack.high - stack.saved_sp))))"
LOOKS = [
    "weft threads", "weft queues", "weft bt 2", "weft bt second full", "weft bt", "weft bt all",
    "weft locals 2", "weft locals 3", "weft print 2 secret", "weft print 3 *outer_local",
    "weft print 2 aligned", "weft print 3 /x mine", "weft print 2 word", "weft print 2 &mine",
    "weft print 2 nonesuch", "weft print 2 secret = 5", "weft print 2 opaque(1)",
    "weft print 2:0 $sp", f"weft print 2:0 /x ${FRAME_POINTER}", "weft print 2:0 /x $pc",
    "weft locals 2:99", "weft locals 9", "weft bt 99", "weft stack 2", "weft stack 1",
    "weft stack 11", "weft print 1 main_local", "output pipe_fd", "output mutex",
    "output condition", "output first", "output counter", "output good", "output bad",
    "output timeout", "output pipe", "output *first.thread_", "output/r timeout",
    "complete weft bt s", "complete weft bt 2 f", "complete weft q", "frame",
    *(["weft print 2:0 $d8.f", "weft print 2 in_float_register"] if ARM else [])]
# zoo_so is at -O2 as well, with libweft.so.
BUILDS = [("zoo_O0", "private"), ("zoo_O0", "shared"), ("zoo_O2", "private"), ("zoo_so", "shared")]


@pytest.fixture(scope="module", params=BUILDS, ids="-".join)
def live(request, tmp_path_factory):
    name, stacks = request.param
    core = tmp_path_factory.mktemp("a core") / "core file"
    session = debug(name, [
        "break all_in_place", START, "up", "display main_local",
        "python from weft.debugger import program; stack = program.open_program().find('2')",
        SNAPSHOT, *LOOKS, SNAPSHOT, "info display",
        *([] if EMULATED else [f"weft gcore {core}"]), "continue"], stacks)
    session.name, session.shared, session.core = name, stacks == "shared", core
    return session


@pytest.fixture(scope="module", params=["live", pytest.param("core", marks=pytest.mark.native)])
def seen(request, live):
    if request.param == "live":
        return live
    session = gdb([program(live.name), live.core], ["up", *LOOKS])
    session.name, session.shared = live.name, live.shared
    return session


def the_pipe(seen):
    """Only a live process on this machine can say what a descriptor is."""
    return seen["output pipe_fd"] + " (pipe)" * (hasattr(seen, "core") and not EMULATED)


def test_threads(seen):
    rows, fd = table(seen["weft threads"]), the_pipe(seen)
    assert [(number, row["name"], row["state"], row["waits for"])
            for number, row in rows.items()] == [
        (0, "idle", "idle", ""), (1, "main", "running", ""),
        (2, "first", "parked", "sleep, 99 s left"), (3, "second", "parked", "sleep, 98 s left"),
        (4, "locker", "parked", 'mutex mutex, held by thread 1 "main"'),
        (5, HOSTILE, "parked", "condition condition"),
        (6, "late reader", "parked", f"read fd {fd}"),
        (7, "early reader", "parked", f"read fd {fd}"),
        (8, "joiner", "parked", 'join thread 3 "second"'), (9, "done", "zombie", "a join"),
        (10, "counter", "parked", "a resume"), (11, "new", "runnable", ""),
        (12, "newer", "runnable", "")]
    assert [number for number, row in rows.items() if row["star"]] == [1]
    assert rows[2]["where"] == rows[3]["where"] == f"inner at zoo.cpp:{zoo_line('inner')}"
    assert rows[4]["where"] == f"a lambda at zoo.cpp:{zoo_line('mutex')}"
    assert rows[5]["where"] == f"wait_for_signal at zoo.cpp:{zoo_line('condition')}"
    assert rows[11]["where"] == "(has not started)"
    if seen.name == "zoo_O0":
        assert rows[6]["where"] == rows[7]["where"] == f"a lambda at zoo.cpp:{zoo_line('read')}"


def test_stack_use(seen):
    used, rest = table(seen["weft threads"])[2]["stack"].split(" B of ")
    assert rest == ("128 KiB, evicted" if seen.shared else "128 KiB")
    saved_sp, local = slots(seen["weft stack 2"])["float mode"][0], seen["weft print 2 &mine"]
    depth = int(local.split()[-1], 16) - saved_sp
    assert depth < int(used.replace(",", "")) < depth + 1000


def test_queues(seen):
    fd = the_pipe(seen)
    assert [" ".join(line.split()) for line in seen["weft queues"].splitlines()] == [
        'running: thread 1 "main"',
        "run queue, next first:", 'thread 11 "new"', 'thread 12 "newer"',
        "sleepers, earliest first:", 'in 98 s thread 3 "second"', 'in 99 s thread 2 "first"',
        "descriptors:", f'fd {fd} read thread 7 "early reader"',
        f'fd {fd} read thread 6 "late reader"',
        "mutexes and conditions, longest waiter first:",
        'mutex mutex, held by thread 1 "main" thread 4 "locker"',
        f'condition condition thread 5 "{HOSTILE}"', "zombies:", 'thread 9 "done"']


def test_backtrace_is_whole_and_ends_at_the_entry(seen):
    text = seen["weft bt 2"]
    names = functions(text)
    assert names[names.index("inner") + 1] == "outer" and names[-1] == "weft_thread_start"
    assert not {"main", "all_in_place", "??"} & set(names)
    assert re.findall(r"^#(\d+)", text, re.MULTILINE) == [str(n) for n in range(len(names))]
    assert re.search(rf"outer \(tag=(tag@entry=)?1\) at .*zoo.cpp:{zoo_line('outer')}\n", text)
    assert functions(seen["weft bt"]) == ["all_in_place", "main"]


def test_all_backtraces(seen):
    parts = seen["weft bt all"].split("\n\n")
    assert [int(part.split()[1]) for part in parts] == list(range(13))
    assert [(functions(part) or [part.splitlines()[1]])[-1] for part in parts] == [
        "weft_thread_start", "main", *["weft_thread_start"] * 7, "It has ended.",
        "weft_thread_start", "It has not started.", "It has not started."]
    assert "Backtrace stopped" not in seen["weft bt all"]


def test_each_thread_shows_its_own_locals(seen):
    # On the shared stack these two had the same addresses, where a third has its frames now.
    for tag, text in ((1, seen["weft locals 2"]), (2, seen["weft locals 3"]),
                      (2, seen["weft bt second full"])):
        assert f"secret = {111 * tag}\n" in text and f"in_register = {7 * tag}\n" in text
        assert re.search(f'word = .*"word{tag}"', text)  # Some gdbs print a string's members.
    assert "mine = 2000\n" in seen["weft bt second full"]
    assert [seen[f"weft print {each}"] for each in (
        "2 secret", "3 *outer_local", "2 aligned", "3 /x mine", "1 main_local")] == [
        "111", "2000", "41", "0x7d0", "4242"]
    assert '"word1"' in seen["weft print 2 word"]
    if ARM:
        assert seen["weft print 2 in_float_register"] == "1.5"


def test_saved_frame(seen):
    frame = slots(seen["weft stack 2"])
    registers = [f"x{n}" for n in range(19, 30)] + [f"d{n}" for n in range(8, 16)] + ["(unused)"] \
        if ARM else ["rbp", "rbx", "r12", "r13", "r14", "r15"]
    assert set(frame) == {"return address", "float mode", *registers}
    assert frame["float mode"][2] == "round to nearest"
    assert frame["float mode"][0] + FRAME_BYTES == int(seen["weft print 2:0 $sp"].split()[-1], 16)
    assert frame["return address"][1] == int(seen["weft print 2:0 /x $pc"], 16)
    assert frame[FRAME_POINTER][1] == int(seen[f"weft print 2:0 /x ${FRAME_POINTER}"], 16)
    assert ("evicted" in seen["weft stack 2"]) == seen.shared
    if not seen.shared:
        assert slots(seen["weft stack 11"])["return address"][2] == "weft_thread_start"


def test_pretty_printers(seen):
    fd = int(seen["output pipe_fd"])
    assert [seen[f"output {each}"] for each in (
        "mutex", "condition", "first", "*first.thread_", "counter", "good", "bad", "timeout",
        "pipe")] == [
        'held by thread 1, waiters [thread 4 "locker"]', f'waiters [thread 5 "{HOSTILE}"]',
        *['thread 2 "first", parked: sleep'] * 2, 'coroutine 10 "counter", parked: suspended',
        "ok: 5", "ETIME (Timer expired)", "1.5 ms", f"{{reader = fd {fd}, writer = fd {fd + 1}}}"]
    assert "length_ = 1500000" in seen["output/r timeout"]


def test_mistakes_are_explained(seen):
    assert 'No symbol "nonesuch" in the frames of thread 2' in seen["weft print 2 nonesuch"]
    assert "not allowed" in seen["weft print 2 secret = 5"]
    assert seen["weft print 2 opaque(1)"].startswith("weft: ")
    assert "has only frames 0 to" in seen["weft locals 2:99"]
    assert "has ended" in seen["weft locals 9"]
    assert "no thread '99'" in seen["weft bt 99"]
    assert "is running, so it has no saved frame" in seen["weft stack 1"]


def test_completion(seen):
    assert [seen[f"complete weft {each}"] for each in ("bt s", "bt 2 f", "q")] == [
        "weft bt second", "weft bt 2 full", "weft queues"]


def test_looking_changes_nothing(live):
    before, after = live.all(SNAPSHOT)
    assert int(before) == int(after)
    assert live["frame"].startswith("#1 ") and "main_local" in live["info display"]
    assert "exited normally" in live.all("continue")[-1]
    assert not any("warning" in live[command] for command in LOOKS)


@pytest.mark.native
@pytest.mark.parametrize("stacks", ["private", "shared"])
def test_ten_thousand_threads(stacks):
    # gdb's own processor time, which a busy machine does not stretch much.
    clock = "python import time; print(time.process_time())"
    session = debug("zoo_O2", ["break all_in_place", START, clock, "weft threads all", clock,
                               "weft threads", "weft bt extra"], stacks, "10000")
    extra = [row for row in table(session["weft threads all"]).values() if row["name"] == "extra"]
    assert len(extra) == 10_000
    assert re.search(r" 11\.\.10010 +extra \(10,000 threads\) +parked", session["weft threads"])
    assert len(session["weft threads"].splitlines()) < 20
    place = f"wait_for_signal at zoo.cpp:{zoo_line('condition')}"
    assert {row["where"] for row in extra} == {place}
    start, end = map(float, session.all(clock))
    print(f"weft threads took {end - start:.2f} s")
    assert end - start < 5
    assert "10000 threads are named" in session["weft bt extra"]
