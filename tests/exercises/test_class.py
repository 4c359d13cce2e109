"""The grade sheet, from real answers. Exercise 01 is the quickest to grade."""

import csv
import json
import subprocess
import sys

import pytest
from test_submissions import write

from course.classroom.exercises import ExerciseAssignment, share_earned
from course.grader import ROOT
from course.grader.exercise import find_exercise
from course.grader.grading import LEVELS, grade
from course.grader.reports import as_text
from course.symbols import extract

ROSTER = "ID,Name\n" + "".join(f"student-{number},\n" for number in range(1, 7)) + "@7,=1+1\n"


@pytest.fixture(scope="module")
def practice(build_dir):
    def run(folder, *arguments):
        return subprocess.run([sys.executable, ROOT / "steps/practice", "--build", build_dir,
                               "grade", "--only", "01", *arguments], cwd=folder, text=True,
                              capture_output=True)
    return run


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in folder.rglob("*")}


def sheet_in(folder):
    with open(folder / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["id"] or row["name"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def graded(practice, toolchain, tmp_path_factory):
    exercise = find_exercise("01", toolchain.machine)
    right, starter = exercise.solution(), exercise.starter.read_text()
    folder = write(tmp_path_factory.mktemp("a class"), {
        "roster.csv": ROSTER,
        "in/student-1/work/01_switch (1).S": right.replace("\n", "\r\n").encode("utf-8-sig"),
        "in/student-2/01_switch.S": starter,
        "in/student-3/01_switch.S": starter + "nop\n",
        "in/student-4/01_switch.S": right, "in/student-4/01_switch (1).S": "not assembly",
        "in/student-5/01_switch.S": right.encode("utf-16"),
        "in/=visitor/01_switch.S": right})
    before = contents(folder / "in")
    ran = practice(folder, "in", "--roster", "roster.csv", "-o", "out")
    assert ran.returncode == 0, ran.stderr
    assert contents(folder / "in") == before
    return folder, ran, sheet_in(folder / "out")


def test_everyone_has_a_row(graded):
    _, ran, rows = graded
    assert [(who, row["01"], row["total"], row["status"]) for who, row in rows.items()] == [
        ("student-1", "10", "10", "graded"), ("student-2", "0", "0", "graded"),
        ("student-3", "0", "0", "graded"), ("student-4", "", "", "review"),
        ("student-5", "0", "0", "review"), ("student-6", "0", "0", "nothing handed in"),
        ("'@7", "0", "0", "nothing handed in"), ("'=visitor", "10", "10", "not on the roster")]
    assert rows["'@7"]["name"] == "'=1+1"
    assert "[8/8]" in ran.stderr and "=visitor: it matches nobody" in ran.stdout


def test_a_row_says_why(graded):
    rows = graded[2]
    assert rows["student-2"]["notes"] == "01: student-2/01_switch.S is the untouched starter"
    assert "the reference answer, word for word" in rows["student-1"]["notes"]
    assert "(1).S earns 0, student-4/01_switch.S earns 10" in rows["student-4"]["review"]
    assert "01_switch.S: it is not plain text" in rows["student-5"]["review"]


def test_gradescope_gets_the_same_points(graded):
    folder, _, rows = graded
    results = {path.parent.name: json.loads(path.read_text())
               for path in folder.glob("out/*/results.json")}
    assert len(results) == len(rows)
    assert (results["student-1"]["score"], results["student-4"]["score"]) == (10, 0)
    assert results["7"]["extra_data"]["name"] == "=1+1"
    test = results["student-3"]["tests"][0]
    assert (test["score"], test["max_score"]) == (0, 10) and "FAIL" in test["output"]


def test_an_autograder_grades_one_folder(graded, practice):
    folder = graded[0]
    practice(folder, "--single", "in/student-4", "-o", "one", "--take-best")
    assert json.loads((folder / "one/results.json").read_text())["score"] == 10


@pytest.mark.parametrize("arguments, message", [
    (["in", "--single", "-o", "in/out"], "nothing may be written"),
    (["absent", "--single", "-o", "new"], "absent is not a folder"),
    (["in", "--single", "-o", "new", "--only", "99"], "there is no assignment 99"),
    (["in", "--roster", "out/grades.csv", "-o", "out"], "is the roster"),
])
def test_a_wrong_command_gets_one_line(graded, practice, arguments, message):
    ran = practice(graded[0], *arguments)
    assert ran.returncode == 2 and message in ran.stderr and ran.stderr.count("\n") == 1


@pytest.mark.parametrize("passed, share", [("a", 0), ("", 0), ("ab", 0.5), ("bc", 0.5), ("abc", 1)])
def test_only_progress_from_the_starter_counts(passed, share):
    assert share_earned(set("abc"), {"a"}, set(passed)) == share


def test_an_answer_that_never_ends_is_stopped_and_pointed_out(toolchain, tmp_path):
    exercise = find_exercise("01", toolchain.machine)
    jump = "jmp" if toolchain.machine == "x86_64" else "b"
    answer = write(tmp_path, {"a.S": f".globl weft_switch\nweft_switch: {jump} .\n"}) / "a.S"
    mark = ExerciseAssignment(toolchain, exercise, 0, 0.5).mark((answer,))
    assert (mark.points, mark.doubts) == (0, ["its 0.5 s ran out before the last check"])


def wrapped(exercise):
    return {"a.cpp": f"namespace weft\n{{  // }}\n{exercise.solution()}}}  // namespace weft\n"}


def with_a_header(exercise):
    return {"a.cpp": f'#include "my/a.hpp"\nstatic_assert(help() == 1);\n{exercise.solution()}',
            "my/a.hpp": '#pragma once\n#include "b.hpp"\n#include <array>\n'
                        "namespace weft { constexpr int help() { return one; } }",
            "my/b.hpp": '\ufeff#include "a.hpp"\r\nconstexpr int one = 1;\r\n'}


def whole(exercise):
    added = "".join(extract(exercise.reference, name) for name in exercise.adds)
    source = exercise.source.read_text().replace(" private:", f"{added} private:", 1)
    return {"a.cpp": f'#include "a.h"\n{source}', "a.h": ""}


@pytest.mark.parametrize("shape", [wrapped, with_a_header, whole])
def test_an_answer_passes_in_any_shape(toolchain, tmp_path, shape):
    exercise = find_exercise("08", toolchain.machine)
    answer = write(tmp_path, shape(exercise)) / "a.cpp"
    result = grade(toolchain, exercise, answer, levels=LEVELS[:1])
    assert not result.failure, as_text(result)
