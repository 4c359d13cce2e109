"""Lines that a compiler's own account of a call would get wrong."""

import pytest

import weft
from weft.trace.format import Kind, Reason

pytestmark = pytest.mark.parametrize("program", ["lambdas_O0", "lambdas_O2"])


def test_a_thread_is_named_after_the_line_where_its_lambda_opens(run, line, program):
    run(program)
    process, = weft.load(run.trace).processes
    assert [process.names[thread] for thread in range(2, 6)] == [
        line(f"opens a {what}") for what in ("spawn", "try", "launch", "creation")]


def test_a_vectors_joins_are_at_the_line_that_destroys_it(run, line, program):
    run(program)
    process, = weft.load(run.trace).processes
    assert {process.site(at) for at in process.where(Kind.PARK)
            if process.records["detail"][at] == Reason.JOIN} == {line("destroys the vector")}
