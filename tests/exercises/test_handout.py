"""The handout gives nothing away, and a student can work in it."""

import json
import os
import re
import subprocess
import sys

import pytest
from test_class import sheet_in
from test_submissions import write

from course import markdown, references
from course.grader import ROOT
from course.grader.exercise import all_exercises
from course.project import REFERENCE


def run(folder, *command):
    """As a student would, with none of the tests' own settings."""
    return subprocess.run(command, cwd=folder, text=True, env={"PATH": os.environ["PATH"]},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def practice(tree, *arguments):
    return run(tree, sys.executable, "steps/practice", *arguments)


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    tree = tmp_path_factory.mktemp("a class") / "new/handout"
    ran = practice(ROOT, "handout", tree)
    assert ran.returncode == 0, ran.stdout
    return tree


def test_what_is_held_back_is_nowhere_in_it(handout):
    secrets = [*ROOT.glob("steps/**/held_back.cpp"), *ROOT.glob("steps/*/exercise/solution*"),
               *REFERENCE.iterdir(), *ROOT.glob("tests/exercises/answers/*")]
    handed_out = {path.read_bytes() for path in handout.rglob("*") if path.is_file()}
    assert secrets and not [path for path in secrets if path.read_bytes() in handed_out]
    assert not (handout / ".git").exists()


def test_the_tests_of_its_pages_pass_in_it(handout, build_dir):
    ran = run(handout, "env", "PYTHONPATH=tools", f"WEFT_BUILD_DIR={build_dir}",
              f"WEFT_SOURCE_DIR={handout}", sys.executable, "-m", "pytest", "-q",
              "tests/course/test_spoilers.py")
    assert ran.returncode == 0, ran.stdout
    paths = [span for page in handout.rglob("*.md")
             for _, span in markdown.code_spans(page.read_text())
             if re.fullmatch(r"[\w./-]+", span)]
    assert not [path for path in paths if (ROOT / path).exists() and not (handout / path).exists()
                and path.startswith(("steps/", "tests/")) and not path.startswith("steps/mine")]


def test_its_links_lead_somewhere(handout):
    assert not [(page, link) for page in handout.rglob("*.md")
                for _, link in markdown.links(page.read_text())
                if not references.link_is_good(page, link)
                and references.link_is_good(ROOT / page.relative_to(handout), link)]


def test_it_prints_only_the_solutions_that_it_has(handout, toolchain):
    for exercise in all_exercises(toolchain.machine):
        assert practice(handout, "solution", exercise.number).stdout == (
            f"practice: the answer to exercise {exercise.number} is not in this handout\n"
            if exercise.reference else exercise.solution())


def test_the_course_works_in_it(handout, toolchain):
    assert run(handout, "make", "run-01").returncode == 0
    assert "Not yet" in run(handout, "make", "check-01").stdout
    exercise = all_exercises(toolchain.machine)[0]
    write(handout / "steps/mine", {exercise.file_name: exercise.solution()})
    assert "Passed" in run(handout, "make", "check-01").stdout


def test_the_project_works_in_it_and_is_graded_with_more_checks(handout, toolchain, build_dir,
                                                                tmp_path):
    switch = all_exercises(toolchain.machine)[0].solution()
    kernel = (REFERENCE / "kernel.c").read_text()
    with_answers = write(tmp_path / "mine", {"kernel.c": kernel, "01_switch.S": switch})
    ran = run(handout, "make", "check-kernel", f"MINE={with_answers}")
    assert ran.returncode == 0, ran.stdout

    write(tmp_path, {"roster.csv": "a\nb\nc\n", "in/a/kernel (1).C": kernel, "in/b/kernel.c": "",
                     "in/a/01_switch (1).S": switch, "in/c/kernel.c": "not C"})
    ran = practice(ROOT, "--build", build_dir, "grade", tmp_path / "in", "--only", "kernel", "-o",
                   tmp_path, "--roster", tmp_path / "roster.csv", "--seed", "spring term")
    assert ran.returncode == 0, ran.stdout
    rows = sheet_in(tmp_path).values()
    assert [int(row["kernel"]) / int(row["out of"]) for row in rows] == [1, 0, 0]
    public, held_back = json.loads((tmp_path / "a/results.json").read_text())["tests"]
    assert held_back["visibility"] == "after_published"
    assert held_back["output"].splitlines()[0] not in public["output"]


def test_answers_are_neither_overwritten_nor_handed_on(handout, tmp_path):
    write(handout, {"steps/mine/02_threads.cpp": "mine", "roster.csv": "ID"})
    ran = practice(ROOT, "handout", handout)
    assert ran.returncode == 2 and "is not an empty folder" in ran.stdout
    assert (handout / "steps/mine/02_threads.cpp").read_text() == "mine"
    assert "inside what would be copied" in practice(handout, "handout", "steps/copy").stdout
    assert practice(handout, "handout", tmp_path).returncode == 0
    assert not any((tmp_path / name).exists() for name in ("steps/mine", "roster.csv", "build"))
