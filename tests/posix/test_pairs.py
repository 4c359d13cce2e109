"""Each bug is found, shrunk and replayed, and the same program without it is not accused."""

import os
import re
import signal
import subprocess

import pytest

ABORTS = -signal.SIGABRT
# What `weft explore` says, the fewest preemptions that it takes, and the status of a replay.
PAIRS = {
    "lost_update": ("fails an assertion", 1, ABORTS),
    "three_preemptions": ("fails an assertion", 3, ABORTS),
    "twenty_alike": ("fails an assertion", 1, ABORTS),
    "philosophers": ("deadlocks", 1, ABORTS),
    "barging": ("fails an assertion", 0, ABORTS),
    "signal_order": ("deadlocks", 0, ABORTS),
    "livelock": ("never ends", 1, ABORTS),
    "exit_status": ("exits with status 3", 0, 3),
    "standard": ("fails an assertion", 2, ABORTS),
    "native": ("aborts", 0, ABORTS),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_bug_is_found_shrunk_and_replayed(name, built, weft, tmp_path):
    how, preemptions, status = PAIRS[name]
    schedule = tmp_path / "bad.schedule"
    found = weft("explore", "--runs", 10_000, "--limit", 1, "-o", schedule, built(name), "bug")
    assert found.returncode == 1, found.stdout + found.stderr
    assert f"the program {how}.\n" in found.stdout
    assert f"\nIt takes {preemptions} preemption" in found.stdout
    assert found.stdout.count("is PREEMPTED") == preemptions

    # With no PATH, a deadlock's message does not wait for addr2line.
    replays = [subprocess.run([built(name), "bug"], env={"WEFT_SCHEDULE": schedule, "PATH": "/"},
                              capture_output=True, timeout=60) for _ in range(100)]
    assert {replay.returncode for replay in replays} == {status}
    assert len({re.sub(rb"0x\w+", b"", each.stdout + each.stderr) for each in replays}) == 1


@pytest.mark.parametrize("name", PAIRS)
def test_without_it_nothing_is_found(name, built, weft, tmp_path):
    found = weft("explore", "--runs", 1000, "-o", tmp_path / "none", "--", built(name), "fixed")
    assert found.returncode == 0, found.stdout + found.stderr
    assert "No failure in 1,000 schedules" in found.stdout and "proves nothing" in found.stdout
    assert "can be lost" not in found.stdout and not os.listdir(tmp_path)


def test_the_story_is_in_the_users_names_and_lines(built, weft):
    story = weft("explore", "--", built("lost_update"), "bug").stdout
    assert re.search(r"add #(\d) +reads counter \(0\) at lost_update.c:11\n"
                     r" +is PREEMPTED at lost_update.c:11\n(.*\n)+"
                     r" +add #\1 +writes counter = 1 at lost_update.c:11\n", story), story


def test_the_story_looks_past_the_standard_library(built, weft):
    story = weft("explore", "--", built("standard"), "bug").stdout
    assert re.search(r"consume #\d +locks mutex lock at standard.cpp:24", story), story
    assert set(re.findall(r" at ([\w.+]+):\d+", story)) == {"standard.cpp"}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_call_does_what_posix_says(level, built, weft):
    command = [built("calls", level), "fixed"]
    assert subprocess.run(command, capture_output=True, timeout=60).stdout == b"all passed\n"
    found = weft("explore", "--runs", 300, "--", *command)
    assert found.returncode == 0 and "300  all passed\n" in found.stdout, found.stdout


def test_by_itself_a_program_loses_updates_the_same_way_every_time(built):
    outputs = {subprocess.check_output([built("lost_update"), "bug", "1000", "quietly"])
               for _ in range(20)}
    [output] = outputs
    assert 1000 <= int(output.split()[1]) < 2000
