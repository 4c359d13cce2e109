"""The project as a learner meets it: their files, and the make targets."""

import re

import pytest
from kernel_mistakes import HAND_OVER
from kernel_variants import TEXT, edited, failures, switch_text, write_kernel

from course import references
from course.project import HANDOUT
from course.project.building import FUNCTIONS
from course.project.kernel import Kernel
from course.project.milestones import MILESTONES

pytest_plugins = ["kernel_fixtures"]


def in_milestone_1(check):
    return check.milestone.number == 1


def test_an_empty_file_scores_nothing_and_is_never_overwritten(make, mine):
    passed, output = make("check-kernel")
    assert not passed and re.search(r"\n0 of \d+ points", output)
    assert (mine / "kernel.c").read_bytes() == b""
    (mine / "kernel.c").write_bytes(b"int broken(\n")
    passed, output = make("check-kernel")
    assert not passed and "kernel.c:" in output and "error" in output
    assert (mine / "kernel.c").read_bytes() == b"int broken(\n"


def test_a_kernel_may_not_include_the_reference(grader, mine, toolchain):
    kernel = write_kernel(mine, toolchain.machine, text='#include "reference/kernel.c"\n')
    results = list(grader.grade(kernel))
    assert not any(result.points for result in results)
    assert "it includes steps/project/reference/kernel.c" in results[0].diagnosis


def test_functions_that_do_nothing_score_nothing(grader, mine):
    mine.mkdir()
    text = "".join(f"long {name}() {{ return 0; }}\n" for name in FUNCTIONS)
    (mine / "kernel.c").write_text(text)
    results = grader.grade(Kernel.in_folder(mine))
    assert [result.check.name for result in results if result.points] == []


def test_a_kernel_that_has_reached_milestone_2_is_graded_so_far(make, mine, toolchain):
    start = ("int st_init(void) {\n  if (current) return 0;\n  init_link(&run_queue, NULL);\n"
             "  init_links(current = &primordial);\n  living_threads = 1;\n  return 0;\n}\n")
    text = TEXT[:TEXT.index("// ---- Sleep")] + start
    no_idle_turns = (" || ++switches_since_idle > switches_per_idle_turn", "")
    write_kernel(mine, toolchain.machine, no_idle_turns, text=text)
    passed, output = make("check-kernel")
    assert not passed and len(re.findall(r"^[12] .* (\d+) of \1$", output, re.MULTILINE)) == 2
    assert output.count("not started") == 4 and "hint-kernel MILESTONE=3" in output
    passed, output = make("my-run-kernel")
    assert passed and "wasp says p" in output
    assert re.search("your own kernel +milestone 3 not started", make("progress")[1])
    (mine / "kernel.c").write_text("// afresh")
    assert re.search("your own kernel +changed", make("progress")[1])


def test_a_milestone_half_written_names_what_is_missing(grader, mine, toolchain):
    kernel = write_kernel(mine, toolchain.machine, ("int st_mutex_unlock(", "int later("))
    results = list(grader.grade(kernel, lambda check: check.milestone.number == 4))
    assert results[0].points and "st_mutex_unlock is not defined yet" in failures(results)[0]


def test_a_failure_is_shown_with_its_line(make, mine, toolchain):
    write_kernel(mine, toolchain.machine, (HAND_OVER, "*(volatile int*)8 = 0;"))
    line = TEXT[:TEXT.index(HAND_OVER)].count("\n") + 1
    passed, output = make("check-kernel", "MILESTONE=4")
    assert not passed and output.count(f"at {mine}/kernel.c:{line}\n") == 1
    assert "my-gdb-kernel CHECK=4.7" in output


def test_files_may_have_crlf_and_a_byte_order_mark(grader, mine, toolchain):
    for file in write_kernel(mine, toolchain.machine).files:
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert failures(grader.grade(Kernel.in_folder(mine), in_milestone_1)) == []


def test_cpp_and_a_switch_of_ones_own(grader, mine, toolchain):
    write_kernel(mine, toolchain.machine, text="")
    (mine / "01_switch.S").write_text("not assembly")
    (mine / "kernel.S").write_text(switch_text(toolchain.machine), encoding="utf-8-sig")
    text = re.sub(r"(\w+\*?) (\w+) = (malloc|calloc|mmap)\(", r"\1 \2 = (\1)\3(", TEXT)
    many_names = "".join(f"void {'long_' * 200}{number}() {{}}\n" for number in range(100))
    (mine / "kernel.cpp").write_text(edited(many_names + text, (
        "void weft_switch", 'extern "C" void weft_switch', ".data.ptr = fd", ".data = {fd}",
        "(ready[i].data.ptr", "((st_netfd_t)ready[i].data.ptr")))
    assert failures(grader.grade(Kernel.in_folder(mine), in_milestone_1, ("-O0",))) == []


@pytest.mark.parametrize("name, text, says", [
    ("kernel.c", "int main(void) { return 0; }", "it defines main"),
    ("kernel.c", "void swapcontext(); int st_init(void) { swapcontext(); return 0; }",
     "a switch of your own"),
    ("kernel.c", "void weft_switch(); int st_init(void) { weft_switch(); return 0; }",
     "there is no weft_switch"),
    ("kernel.c", "int helper(void); int st_init(void) { return helper(); }",
     "it uses helper, which nothing defines"),
    ("kernel.cpp", "int st_init() { return 0; }", "st_init is a C++ function"),
    ("kernel.cpp", 'void weft_switch(); extern "C" int st_init() { weft_switch(); return 0; }',
     'needs extern "C"'),
])
def test_a_kernel_that_cannot_be_linked_is_told_why(grader, mine, name, text, says):
    mine.mkdir()
    (mine / name).write_text(text)
    results = list(grader.grade(Kernel.in_folder(mine)))
    assert len(results) == len(grader.checks) and all(says in each.diagnosis for each in results)


def test_hints_come_one_at_a_time(make):
    assert all(len(milestone.hints()) >= 3 for milestone in MILESTONES)
    for count in (1, 2):
        assert make("hint-kernel", "MILESTONE=5")[1].count("Hint ") == count


def test_handout_is_true():
    page = HANDOUT / "README.md"
    text = page.read_text("utf-8")
    faults = [fault for _, fault in references.faults(page, text, set())]
    assert [fault for fault in faults if not re.search("has no name|steps/mine", fault)] == []
    for milestone, section in zip(MILESTONES, text.split("\n## Milestone ")[1:], strict=True):
        assert tuple(sorted(re.findall(r"^\| `\w+ (st_\w+)\(", section, re.MULTILINE))) \
            == tuple(sorted(milestone.functions))
    assert f"{len(FUNCTIONS)} functions" in text
