"""The README's `weft` commands work as they are typed."""

import re

from course.step import ROOT
from course.terminal import Terminal

COMMANDS = re.findall(r"^(?:tools/bin/weft|WEFT_)[^#\n]*", (ROOT / "README.md").read_text("utf-8"),
                      re.MULTILINE)
FAILING = {"weft explore": "the program deadlocks", "WEFT_SCHEDULE": "weft: deadlock"}


def test_each_command_works_after_those_before_it(build, tmp_path):
    with Terminal(tmp_path, build, "") as terminal:
        for command in COMMANDS:
            lines, failed = terminal.type(f"$ {command}")
            output = "\n".join(lines)
            said = [text for start, text in FAILING.items() if start in command]
            assert failed == bool(said) and all(text in output for text in said), (command, output)
    made = {name for command in COMMANDS for name in re.findall(r"(?:-o |TRACE=)(\S+)", command)}
    assert "run.png" in made and all((tmp_path / name).stat().st_size for name in made)
