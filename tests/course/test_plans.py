"""Each command in the syllabus's plans for teachers shows what the plan counts on."""

import re

import pytest

from course import markdown
from course.step import ROOT
from course.terminal import Terminal

SYLLABUS = (ROOT / "steps/README.md").read_text("utf-8")
[PLANS] = [section for section in markdown.sections(SYLLABUS) if "### One lecture" in section]
COMMANDS = sorted({span for _, span in markdown.code_spans(PLANS) if span.startswith("make ")})

SHOWS = {
    "make build-01 build-02 build-03 build-07 build-10": r"\A\Z",
    "make run-01": "ping 1 pong 100 ping 2",
    "make gdb-01": "weft_switch .* in pong",
    "make run-02": "ant says a ox says o",
    "make run-02 ARGS=sleep": "ant says t ox says o",
    "make run-03": "money was lost .* correct",
    "make plot-07": "Drew build/plots/07.png",
    "make plot-10": "Drew build/plots/10.png",
    "make bug-forgotten_register": r"1 \+ 1 = 2\b",
    "make bug-forgotten_register O2=1": r"1 \+ 1 = 2000",
    "make bug-misaligned_stack": "SIGSEGV|SIGBUS|Segmentation fault|Bus error",
    "make check-01": "FAIL .* make hint-01",
    "make check-02": "FAIL .* make hint-02",
    "make progress": "not started",
}
THEN = {"make gdb-01": ["continue", "continue", "backtrace"]}  # to the third stop


@pytest.mark.parametrize("command", COMMANDS)
def test_command_shows_its_point(command, build, tmp_path):
    with Terminal(tmp_path, build, "") as terminal:
        output, _ = terminal.type(f"$ {command}", MINE=str(tmp_path / "mine"))
        for line in THEN.get(command, []):
            output, _ = terminal.type(f"(gdb) {line}")
    assert re.search(SHOWS[command], " ".join(" ".join(output).split())), "\n".join(output)


def test_the_plans_still_have_every_demonstration():
    assert set(COMMANDS) == set(SHOWS)
