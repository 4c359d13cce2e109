"""The `weft` command as a program."""

import json
import os
import pty
import re
import subprocess
import sys
import termios
from pathlib import Path

import numpy as np
import pytest
from trace_writer import SWITCH, echo_server, header

from course import markdown
from weft.trace.format import RECORD

SOURCE = Path(__file__).resolve().parents[2]
WEFT = SOURCE / "tools" / "bin" / "weft"


@pytest.fixture(scope="module")
def long_trace(tmp_path_factory):
    """300,000 switches among 70,000 threads, more than 16 bits can number."""
    records, number = np.zeros(300_000, RECORD), np.arange(300_000)
    records["time"], records["kind"], records["b"] = number * 10, SWITCH, number + 1
    records["thread"], records["a"] = 1 + number % 70_000, 1 + (number + 1) % 70_000
    path = tmp_path_factory.mktemp("long") / "t"
    path.write_bytes(header(len(records), 1 << 20) + records.tobytes())
    return path


def test_help_needs_no_numpy():
    check = "import sys, weft.cli; weft.cli.main(['--help']); print('numpy' in sys.modules)"
    out = subprocess.check_output([sys.executable, "-c", check], text=True, cwd=SOURCE / "tools")
    assert "  plot " in out and out.endswith("False\n")


def test_an_unknown_command_lists_the_real_ones(weft_command):
    assert "there are dump, plot" in weft_command("dumb", status=1).err


def test_dump_answers_before_it_has_read_the_file_and_stops_quietly(long_trace, tmp_path):
    # Had it read as far as this bad last record, it would refuse the file.
    (tmp_path / "t").write_bytes(long_trace.read_bytes()[:-32] + bytes(32))
    with subprocess.Popen([WEFT, "dump", tmp_path / "t"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as dump:
        assert "switch 1:" in dump.stdout.readline() + dump.stdout.readline()
        dump.stdout.close()
        assert (dump.stderr.read(), dump.wait()) == ("", 0)


def test_a_name_that_the_locale_lacks_is_spelled_out(tmp_path):
    out = subprocess.check_output([WEFT, "dump", echo_server(["工"]).save(tmp_path / "t")],
                                  env={"PYTHONIOENCODING": "latin-1"})
    assert b"creates \\u5de5 #2" in out


def test_the_manuals_python_example_runs(tmp_path, monkeypatch, capsys):
    manual = (SOURCE / "docs" / "visualizer.md").read_text()
    example, = (fence.content for fence in markdown.fences(manual, "python"))
    monkeypatch.chdir(tmp_path)
    echo_server(["client 1", "client 2"]).save(tmp_path / "run.trace")
    exec(example, {})
    assert "[2]" in capsys.readouterr().out and (tmp_path / "mine.png").exists()


def test_dump_merges_processes_by_time(weft_command, tmp_path):
    echo_server(step=70).save(tmp_path / "t.1")
    trace = echo_server().save(tmp_path / "t", siblings=1)
    out = weft_command("dump", trace, "--format", "jsonl").out
    events = [json.loads(line) for line in out.splitlines()]
    assert sorted(event["process"] for event in events) == [0] * 54 + [1] * 54
    assert events == sorted(events, key=lambda event: event["time_ns"])


def test_long_work_shows_progress_only_on_a_terminal(weft_command, long_trace):
    quiet = weft_command("report", long_trace, "--threads", "69999-70000")
    assert quiet.err == "" and re.search(r"thread #70000 +40 ns", quiet.out)

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen([WEFT, "report", long_trace], stdout=subprocess.DEVNULL, stderr=terminal):
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError):  # How a terminal says that its program has ended.
            while True:
                shown += os.read(screen, 4096)
    os.close(screen)
    assert b"finding states" in shown and b"%|" in shown
