"""The grader as learners and autograders use it. Exercise 02 is the quickest one in C++."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from course.grader import ROOT
from course.grader.limits import run_limited

RIGHT = (Path(__file__).parent / "answers/02.cpp").read_text()
HERE = "  weft::SavedFrame frame = {};\n"
LINE = RIGHT[:RIGHT.index(HERE)].count("\n") + 1


@pytest.fixture
def practice(build_dir, tmp_path):
    def run(*arguments, **environment):
        return subprocess.run([sys.executable, ROOT / "steps/practice", "--build", build_dir,
                               "--mine", "my work", *arguments], cwd=tmp_path, text=True,
                              capture_output=True, env=os.environ | environment)
    return run


@pytest.fixture
def failure_with(practice, tmp_path):
    """The failed check when a statement is added to a right answer, at line LINE."""
    def run(statement):
        name = 'Zoë\'s "answer".cpp'
        (tmp_path / name).write_text(RIGHT.replace(HERE, statement + "\n" + HERE))
        ran = practice("check", "--json", "02", name)
        report = json.loads(ran.stdout)
        assert (ran.returncode, report["passed"], report["file"]) == (1, False, name)
        assert report["diagnosis"] == report["checks"][-1]["diagnosis"]
        return report["checks"][-1]
    return run


@pytest.mark.parametrize("statement, diagnosis", [
    ("*(volatile int*)nullptr = 1;", "expected: the frame lies at the top of the stack; instead, "
                                     "it crashed on a bad address, 0x0, which is null"),
    ("for (volatile int i = 0;;) i = 1;", "instead, it was still computing"),
    ("missing = 1;", "it does not compile: 'missing' was not declared"),
])
def test_trouble_is_traced_to_its_line(failure_with, statement, diagnosis):
    failure = failure_with(statement)
    assert diagnosis in failure["diagnosis"]
    assert failure["line"] == LINE
    assert "weft-check-" not in failure["output"]


def test_only_the_first_compiler_error_is_shown(failure_with):
    output = failure_with("one = 1;\ntwo = 2;")["output"]
    assert output.startswith(f"""Zoë's "answer".cpp:{LINE}:1: error: 'one'""")
    assert "two" not in output


def test_endless_output_is_cut_short(failure_with):
    failure = failure_with('for (;;) printf("%999s\\n", "again");')
    assert failure["diagnosis"].endswith("instead, it printed more than the limit")
    assert len(failure["output"]) < 5000


def test_exiting_with_zero_is_no_pass(failure_with):
    failure = failure_with('puts("pass"); _exit(0);')
    assert "ended the program early" in failure["diagnosis"]
    assert failure["output"] == "pass"


def test_what_breaks_only_when_optimised_fails_at_that_level(failure_with):
    failure = failure_with("#ifdef __OPTIMIZE__\ntop -= 8;\n#endif")
    assert (failure["level"], failure["passed"]) == ("-O2", False)


def test_a_program_that_ignores_every_signal_is_stopped_with_its_children():
    ending = run_limited(["sh", "-c", "trap '' TERM TRAP; sleep 60 & echo $!; wait"], 0.5, 4096)
    assert ending.timed_out and ending.status == -9
    if ending.output:  # on a busy machine, it may not have come that far
        assert run_limited(["sh", "-c", f"while grep -qs '(sleep) S' /proc/{int(ending.output)}"
                                        "/stat; do sleep 0.1; done"], 20, 4096).status == 0


def test_a_class_gets_a_line_each_and_the_worst_status(practice, tmp_path):
    (tmp_path / "empty.cpp").write_text("")
    (tmp_path / "latin.cpp").write_bytes(b"// caf\xe9\n" + RIGHT.encode())
    ran = practice("check", "--json", "2", "empty.cpp", "absent.cpp", "latin.cpp")
    reports = [json.loads(line) for line in ran.stdout.splitlines()]
    assert [each["diagnosis"] for each in reports] == ["the file does not define thread_main", None]
    assert {check["level"] for check in reports[1]["checks"]} == {"-O0", "-O2"}
    assert (ran.returncode, ran.stderr) == (2, "practice: there is no file absent.cpp\n")


def test_graders_that_share_an_empty_folder_each_grade_their_own_file(practice, tmp_path):
    def status(name, text):
        (tmp_path / name).write_text(text)
        return practice("--build", "shared build", "check", "02", name).returncode

    wrong = RIGHT.replace(HERE, "top -= 8;\n" + HERE)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(status, "abc", [wrong, RIGHT, wrong])) == [1, 0, 1]


def test_all_goes_on_after_a_failure(practice):
    checks = json.loads(practice("check", "--json", "--all", "04").stdout)["checks"]
    count = sum(file.read_text().count("\nCHECK(")
                for file in (ROOT / "steps/04_returning_twice/exercise").glob("*.cpp"))
    assert [check["passed"] for check in checks] == ([True] + [False] * count) * 2


