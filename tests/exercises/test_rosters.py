"""Rosters as spreadsheets and course systems save them."""

import pytest

from course.classroom.roster import Student, read_roster
from weft.errors import WeftError

CLASS = [Student("Student Öne", ("0041",), "student-1@example.edu"),
         Student("Student Two", ("0042",), "student-2@example.edu")]
PLAIN = ("Name,ID,Email\nStudent Öne,0041,student-1@example.edu\n"
         "Student Two,0042,student-2@example.edu\n")


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return read_roster(tmp_path / "roster.csv")
    return run


@pytest.mark.parametrize("text", [
    PLAIN,
    "\ufeff" + PLAIN.replace("\n", "\r\n"),
    PLAIN.replace("\n", "\r"),
    "sep=;\n" + PLAIN.replace(",", ";"),
    PLAIN.replace(",", "\t"),
    "Students\nOperating systems, spring\n\n" + PLAIN.replace("\n", ",,\n,,\n"),
    PLAIN.replace(",", " , ").replace("Name", "FULL_NAME").replace("ID", "Student no."),
    PLAIN + PLAIN,
    PLAIN.replace(",0041", ",#0041").replace(",0042", ',"=""0042"""'),
    PLAIN.replace("Email\n", "Email\n    Points Possible,,\n"),
    PLAIN.replace("Name", "First name,Surname").replace("Student ", "Student,"),
])
def test_the_same_class_however_it_is_saved(read, text):
    assert read(text) == CLASS


def test_a_bare_list_needs_no_heading(read):
    assert read("student-1\n\nsid\n---") == [Student("student-1"), Student("sid")]


@pytest.mark.parametrize("text, message", [
    ("", "lists no students"),
    (PLAIN.partition("\n")[2], "has no row of headings"),
    (PLAIN.replace("0042", "0041"), "line 3 of .* gives 0041 to a second student"),
    (PLAIN.replace("0042", "1.23457E+11"), "line 3 of .* a spreadsheet has rounded"),
    (PLAIN.replace("Student Two", "Two, Student"), "line 3 of .* more cells"),
    (PLAIN.replace("Student Öne", '"Student Öne'), "line 3 of .* quote"),
])
def test_a_roster_that_cannot_be_trusted_is_refused(read, text, message):
    with pytest.raises(WeftError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(read, encoding):
    with pytest.raises(WeftError, match="CSV UTF-8"):
        read(PLAIN, encoding)
