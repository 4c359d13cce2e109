"""Threads are gathered by role, whatever number or id their names end in."""

import random
import string
from collections import Counter

import pytest
from trace_writer import MS, Writer

import weft
from weft.analysis.groups import roles, rows_for


def random_ids(count, alphabet=string.ascii_lowercase + string.digits):
    choose = random.Random(1).choices
    return ["".join(choose(alphabet, k=8)) for _ in range(count)]


def load(folder, names, busy=None):
    trace = Writer()
    for thread, name in enumerate(names, 2):
        trace.create(thread, name)
    for thread, name in enumerate(names, 2):
        trace.switch(thread).wait(30 * MS if name == busy else 0)
    return weft.load(trace.switch(1).save(folder / "trace"))


@pytest.mark.parametrize("names, expected", [
    ([f"http {each}" for each in random_ids(300)] + ["publisher"], {"http": 300, "publisher": 1}),
    ([f"http {each}" for each in random_ids(6)], {"http": 6}),
    ([f"conn-{each}" for each in random_ids(20, string.ascii_lowercase)], {"conn": 20}),
    ([f"a rather long {kind}{n}" for kind in ("reader", "writer") for n in range(12)],
     {"a rather long reader": 12, "a rather long writer": 12}),
    (["h264 encoder", "h264 encoder", "late reader", "late writer", "10.0.0.1:80", "10.0.0.2:81"],
     {"h264 encoder": 2, "late reader": 1, "late writer": 1, "unnamed": 2}),
    (["工人 1", "工人 2", "\x1b[31m 1", "\x1b[31m 2", None], {"工人": 2, "\\x1b": 2, "unnamed": 1}),
], ids=["ids", "few ids", "letters", "numbers", "own digits", "odd"])
def test_roles(tmp_path, names, expected):
    labels, index = roles(load(tmp_path, names).processes[0])
    assert Counter(labels[each] for each in index) == {"main": 1, **expected}


def test_a_thread_with_no_name_has_the_role_of_its_start_function(run):
    run("wrapped", 5)
    labels, index = roles(weft.load(run.trace).processes[0])
    assert Counter(labels[each] for each in index) == {
        "idle": 1, "main": 1, "waiter": 1, "my_trampoline": 5}


@pytest.mark.parametrize("most", [14, 40])
def test_the_busiest_thread_keeps_a_row_however_many_roles_are_larger(tmp_path, most):
    names = [f"{letter * 3} {n}" for letter in string.ascii_lowercase for n in range(5)]
    selection, = load(tmp_path, [*names, "publisher"], busy="publisher").select()
    rows = rows_for(selection, most)
    assert rows.labels[rows.row_of[-1]] == "publisher #132"
    assert len(rows.labels) <= most and rows.labels[-1].startswith("others")
