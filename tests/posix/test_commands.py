"""`weft cc`, `weft explore` and WEFT_SCHEDULE, given awkward programs and bad input."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")


def processes_of(program):
    found = []
    for link in Path("/proc").glob("[0-9]*/exe"):
        try:
            found += [link] * (link.readlink() == program)
        except OSError:  # It has ended, or is not ours.
            pass
    return found


def comes_true(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_the_test_of_the_calls_passes_on_linuxs_own_threads(tmp_path):
    subprocess.run(["gcc", "-pthread", PROGRAMS / "calls.c", "-o", tmp_path / "calls"], check=True)
    assert subprocess.check_output([tmp_path / "calls", "fixed"]) == b"all passed\n"


@pytest.mark.parametrize("case", ["spin", "clock", "assembly", "backoff", "hog", "empty"])
def test_a_program_that_spins_is_not_accused(case, built, weft):
    found = weft("explore", "--runs", 200, "--", built("awkward"), "fixed", case)
    assert found.returncode == 0 and "No failure in 200" in found.stdout, found.stdout


@pytest.mark.parametrize("case, message", [
    ("endless", "had used 1 s of processor time"), ("long", "had used 1 s of processor time"),
    ("chatty", "more than the limit of 1 MiB"), ("input", "reads its standard input"),
    ("blocked", "blocked in the OS for 1 s"), ("futex", "cannot model a raw futex")])
def test_a_program_is_stopped_at_a_limit_and_leaves_nothing(case, message, built, weft):
    found = weft("explore", "--runs", 20, "--limit", 1, "--", built("awkward"), "fixed", case)
    assert found.returncode == 2 and message in found.stderr, found.stdout + found.stderr
    assert comes_true(lambda: not processes_of(built("awkward")))


def test_a_wait_that_no_schedule_ends_is_a_livelock(built, weft):
    found = weft("explore", "--runs", 20, "--limit", 1, "--", built("awkward"), "fixed", "stuck")
    assert found.returncode == 1 and "never ends" in found.stdout
    assert "reads flag (0) at awkward.c:" in found.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_search_leaves_nothing(number, built):
    program = built("awkward")
    with subprocess.Popen(
            [sys.executable, "-m", "weft", "explore", "--limit", "1", "-j", "2", "--runs",
             "1000000", program, "fixed", "endless"],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as search:
        assert comes_true(lambda: len(processes_of(program)) > 2)
        search.send_signal(number)
    assert comes_true(lambda: not processes_of(program))


def test_each_schedule_is_given_all_of_the_input(built, weft):
    found = weft("explore", "--runs", 50, "--", built("awkward"), "fixed", "input", input="a\nb\n")
    assert re.findall(r"\d+  (read .*)", found.stdout) == ["read a | read b", "read b | read a"]


@pytest.mark.parametrize("deed", ["none", "protect", "dawdle", "exec"])
def test_a_schedule_finds_nothing_left_by_an_earlier_one(deed, built, weft):
    found = weft("explore", "--runs", 12, "-j1", "--", built("leftovers"), "fixed", deed)
    counts = {text: int(times) for times, text in re.findall(r"(\d+)  (\w+)\n", found.stdout)}
    assert found.returncode == 0 and sum(counts.values()) == 12, found.stdout + found.stderr
    assert counts.keys() == {"borrowed", "forked"}
    assert counts["forked"] > (deed != "none")  # The first schedule always is.


def test_schedules_that_share_a_file_are_run_one_at_a_time(built, weft, tmp_path):
    found = weft("explore", "--runs", 300, "-j2", built("awkward"), "fixed", "file", cwd=tmp_path)
    assert found.returncode == 0 and "one at a time" in found.stdout, found.stdout


def test_a_lost_update_that_only_prints_is_listed_and_told(built, weft):
    command = ["--runs", 500, "--", built("lost_update"), "bug", "1", "quietly"]
    found = weft("explore", *command)
    counts = {text: int(times) for times, text in re.findall(r"(\d+)  (counter \d)", found.stdout)}
    assert found.returncode == 0 and sum(counts.values()) == 500
    assert counts.keys() == {"counter 1", "counter 2"} and "is PREEMPTED" in found.stdout
    assert weft("explore", "--strict", *command).returncode == 1


def test_a_story_has_the_store_that_was_read_and_shows_a_float(weft, tmp_path):
    code = """#include <assert.h>\n#include <pthread.h>\nfloat level; pthread_t thread;
        void* fill(void* unused) { level = -1.5; return unused; }
        int main(void) { pthread_create(&thread, 0, fill, 0); assert(level == 0); }"""
    assert weft("cc", "-x", "c", "-", input=code, cwd=tmp_path).returncode == 0
    story = weft("explore", "./a.out", cwd=tmp_path).stdout
    assert re.search(r"(?s)writes level = -1.5.*reads level \(-1.5\)", story), story


def test_a_story_has_a_lent_local_a_broadcast_and_each_failed_try_once(weft, tmp_path):
    code = """#include <pthread.h>\n#include <stdlib.h>
        pthread_mutex_t door; pthread_cond_t bell; pthread_t thread;
        void* knock(void* times) {
          for (int left = *(int*)times; left--;) pthread_mutex_trylock(&door);
          pthread_cond_broadcast(&bell); abort(); }
        int main(void) { int times = 1; pthread_mutex_lock(&door);
          pthread_create(&thread, 0, knock, &times); times = 5; pthread_join(thread, 0); }"""
    assert weft("cc", "-x", "c", "-", input=code, cwd=tmp_path).returncode == 0
    story = weft("explore", "./a.out", cwd=tmp_path).stdout
    assert re.search(r"(?s)writes memory 1 = 5.*reads memory 1 \(5\).*\n"
                     r" +tries mutex door, which main #1 holds.*broadcasts on", story), story
    assert story.count("tries") == 1


def test_a_long_run_is_shrunk_too(built, weft):
    found = weft("explore", "--", built("lost_update"), "bug", "40000")
    assert "It takes 1 preemption:" in found.stdout and found.stdout.count("\n") < 80


def test_the_result_does_not_depend_on_the_number_of_workers(built, weft):
    said = [weft("explore", "-j", jobs, "--", built("three_preemptions"), "bug").stdout
            for jobs in (1, 3)]
    assert "fails" in said[0] and said[0] == said[1]


@pytest.fixture(scope="module")
def schedule(built, weft, tmp_path_factory):
    path = tmp_path_factory.mktemp("schedule") / "bad.schedule"
    assert weft("explore", "-o", path, "--", built("lost_update"), "bug").returncode == 1
    return path


@pytest.mark.parametrize("program, change, why", [
    (["lost_update", "fixed"], ("", ""), "other arguments"),
    (["barging", "bug"], ("", ""), "another program"),
    (["lost_update", "bug"], (r"site 1\w+", "site 1"), "another path"),
    (["lost_update", "bug"], (r"(site 1\w+ picks) \d+", r"\1 77"), "another path"),
    (["lost_update", "bug"], (r"turn \d+( site 1)", r"turn 9999\1"), "ended before"),
    (["lost_update", "bug"], (r"decisions \d+", "decisions 99999999"), "damaged"),
    (["lost_update", "bug"], (r"(?s)site.*", ""), "damaged")])
def test_a_schedule_that_does_not_fit_is_refused(program, change, why, schedule, built, tmp_path):
    (tmp_path / "changed").write_text(re.sub(*change, schedule.read_text()))
    ran = subprocess.run([built(program[0]), *program[1:]], text=True, capture_output=True,
                         env={"WEFT_SCHEDULE": tmp_path / "changed"})
    assert ran.returncode == 2 and why in ran.stderr


def test_a_replay_is_traced_and_drawn(schedule, built, weft, tmp_path):
    trace = tmp_path / "bad.trace"
    subprocess.run([built("lost_update"), "bug"], capture_output=True,
                   env={"WEFT_SCHEDULE": schedule, "WEFT_TRACE": trace})
    assert re.search(r"(?s)reads counter \(0\).*is preempted.*writes counter = 1",
                     weft("dump", trace).stdout)
    assert weft("plot", trace, "-o", tmp_path / "bad.svg").returncode == 0


def test_gdb_stops_at_the_preemption(schedule, built, weft):
    said = weft("gdb", "-batch", "-ex", "run", "-ex", "frame", "-ex", "print counter", "-ex",
                "continue", "--args", built("lost_update"), "bug",
                env=os.environ | {"WEFT_SCHEDULE": str(schedule)}).stdout
    assert re.search(r"(?s)preempts thread \d.* in add .*lost_update.c:11.*\$1 = 0.*SIGABRT", said)


@pytest.mark.parametrize("code, name", [
    ("_Thread_local int mine; int main(void) { return mine; }", "thread_local variable mine"),
    ("int main(void) { static __thread int n; return n++; }", "thread_local variable n"),
    ("#include <pthread.h>\nint main(void) { pthread_cancel(1); }", "pthread_cancel"),
    ("#include <threads.h>\nint main(void) { thrd_yield(); }", "thrd_yield")])
def test_what_cannot_be_modelled_is_refused_by_name(code, name, weft, tmp_path):
    made = weft("cc", "-s", "-x", "c", "-", input=code, cwd=tmp_path)
    assert made.returncode == 1 and name in made.stderr and not os.listdir(tmp_path)


def test_it_compiles_and_links_apart_as_make_would(weft, tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | {"CC": "weft cc"}}
    assert weft("cc", "-O2", "-c", PROGRAMS / "lost_update.c", **options).returncode == 0
    assert weft("cc", "lost_update.o", "-lpthread", "-oprogram", **options).returncode == 0
    assert weft("explore", "./program", "bug", cwd=tmp_path).returncode == 1


@pytest.mark.parametrize("arguments, message", [
    (["--", "/bin/true"], "does not run on Weft"), (["--", "/no/such/file"], "No such file"),
    (["--runs", "0", "x"], "--runs"), (["-o", "/no/such/file", "x"], "cannot write"),
    ([], "name a program")])
def test_bad_arguments_are_errors(arguments, message, weft):
    found = weft("explore", *arguments)
    assert found.returncode == 2 and message in found.stderr and "Traceback" not in found.stderr


def test_wefts_own_calls_to_what_posix_replaces_are_all_known():
    """Each of these goes on to libc, or takes no step, when Weft is the caller."""
    table = subprocess.check_output(["nm", os.environ["WEFT_POSIX_LIBRARY"]], text=True)
    both = set(re.findall(r" U (\w+)", table)) & set(re.findall(r" [TW] ([a-z]\w+)", table))
    assert "pthread_key_create" in both
    assert {name for name in both if re.match("pthread|sem_|.*sleep|sched", name)} <= {
        "pthread_key_create", "pthread_getspecific", "pthread_setspecific", "pthread_self",
        "pthread_getattr_np", "pthread_mutex_lock", "pthread_mutex_unlock", "pthread_once",
        "pthread_exit"}  # That one only ends an OS thread other than the first.
