"""Weft's st.h beside State Threads 1.9 itself."""

import errno
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

LIBRARIES = Path(os.environ["WEFT_LIBRARIES"])
CASES = subprocess.check_output([Path(os.environ["WEFT_PROGRAMS"]) / "st_behaviour_weft"],
                                text=True).split()


def cases(*kinds):
    return [name for name in CASES if name.startswith(kinds)]


@pytest.mark.parametrize("case", cases("same_", "better_", "weft_"))
def test_weft(run, case):
    result = run("st_behaviour_weft", case)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("case", cases("same_"))
def test_state_threads_does_the_same(run, case):
    result = run("st_behaviour_libst", case)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("case", cases("better_"))
def test_state_threads_differs(run, case):
    assert run("st_behaviour_libst", case).stderr.startswith("line ")


def test_a_stack_overflow_names_its_thread(run):
    result = run("st_behaviour_weft", "overflow")
    assert result.returncode == -signal.SIGSEGV
    assert 'stack overflow in thread 2 "bottomless"' in result.stderr


def test_random_programs_give_the_same_results_in_the_same_order(run):
    ours, theirs = (run(f"random_st_program_{library}", 1000) for library in ("weft", "libst"))
    assert (ours.returncode, theirs.returncode) == (0, 0)
    for our_run, their_run in zip(ours.stdout.split("seed "), theirs.stdout.split("seed "),
                                  strict=True):
        assert our_run.splitlines() == their_run.splitlines(), f"seed {our_run.split()[0]}"

    # The comparison means little unless the programs reach the awkward outcomes.
    seen = set(re.findall(r" (\w+) \d+: (\d+)\n", ours.stdout))
    for call, codes in {"wait": "EINTR", "timedwait": "EINTR", "lock": "EINTR EDEADLK",
                        "trylock": "EBUSY", "unlock": "EPERM", "join": "EINTR EINVAL EDEADLK",
                        "cond_destroy": "EBUSY", "mutex_destroy": "EBUSY"}.items():
        assert {(call, "0"), *((call, str(getattr(errno, c))) for c in codes.split())} <= seen


def functions_of(library):
    dynamic = [] if library.suffix == ".a" else ["--dynamic"]
    symbols = subprocess.check_output(["nm", "--defined-only", "--demangle", *dynamic, library],
                                      text=True)
    return set(re.findall(r" [TW] (\w+)(?:\(.*\))?$", symbols, re.MULTILINE))


@pytest.mark.parametrize("library", ["libweft.a", "libweft.so"])
def test_every_function_is_exported(library):
    libst = subprocess.check_output([os.environ["CC"], "-print-file-name=libst.so"], text=True)
    originals = {name for name in functions_of(Path(libst.strip())) if name.startswith("st_")}
    assert len(originals) == 61
    ours = functions_of(LIBRARIES / library)
    assert originals | {"st_thread_yield", "st_destroy", "st_thread_setspecific2",
                        "st_set_primordial_stack"} <= ours

    header = Path(os.environ["WEFT_SOURCE_DIR"], "src/weft/compat/include/co_routine.h").read_text()
    declared = set(re.findall(r"^[\w*]+ ((?:co|weft)_\w+)\(", header, re.MULTILINE))
    assert "co_create" in declared and declared <= ours
    assert not {"read", "write", "poll", "close"} & ours, "hooks must stay in their own library"
