"""A thread's name stays text in every output. The page's share is in test_page.py."""

import csv
import io
import json
import subprocess
from xml.etree import ElementTree

import pytest
from trace_writer import MARK, Writer, echo_server

from weft.plot import fonts
from weft.text import duration, placed

NAMES = ["工人", 'say "hi", bob', "<script>a</script>", "$x$ $\\frac$", "=1+1", "\x1b[2J\nup"]
SHOWN = NAMES[:-1] + ["\\x1b[2J\\nup"]


@pytest.fixture
def awkward(tmp_path):
    return echo_server(NAMES, rounds=1).save(tmp_path / "t")


@pytest.mark.parametrize("command", ["dump", "report"])
def test_text_spells_out_control_characters(weft_command, awkward, command):
    out = weft_command(command, awkward).out
    assert all(name in out for name in SHOWN) and "\x1b" not in out


def test_csv_has_no_cell_that_a_spreadsheet_would_run(weft_command, awkward):
    rows = list(csv.DictReader(io.StringIO(weft_command("dump", awkward, "--format", "csv").out)))
    assert [row["text"] for row in rows if row["kind"] == "name"] == [
        "'=1+1" if name == "=1+1" else name for name in SHOWN]
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_json_keeps_names_exactly(weft_command, awkward, tmp_path):
    lines = weft_command("dump", awkward, "--format", "jsonl").out.splitlines()
    assert [e["text"] for e in map(json.loads, lines) if e["kind"] == "name"] == NAMES
    report = json.loads(weft_command("report", awkward, "--format", "json").out)
    assert [thread["name"] for thread in report["processes"][0]["threads"]][1:] == NAMES
    weft_command("export", awkward, "-o", tmp_path / "e.json")
    events = json.loads((tmp_path / "e.json").read_text())["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "i"] == NAMES


def test_pictures_show_names_as_they_are(weft_command, awkward, tmp_path):
    for name in ("p.svg", "p.pdf"):
        assert not weft_command("plot", awkward, "-o", tmp_path / name, "--title", "$a^$ 线").err
    svg = set(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
    pdf = subprocess.check_output(["pdftotext", tmp_path / "p.pdf", "-"], text=True)
    for text in ["$a^$ 线", *(f"{name} #{id}" for id, name in enumerate(SHOWN, 2))]:
        assert text in svg and text.replace(" ", "") in pdf.replace(" ", "")


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_character_that_no_font_has_gives_one_note(weft_command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # Without fontconfig, only matplotlib's own font is found.
    monkeypatch.setattr(fonts, "_fallbacks", {})
    trace = echo_server(["缺字"]).save(tmp_path / "t")
    error = weft_command("plot", trace, "-o", tmp_path / "p.png").err
    assert error.count("\n") == 1 and "no installed font has '字缺'" in error


def test_long_and_broken_text_survives_batches(weft_command, tmp_path):
    trace = Writer()
    texts = [f"{number:04}" * 256 for number in range(80)]
    for text in texts:
        trace.text(MARK, text)
    path = trace.text(MARK, b"caf\xe9").save(tmp_path / "t")
    events = map(json.loads, weft_command("dump", path, "--format", "jsonl").out.splitlines())
    assert [event["text"] for event in events if event["kind"] == "mark"] == texts + ["caf\ufffd"]


def test_durations_round_into_the_next_unit():
    assert list(map(duration, (0, 999, 999_999, 1_234_567, 120 * 10**9))) == [
        "0 s", "999 ns", "1 ms", "1.23 ms", "120 s"]


def test_a_place_is_not_given_twice_or_run_into_another():
    assert placed("condition 1 at a.c:3", "a.c:3", "pop") == "condition 1 at a.c:3 in pop"
    assert placed("mutex 1 at a.c:3", "a.c:9") == "mutex 1 at a.c:3, waiting at a.c:9"
