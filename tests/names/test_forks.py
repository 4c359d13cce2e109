"""The `weft break-switch` line that a process's trace gives stops gdb in that very process."""

from driver import gdb

import weft


def test_each_process_of_a_program_that_forks(run):
    run("forks", WEFT_CLOCK="virtual")
    children = {process.names[2]: process.file.child for process in weft.load(run.trace).processes}
    assert list(children.items()) == [
        ("first", "1"), ("grandchild", "2.1"), ("second", "2"), ("parent", "")]

    for name, child in children.items():
        session = gdb([run.path("forks")], [
            "weft break-switch 3" + f" child {child}" * bool(child), "run", "run", "continue"])
        where = f" of child {child}" * bool(child)
        for stop in session.all("run"):
            assert f'Switch 3{where}: thread 0 "idle" -> thread 2 "{name}"' in stop
        assert "exited normally" in session["continue"]


def test_a_child_of_a_program_that_uses_the_shared_library(run):
    session = gdb([run.path("forks_shared")], ["weft break-switch 3 child 2.1", "run", "run"])
    for stop in session.all("run"):
        assert 'Switch 3 of child 2.1: thread 0 "idle" -> thread 2 "grandchild"' in stop


def test_a_child_has_the_names_of_its_globals(run):
    session = gdb([run.path("forks")], ["weft break-switch 2 child 2.1", "run", "weft threads"])
    assert "condition never" in session["weft threads"]


def test_a_fork_that_has_gone_by_is_mentioned(run):
    session = gdb([run.path("forks")], ["weft break-switch 1", "run", "weft break-switch 2 child 1",
                                        "weft break-switch 2 child 0"])
    assert "`run` again" in session["weft break-switch 2 child 1"]
    assert session["weft break-switch 2 child 0"].startswith("Usage:")
