"""Whose each file is, what is read of it, and which exercise it answers. Nothing is compiled."""

import os
import shutil
import zipfile

import pytest

from course.classroom.command import all_assignments
from course.classroom.layouts import entry_for
from course.classroom.marking import Marker, Row
from course.classroom.roster import Student
from course.classroom.staging import Stage
from course.classroom.submissions import Submission, sort_by_student
from course.grader import ROOT
from course.grader.exercise import all_exercises

CLASS = [Student("Student Öne", ("student-1", "0012345"), "first@example.edu"),
         Student("Student Ten", ("student-10", "67890")),
         Student("Same Name", ("student-3",)), Student("Same Name", ("student-4",))]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def sort(folder):
    submissions = sort_by_student(folder, CLASS, folder / "roster.csv")
    return {each.student.label: each for each in submissions if each.entries or each.doubts}


def staged(entries, folder):
    stage = Stage(folder)
    for entry in entries:
        stage.add_entry(entry)
    return stage


@pytest.mark.parametrize("name", [
    "student-1/07_sleep.cpp", "Student_1/a/b/07_sleep.cpp", "first@example.edu/07_sleep.cpp",
    "first/07_sleep.cpp", "One, Student/07_sleep.cpp", "12345/07_sleep.cpp",
    "weft-2027-student-1/07_sleep.cpp", "download/unpacked/student-1/07_sleep.cpp",
    "student-1_07_sleep.cpp", "onestudent_LATE_12345_998877_07_sleep.cpp",
    "Student Öne_67890_assignsubmission_file_/07_sleep.cpp",
    "Student One_67890_assignsubmission_file_07_sleep.cpp",
    "Lab_2_student-1_attempt_2027-01-02-10-00-00_07_sleep.cpp",
    "67890-111 - Student One - Jan 2, 2027 1000 AM/07_sleep.cpp",
    "67890-111 - Student One - Jan 2, 2027 1000 AM - 07_sleep.cpp",
])
def test_a_layout_gives_the_student_and_the_files_own_name(tmp_path, name):
    litter = {".DS_Store": "", "__MACOSX/._x": "", "roster.csv": ""}
    [(label, submission)] = sort(write(tmp_path / "in", {name: "//", **litter})).items()
    assert (label, submission.doubts) == ("student-1", [])
    assert [file.name for file in staged(submission.entries, tmp_path / "to").sources] == [
        "07_sleep.cpp"]


def test_a_gradescope_group_counts_for_each_member(tmp_path):
    found = sort(write(tmp_path, {"submission_7/07_sleep.cpp": "", "submission_metadata.yml": """
submission_7:
  :submitters:
  - {":name": Another Spelling, ":sid": 0012345, ":email": ""}
  - :name: Same Name
    :sid: student-4
"""}))
    assert list(found) == ["student-1", "student-4"]


def test_no_owner_is_guessed(tmp_path):
    found = sort(write(tmp_path, dict.fromkeys([
        "student-100/a.cpp", "Same Name/a.cpp", "tenstudent_12345_998877_a.cpp"], "")))
    assert not any(each.entries for each in found.values() if each.on_roster)
    assert found["student-100"].doubts == ["it matches nobody on the roster"]
    assert found["Same Name"].doubts == ["it could belong to student-3 or student-4"]
    assert "may be theirs" in found["student-10"].doubts[0]


def test_a_name_within_a_longer_one_is_pointed_out(tmp_path):
    found = sort(write(tmp_path, {"Other Student Ten/a.cpp": ""}))
    assert "only a part" in found["student-10"].doubts[0]


def test_each_file_that_cannot_be_read_has_its_reason(tmp_path):
    folder = write(tmp_path / "s", {"wide.cpp": "int x;".encode("utf-16"), "torn.zip": "PK",
                                    "big.cpp": " " * 300_000, "work.rar": "", "good.cpp": ""})
    (folder / "link.cpp").symlink_to(folder / "good.cpp")
    os.mkfifo(folder / "pipe.cpp")
    stage = staged([entry_for(folder)], tmp_path / "to")
    assert [file.name for file in stage.sources] == ["good.cpp"]
    assert {name.stem: why for name, why in stage.unreadable.items()} == {
        "wide": "it is not plain text in UTF-8", "torn": "File is not a zip file",
        "big": "it is larger than 256 KiB", "link": "it is a link, which is not followed",
        "work": "only zip and tar archives are opened, and none inside another",
        "pipe": "it is not an ordinary file"}


def test_archives_unpack_only_below_their_own_names(tmp_path):
    shutil.make_archive(tmp_path / "s/a", "gztar", write(tmp_path / "packed", {"x/one.cpp": ""}))
    with zipfile.ZipFile(tmp_path / "s/b.zip", "w") as archive:
        for name in ("../../two.cpp", "x\\three.cpp", "__MACOSX/._two.cpp"):
            archive.writestr(name, "")
    stage = staged([entry_for(tmp_path / "s")], tmp_path / "to")
    assert list(map(stage.shown, stage.sources)) == [
        "s/a.tar.gz/x/one.cpp", "s/b.zip/two.cpp", "s/b.zip/x/three.cpp"]


@pytest.fixture
def answers_in(toolchain, tmp_path):
    """The names of the files that answer each exercise."""
    known = all_assignments(toolchain, 0, 1)

    def run(folder):
        row = Row(Submission(CLASS[0], entries=[entry_for(folder)]))
        both = Marker(known, known, False).stage(row, tmp_path / "to")
        return {each.key: names for each in known
                if (names := [" ".join(file.name for file in files)
                              for files in each.answers(*both)[0]])}
    return run


@pytest.fixture
def sleep(toolchain):
    return next(each for each in all_exercises(toolchain.machine) if each.number == "07")


@pytest.mark.parametrize("name", ["07_sleep (1).cpp", "07_sleep-2.cpp", "Copy of 7-Sleep.CC",
                                  "07_sleep.cpp.txt", "final.cpp"])
def test_an_answer_is_found_beside_its_starter_and_backups(answers_in, sleep, tmp_path, name):
    files = {name: sleep.solution(), "z/copy.cpp": "// A copy.\r\n" + sleep.solution(),
             "07_sleep.cpp": sleep.starter.read_text(), "07_sleep.cpp.old": "int old;"}
    assert answers_in(write(tmp_path / "s", files)) == {"07": [name]}


@pytest.mark.parametrize("names, found", [
    (["kernel (1).c", "01_switch (2).S"], ["kernel (1).c 01_switch (2).S"]),
    (["kernel.cpp", "kernel.S", "01_switch.S"], ["kernel.cpp kernel.S"]),
    (["threads.c", "kernel_trace.h"], ["threads.c"]),
    (["a/kernel.c", "a/kernel.S", "b/kernel.cc", "b/kernel.s"],
     ["kernel.c kernel.S", "kernel.cc kernel.s"]),
])
def test_a_kernel_is_found_with_its_switch(answers_in, tmp_path, names, found):
    files = {name: f"int st_init(void) {{ return {number}; }}" for number, name in enumerate(names)}
    assert answers_in(write(tmp_path / "s", {"kernel.c": "", **files}))["kernel"] == found


def test_the_shipped_code_is_nobodys_answer(answers_in, sleep, tmp_path):
    for name in ("asm", "src", "steps", "tests"):
        shutil.copytree(ROOT / name, tmp_path / "s" / name, ignore=shutil.ignore_patterns("mine"))
    shutil.rmtree(tmp_path / "s/steps/project/reference")
    write(tmp_path / "s", {"07_sleep.cpp": "int more;\n" + sleep.source.read_text()})
    assert answers_in(tmp_path / "s") == {}