def test_a_learners_way_through_an_exercise(practice, tmp_path):
    def status():
        return practice("progress").stdout.splitlines()[0]

    answer = tmp_path / "my work/01_switch.S"
    first = practice("check", "01")
    assert first.returncode == 1 and "Made my work/01_switch.S" in first.stderr
    assert status().endswith("0/3 hints  not started")

    edited = answer.read_text() + "// mine\n"
    answer.write_text(edited)
    assert "make hint-01" in practice("check", "01").stdout
    assert answer.read_text() == edited
    assert "fails: the stack pointer is never stored" in status()

    for shown in (1, 2, 3, 3):
        assert practice("hint", "01").stdout.count("Hint ") == shown

    answer.write_text(practice("solution", "01").stdout)
    assert status().endswith("not checked since")
    assert practice("check", "01").returncode == 0
    assert status().endswith("3/3 hints  passed")
    assert [path.name for path in tmp_path.iterdir()] == ["my work"]


@pytest.mark.parametrize("old, said", [("void gone() {}\n", "it no longer fits"),
                                       (RIGHT.replace(HERE, "top -= 8;\n" + HERE), "earlier task")])
def test_an_answer_to_an_earlier_exercise_is_kept(practice, tmp_path, old, said):
    assert "afresh" not in practice("check", "02").stdout
    answer = tmp_path / "my work/02_threads.cpp"
    answer.write_text(old)
    assert "afresh" not in practice("check", "02").stdout
    (tmp_path / "my work/.progress/02.edition").write_text("another")
    answer.with_suffix(".cpp.old").write_text("older still")

    report = practice("check", "02").stdout
    assert said in " ".join(report.split()) and answer.read_text() == old
    subprocess.run(report.splitlines()[-1].partition("&&")[0], shell=True, cwd=tmp_path, check=True)
    assert "afresh" not in practice("check", "02").stdout
    assert {file.read_text() for file in answer.parent.glob("*.old*")} == {"older still", old}


def test_a_file_that_was_copied_in_is_outdated_only_if_it_lacks_a_function(practice, tmp_path):
    (tmp_path / "my work").mkdir()
    answer = tmp_path / "my work/02_threads.cpp"
    answer.write_text(RIGHT.replace(HERE, "top -= 8;\n" + HERE))
    assert "afresh" not in practice("check", "02").stdout
    answer.write_text(RIGHT.replace("wait_for", "other"))
    assert "afresh" in practice("check", "02").stdout


def test_the_learners_settings_do_not_reach_the_checks(practice, tmp_path):
    spy = 'for (char** each = environ; *each; ++each) if (!strncmp(*each, "WEFT_", 5)) puts(*each);'
    (tmp_path / "spy.cpp").write_text(RIGHT.replace(HERE, spy + "top -= 8;\n" + HERE))
    ran = practice("check", "--json", "02", "spy.cpp", WEFT_TRACE="stray", WEFT_CLOCK="real",
                   WEFT_POLICY="random", WEFT_SEED="3", WEFT_SCHEDULE="absent")
    assert json.loads(ran.stdout)["checks"][-1]["output"] == "WEFT_CLOCK=virtual"


@pytest.mark.parametrize("include", ["<steps/02_threads/../02_threads/exercise/solution.cpp>",
                                     '"link.cpp"'])
def test_an_answer_may_not_include_the_reference(practice, tmp_path, include):
    (tmp_path / "link.cpp").symlink_to(ROOT / "steps/02_threads/exercise/solution.cpp")
    # The first is included where the answer stands, since a plain #include is moved to the top.
    (tmp_path / "copy.cpp").write_text(f"{'/**/' * include.startswith('<')}#include {include}\n")
    report = json.loads(practice("check", "--json", "02", "copy.cpp").stdout)
    assert "one of the course's own answers" in report["diagnosis"]


def test_only_held_back_checks_get_the_seed(toolchain, tmp_path):
    [model], [harness] = toolchain.parts("model-O0", "harness")
    check = 'CHECK("draws") { check::fail("%d", check::draw(1, 1000000)); }\n'
    (tmp_path / "checks.cpp").write_text("#include <check.hpp>\n" + check)
    (tmp_path / "held_back.cpp").write_text('#include "checks.cpp"\n' + check)
    toolchain.compile(model, tmp_path / "held_back.cpp", tmp_path / "all.o")
    toolchain.link([tmp_path / "all.o", harness.object], tmp_path / "all", "-Wl,--wrap=main")

    def draws(number):
        return {subprocess.check_output([tmp_path / "all", number, "/dev/stdout", seed])
                for seed in "1122"}

    assert (len(draws("0")), len(draws("1"))) == (1, 2)


def test_git_ignores_the_answers():
    assert "/mine/" in (ROOT / "steps/.gitignore").read_text().splitlines()


@pytest.mark.parametrize("arguments, environment, message", [
    (["check", "14"], {}, "there is no exercise 14; these steps have one: 01, 02, "),
    (["bug", "moth"], {}, "the gallery has no bug 'moth'; it has array_overflow, "),
    (["check", "01"], {"CXX": "no-such-compiler"}, "no-such-compiler is not installed"),
])
def test_bad_input_gets_one_line(practice, arguments, environment, message):
    ran = practice(*arguments, **environment)
    assert ran.returncode == 2
    assert ran.stderr.startswith(f"practice: {message}") and ran.stderr.count("\n") == 1
