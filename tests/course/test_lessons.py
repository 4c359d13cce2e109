"""Every step builds from what it declares and runs, and every lesson tells the truth."""

import json
import re
import shlex
import subprocess

import pytest

from course import markup
from course.lesson import review
from course.step import ROOT


def lesson(step):
    return (step.folder / "README.md").read_text(encoding="utf-8")


def is_replayed(step, typed):
    """Whether test_lesson_is_true types this already, on any processor."""
    return any(typed in block.body and not re.search("x86_64|aarch64", block.request)
               for block in markup.parse(lesson(step)).blocks if block.kind == "run")


def test_lesson_is_true(step):
    """This includes what it shows of `make run-NN`, at -O0 and at -O2."""
    faults = review(step.folder / "README.md", step.build)
    assert not faults, "\n".join(faults)


def test_program_and_walk_work(step, terminal):
    assert terminal.has_twin
    run, walk = f"$ make run-{step.number}", f"$ make gdb-{step.number}"
    for suffix in () if is_replayed(step, run) else ("", "_O2"):
        output, failed = terminal.type(run, WEFT_STEP_SUFFIX=suffix)
        assert output and not failed, "\n".join(output)
    if not is_replayed(step, walk):
        output, failed = terminal.type(walk)
        assert not failed, "\n".join(output)
        assert terminal.type("(gdb) frame")[0][0].startswith("#"), "the walk stopped nowhere"


def test_lesson_has_all_its_parts(step):
    text = lesson(step)
    assert {block.kind for block in markup.parse(text).blocks} == {"quote", "run", "figure"}
    assert f"make gdb-{step.number}" in text
    assert re.search("^## .*exercise", text, re.MULTILINE | re.IGNORECASE)
    if (step.folder / "exercise").exists():
        assert f"make check-{step.number}" in text and "(exercise/README.md)" in text
    assert f"({step.folder.name}/README.md)" in (ROOT / "steps/README.md").read_text("utf-8")


def test_step_includes_no_undeclared_file_from_outside_its_folder(step):
    declared = {(step.folder / name).resolve() for name in step.setting("FILES")}
    assert declared
    for file in declared:
        for name in re.findall(r'^#include "(.*)"', file.read_text("utf-8"), re.MULTILINE):
            included = (file.parent / name).resolve()
            assert included in declared or step.folder in included.parents, f"{file}: {name}"


@pytest.mark.parametrize("header, visible", [
    ("weft/stack/guard.hpp", True), ("weft/sched/thread.hpp", False),
    ("weft/weft.hpp", False), ("st.h", False)])
def test_step_05_sees_no_later_layer(build, header, visible):
    commands = json.loads((build / "compile_commands.json").read_text("utf-8"))
    command = next(entry["command"] for entry in commands if "/step05.dir/" in entry["command"])
    compiler, *flags = shlex.split(command)
    flags = [flag for flag in flags if flag.startswith(("-I", "-std"))]
    found = subprocess.run([compiler, *flags, "-M", "-xc++", "-"], input=f"#include <{header}>",
                           capture_output=True, text=True).stdout
    # The system may have an st.h, or an installed Weft, of its own.
    places = [str(build / "steps/include"), str(ROOT / "src")]
    assert any(place in found.replace("\\ ", " ") for place in places) == visible


def test_syllabus_is_true(build):
    faults = review(ROOT / "steps/README.md", build)
    assert not faults, "\n".join(faults)
