"""What `weft xray` records, of right switches and wrong ones."""

import json
import subprocess
from xml.etree import ElementTree

import pytest

from driver import ARM, FRAME_BYTES, ROOT, SP, START, debug, record, run_xray, slots

PRESERVED = [*(f"x{n}" for n in range(19, 30)), *(f"d{n}" for n in range(8, 16))] if ARM \
    else ["rbp", "rbx", "r12", "r13", "r14", "r15"]


def at(recording, landmark):
    return [step for step in recording["steps"] if landmark in step["landmarks"]]


def registers(step):
    return {each["name"]: each["value"] for each in step["registers"]}


def labelled(panel, part="stack"):
    return {slot["label"]: slot["value"] for slot in panel[part] if slot["label"]}


def check_values(recording, part="stack"):
    """The old registers end in the old thread's slots, and the new ones come from the other's."""
    [start], [moved] = at(recording, "start"), at(recording, "moved")
    last = [step for step in recording["steps"] if step["function"].startswith("weft_")][-1]
    old, new = (labelled(panel, part) for panel in moved["panels"])
    for name in PRESERVED:
        assert old[name] == registers(start)[name] and new[name] == registers(last)[name]
    assert [step["side"] for step in recording["steps"]] == sorted(
        step["side"] for step in recording["steps"])
    assert (at(recording, "saved")[0]["side"], moved["side"]) == (0, 1)
    assert recording["faults"] == []


def test_a_switch_in_every_form(tmp_path):
    recording = record(tmp_path, "step01", "--switch=3", "-o", tmp_path / "new folder/f.svg",
                       "-o", tmp_path / "x.txt", "--step=moved", "--step=2")
    assert recording["title"] == "Switch 3: thread 3 → thread 2"
    assert recording["afterwards"] == "The program then ran on to its next switch."
    check_values(recording)
    [saved], [moved], [end] = (at(recording, name) for name in ("saved", "moved", "end"))
    assert [labelled(panel, "kept")["stack pointer"] for panel in moved["panels"]] == [
        saved["sp"], moved["sp"]]
    assert int(end["sp"], 16) == int(moved["sp"], 16) + FRAME_BYTES
    assert registers(end)["pc"] == labelled(moved["panels"][1])["return address"]
    assert moved["instruction"] == ("mov sp, x10" if ARM else "mov (%rsi),%rsp")
    assert "now we are the other thread" in moved["source"]
    for before, step in zip(recording["steps"], recording["steps"][1:]):
        assert {each["name"] for each in step["registers"] if each["changed"]} == {
            name for name, value in registers(step).items() if value != registers(before)[name]}

    figure = ElementTree.parse(tmp_path / "new folder/f-moved.svg").getroot()
    assert {moved["instruction"], moved["sp"], "thread 2: running"} <= set(figure.itertext())
    assert (tmp_path / "new folder/f-2.svg").exists()
    text = (tmp_path / "x.txt").read_text("utf-8")
    assert f"{SP}={moved['sp']}" in text and f"sp ->  {moved['sp']}" in text


def test_each_register_that_is_written_is_marked_even_if_it_keeps_its_value(tmp_path):
    recording = record(tmp_path, "step01", "--switch=3")
    marks = [each for step in recording["steps"] for each in step["registers"] if each["written"]]
    assert sorted(each["name"] for each in marks if each["name"] in PRESERVED) == sorted(PRESERVED)
    assert ARM or [each["changed"] for each in marks if each["name"] == "mxcsr"] == [False]
    old, new = (labelled(panel)[PRESERVED[1]] for panel in at(recording, "moved")[0]["panels"])
    assert (old, new) == ("0x3333", "0x2222")


def test_save_and_restore(tmp_path):
    recording = record(tmp_path, "step04", "--switch=3")
    check_values(recording, "kept")
    assert {"weft_save", "swap_buffers", "weft_restore"} == {
        step["function"] for step in recording["steps"]}


def test_a_new_thread_and_a_time_slice(tmp_path):
    assert record(tmp_path, "step02")["steps"][-1]["caption"].startswith("Calls thread_main")
    done = run_xray(["step03"], "--switch=3", clock="real")
    assert "Switch 3: " in done.stdout and "Restores" in done.stdout


def test_by_way_of_the_mover(tmp_path):
    recording = record(tmp_path, "zoo_so", "--switch=4", arguments=["shared"])
    assert [[panel["title"] for panel in step["panels"]] for step in at(recording, "moved")] == [
        ['thread 2 "first"', "the mover"], ["the mover", 'thread 3 "second"']]
    assert recording["faults"] == [] and len(at(recording, "end")) == 1


def test_at_the_prompt(tmp_path):
    session = debug("zoo_O2", ["weft break-switch 13", START,
                               "weft stack 1", f"weft xray {tmp_path}/here.json", "weft bt"])
    recording = json.loads((tmp_path / "here.json").read_text("utf-8"))
    check_values(recording)
    seen = labelled(at(recording, "moved")[0]["panels"][1])
    assert all(int(seen[name], 16) == slots(session["weft stack 1"])[name][1] for name in PRESERVED)
    assert session["weft bt"].startswith('thread 1 "main", running')


@pytest.mark.parametrize("name, faults", [
    ("forgetful", ["No instruction saved x19, x20, x29 and x30.", "No instruction restored x19"]
     if ARM else ["No instruction saved rbx.", "No instruction restored rbx", "SIGSEGV in 0x0"]),
    ("swapped", ["loads x20 from a slot in which this switch saves x19" if ARM
                 else "`pop %r14` loads r14 from a slot in which this switch saves r15"]),
    ("lost", ["did not end on the stack of thread 2", "crashed"])])
def test_a_broken_switch(name, faults, tmp_path):
    recording = record(tmp_path, name, "-o", tmp_path / "end.svg", "--step=end")
    assert all(any(fault in each for each in recording["faults"]) for fault in faults), \
        recording["faults"]
    assert recording["faults"][0] in "".join(ElementTree.parse(tmp_path / "end.svg").getroot()
                                             .itertext())
    assert (at(recording, "moved")[0]["side"] is None) == (name == "lost")


@pytest.mark.native
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_home_made_switch(tmp_path, level):
    subprocess.run(["c++", level, "-g", ROOT / "steps/gallery/forgotten_register/main.cpp",
                    "-o", tmp_path / "bug"], check=True)
    recording = record(tmp_path, str(tmp_path / "bug"))
    assert "has called my_switch" in recording["steps"][0]["caption"]
    assert recording["faults"][0] == f"No instruction saved {'x19' if ARM else 'rbx'}."


@pytest.mark.native
def test_a_program_that_never_stops(tmp_path):
    recording = record(tmp_path, "two_schedulers", "--switch=2")
    assert recording["faults"] == [] and "was ended" in recording["afterwards"]
    done = run_xray(["two_schedulers"], "--switch=3", "--timeout=1")
    assert done.stderr == "weft: the program did not reach switch 3 in 1 s\n"


@pytest.mark.native
@pytest.mark.parametrize("command, options, message", [
    (["step01"], ["--switch=99"], "the program ended before switch 99"),
    (["step01"], ["--step=99"], "has no step '99'"),
    (["lost"], ["--switch=5"], "try --switch 1"),
    (["no_weft"], [], "does not use Weft"),
    (["step01"], ["-o", "picture.png"], "end it in .html"),
    (["/no/such/program"], [], "No such file"),
    ([__file__], [], "is not a compiled program")])
def test_errors(command, options, message):
    done = run_xray(command, *options)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
