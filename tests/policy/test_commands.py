"""WEFT_POLICY and its kin, and `weft compare`."""

import re
import subprocess
import sys

import pytest

CONVOY = ["$long$ <b>,0,0,100", "_short,1,10,10"]


@pytest.fixture
def compare(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "weft", "compare", "-o", "out.svg", *arguments]
        return subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)
    return run


@pytest.mark.parametrize("settings, words", [
    ({"WEFT_POLICY": "sjf"}, "sjf is not one of fifo, rr, priority, mlfq, fair and random"),
    *(({"WEFT_POLICY": "rr", "WEFT_SLICE": text}, f"WEFT_SLICE={text} is not a time")
      for text in ("10", "0ms", "-1ms", "ms", "nans", "1e30s")),
    ({"WEFT_POLICY": "random", "WEFT_SEED": "-1"}, "WEFT_SEED=-1 is not a whole number"),
])
def test_a_bad_setting_names_the_choices(settings, words, jobs_program):
    result = subprocess.run([jobs_program, *CONVOY], env=settings, text=True, capture_output=True)
    assert result.returncode == 2 and words in result.stderr


@pytest.mark.parametrize("length", ["2.5 MS", "2500us", "2500µs", "0.0025s\r"])
def test_settings_may_be_typed_loosely(length, run_jobs):
    process = run_jobs([(0, 0, 5), (0, 0, 5)], WEFT_POLICY=" RR\r", WEFT_SLICE=length)
    assert 2_500_000 in process.time


def test_compare_draws_each_policy_with_its_figures(compare, jobs_program, tmp_path):
    result = compare("--policies", "own, rr:50ms,priority", "--", jobs_program, *CONVOY)
    assert [line.split()[1:] for line in result.stdout.splitlines() if "_short" in line] == [
        "10 ms 90 ms 100 ms 90 ms 0".split(), "10 ms 40 ms 50 ms 40 ms 0".split(),
        "10 ms 0 s 10 ms 0 s 0".split()]
    picture = (tmp_path / "out.svg").read_text()
    for text in ("fifo", "rr:50ms", "45 ms", "$long$ &lt;b&gt;", "_short"):
        assert f">{text}<" in picture
    assert min(map(float, re.findall(r"font(?:-size)?:\D*([\d.]+)px", picture))) >= 160


def test_compare_tells_like_names_apart_and_notices_other_arrivals(compare, jobs_program):
    same = compare("--policies", "fifo,rr", "--", jobs_program, "a,0,0,5", "a,0,0,5")
    assert "a #2" in same.stdout and "a #3" in same.stdout and same.stderr == ""
    script = 'exec "$0" a,0,${#WEFT_POLICY},5'
    assert "arrive at different times" in compare(
        "--policies", "fifo,rr", "--", "sh", "-c", script, jobs_program).stderr


@pytest.mark.parametrize("arguments, words", [
    (["--policies", "sjf", "--", "JOBS", *CONVOY], "one of fifo, rr"),
    (["--", "JOBS"], "no trace"),
    (["--", "JOBS", "sleeper,0,5"], "weft::work"),
    (["--seconds", "0.2", "--", "sleep", "60"], "had not ended after 0.2 s"),
    (["--", "./missing"], "./missing: No such file"),
])
def test_compare_says_what_is_wrong(arguments, words, compare, jobs_program, tmp_path):
    result = compare(*(jobs_program if each == "JOBS" else each for each in arguments))
    assert result.returncode == 1 and words in result.stderr
    assert not (tmp_path / "out.svg").exists()
