"""The make targets, and the commands on the gallery's pages, as a learner types them."""

import re
import shlex
import shutil
import subprocess

import pytest
from test_answers import MACHINE, NUMBERS, other_answer

from course.grader import ROOT
from course.grader.exercise import find_exercise
from course.grader.gallery import GALLERY, bug_names


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a learner")
    (folder / "mine").mkdir()
    return folder


def succeed(command, typed=""):
    ran = subprocess.run(command, cwd=ROOT, input=typed, text=True, timeout=900,
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert ran.returncode == 0, ran.stdout
    return ran.stdout


def make(work, *words, typed=""):
    return succeed(["make", f"BUILD={work}/my build", f"MINE={work}/mine", *words], typed)


@pytest.mark.parametrize("number", NUMBERS)
def test_the_step_runs_with_the_learners_code_in_it(work, number):
    name = find_exercise(number, MACHINE).file_name
    shutil.copy(other_answer(number), work / "mine" / name)
    make(work, f"my-plot-{number}")
    assert (work / f"my build/plots/my-{number}.png").read_bytes().startswith(b"\x89PNG")
    session = make(work, f"my-gdb-{number}", typed="info source\n")
    assert re.search(f"Current source file is .*mine/{name}", session), session
    make(work, f"my-xray-{number}")
    assert (work / f"my build/plots/my-{number}.html").exists()


def test_an_edit_is_run_next_time_and_outlives_clean(work):
    answer = work / "mine/02_threads.cpp"
    edited = other_answer("02").read_text().replace("  end_thread();", 'puts("bye"); end_thread();')
    shutil.copy(other_answer("02"), answer)
    assert "bye" not in make(work, "my-run-02")
    answer.write_text(edited)
    assert make(work, "my-run-02").count("bye") == 3
    assert "Passed" in make(work, "check-02")
    assert "Hint 1 of 3" in make(work, "hint-02")
    make(work, "clean")
    assert answer.read_text() == edited
    assert f"1 of {len(NUMBERS)} passed" in make(work, "progress")


@pytest.mark.parametrize("name", bug_names())
def test_the_commands_on_a_bugs_page_work(work, name):
    page = (GALLERY / name / "README.md").read_text()
    for settings, words in re.findall(r"^(\w+=\w+ )?make (.*)", page, re.MULTILINE):
        make(work, *settings.split(), *words.split())
    typed = re.findall(r"^\(gdb\) (.*)", page, re.MULTILINE)
    for line in re.findall(r"^\$ (.*)", page, re.MULTILINE):
        command = [word.replace("build/", f"{work}/my build/") for word in shlex.split(line)]
        if command[1] != "gdb":
            succeed(command)
            continue
        # As a script, which fails at its first error.
        script = work / "typed.gdb"
        script.write_text("".join(each + "\n" for each in typed))
        succeed([*command, "-batch", "-x", script])
    assert "[exit status 0]" in make(work, f"fixed-{name}")
