"""Every step builds from what it declares and runs, and every lesson tells the truth."""

import os
import re
import subprocess
from pathlib import Path

from course import markdown, markup
from course.lesson import review
from course.step import ROOT

KERNEL = ROOT / "src/weft"
LAYERS = [*os.environ["WEFT_LAYERS"].split(","), "hooks"]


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
    assert {block.kind for block in markup.parse(text).blocks} >= {"quote", "run", "figure"}
    assert f"make gdb-{step.number}" in text
    assert any("exercise" in heading.lower() for heading in markdown.headings(text))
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


def layers_open_to(step):
    """Its prefix of the kernel, and what stands beside that."""
    prefix = LAYERS[:LAYERS.index(*step.setting("LAYER")) + 1]
    beside = {"sched": ["inspect", "task"], "sync": ["locks", "policy", "explore"]}
    return {*prefix, *(layer for core in prefix for layer in beside.get(core, []))}


def compiled_for(step):
    """The source files that go into its main program, or into a library of that."""
    commands = subprocess.check_output(
        ["ninja", "-C", step.build, "-t", "commands", f"step{step.number}"], text=True)
    return [Path(name) for name in re.findall(r' -c "?([^"\n]+)', commands)]


def is_posix(step):
    """`weft cc` builds such a step, with the library that ships."""
    return step.setting("LAYER") == ["posix"]


def test_step_links_its_prefix_of_the_kernel_and_no_more(step):
    if is_posix(step):
        assert b" weft_scheduled_preemption" in subprocess.check_output(["nm", step.command([])[0]])
        return
    kernel = {path for path in compiled_for(step) if KERNEL in path.parents}
    assert kernel == {path for layer in layers_open_to(step)
                      for path in KERNEL.glob(f"{layer}/*.cpp")}

    # An archive would have given the linker only the files that something refers to.
    symbols = subprocess.check_output(["readelf", "-sW", step.command([])[0]], text=True)
    linked = set(re.findall(r" FILE .* (\S+)$", symbols, re.MULTILINE))
    assert {path.name for path in kernel if path.parent.name == "inspect"} <= linked


def test_step_includes_no_later_layer(step):
    if is_posix(step):
        assert not any("<weft/" in path.read_text("utf-8") for path in step.folder.glob("*.[ch]"))
        return
    headers = {"weft/weft.hpp": "runtime", "st.h": "compat", "co_routine.h": "compat"}
    files = {*compiled_for(step), *step.folder.glob("*.h*"), *step.folder.glob("*/*.hpp")}
    text = "".join(path.read_text("utf-8") for path in files if KERNEL not in path.parents)
    used = {*re.findall(r"^#include <weft/(\w+)/", text, re.MULTILINE),
            *(layer for header, layer in headers.items() if f"#include <{header}>" in text)}
    assert used and used <= layers_open_to(step)


def test_figures_are_small():
    """They are redrawn often, and every version stays in the history."""
    sizes = [path.stat().st_size for path in ROOT.glob("steps/**/*.svg")]
    assert sum(sizes) / len(sizes) < 12_500


def test_syllabus_is_true(build):
    faults = review(ROOT / "steps/README.md", build)
    assert not faults, "\n".join(faults)
