"""Whole programs written for libco."""

import pytest


@pytest.mark.parametrize("driver", ["resume", "poll"])
def test_coroutines_on_one_stack_share_an_address_but_not_its_contents(run, driver):
    result = run("same_address", driver)
    assert (result.returncode, result.stderr) == (0, "")
    addresses, contents = zip(*map(str.split, result.stdout.splitlines()))
    assert len(set(addresses)) == 1
    assert contents == ("first", "second", "first", "second")


def test_enabling_hooks_without_their_library_says_so_once(run):
    result = run("same_address_without_hooks", "resume")
    assert result.returncode == 0
    assert result.stderr.count("link weft-hooks") == 1


def test_specific_variables_and_closures_work_as_in_libco(run):
    result = run("libco_headers")
    assert (result.returncode, result.stdout.splitlines()) == (0, [
        "a 1 10 unset", "b 1 10 unset", "a 2 20 set", "total 11 step 5", "hello"])
