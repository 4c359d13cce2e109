"""Runs a Weft program under many schedules, and tells the story of one that fails."""

import argparse
import math
import os
import select
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from weft.errors import WeftError
from weft.explore.protocol import UNLIMITED, Cut, Run
from weft.explore.search import LOSES_UPDATE, NEVER_ENDS, SUCCESS, Search
from weft.explore.shrink import shrink
from weft.explore.workers import MOST_OUTPUT, Program, scratch_file, workers_for
from weft.text import count, printable

RUNS, SECONDS = 10_000, 20
MOST_INPUT = 16 << 20
CAVEAT = ("That proves nothing: other schedules and other inputs may fail, and weak memory "
          "ordering is outside the model.")


def positive(text: str) -> int:
    """An argument that is a count."""
    if not 0 < int(text) < 2**31:
        raise ValueError(text)
    return int(text)


def parse(arguments: list[str]) -> argparse.Namespace:
    """The options. All that follows the program's name is the program's."""
    parser = argparse.ArgumentParser(
        prog="weft explore", description=__doc__,
        usage="%(prog)s [options] -- PROGRAM [ARGUMENT...]",
        epilog="The exit status is 1 if a schedule fails, 0 if none does, and 2 on an error.")
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="write the failing schedule here")
    add("--runs", type=positive, metavar="N",
        help=f"try N schedules (default: {RUNS:,}, or as many as take {SECONDS} s)")
    add("--strict", action="store_true", help="count a lost update as a failure")
    add("--delay", type=int, default=2, metavar="MS",
        help="how long a thread may be kept waiting while the clock goes on (default: 2)")
    add("--limit", type=positive, default=5, metavar="SECONDS",
        help="the processor time that one schedule may take (default: 5)")
    add("-j", "--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="schedules at a time (default: one for each core)")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args(arguments)
    options.command = options.command[options.command[:1] == ["--"]:]
    if not options.command:
        parser.error("name a program")
    if not 0 <= options.delay < 2**31:
        parser.error("--delay must be a number of milliseconds from 0 up")
    if options.output and (options.output.is_dir() or not options.output.parent.is_dir()):
        parser.error(f"cannot write a file called {options.output}")
    return options


def read_input(program: Program) -> bytes:
    """All of our own standard input, which each schedule will be given."""
    data, deadline = b"", time.monotonic() + program.seconds
    while not os.isatty(0) and len(data) <= MOST_INPUT \
            and select.select([0], [], [], max(deadline - time.monotonic(), 0))[0]:
        if not (more := os.read(0, 1 << 20)):
            if data:
                return data
            break
        data += more
    raise WeftError(f"{program.command[0]} was stopped because it reads its standard input. Give "
                    f"it a file or a pipe that ends within {program.seconds} s and "
                    f"{MOST_INPUT >> 20} MiB: weft explore -- PROGRAM < FILE")


def narrate(program: Program, schedule: str, to_lost_update: bool = False) -> str:
    """Replays a schedule with a trace. Gives its story, and the last that the program printed."""
    from weft import load
    from weft.explore import story

    with tempfile.TemporaryDirectory() as folder, scratch_file() as output:
        Path(folder, "schedule").write_text(schedule, encoding="utf-8")
        settings = {"WEFT_SCHEDULE": f"{folder}/schedule", "WEFT_TRACE": f"{folder}/trace",
                    "WEFT_TRACE_SIZE": "64M"}
        with program.started(settings, output) as replay, suppress(subprocess.TimeoutExpired):
            replay.wait(3 * program.seconds)
        process = load(f"{folder}/trace").processes[0]
        if to_lost_update:
            return story.tell(process, story.lost_update(process))
        lines = os.pread(output.fileno(), 8192, max(output.tell() - 8192, 0)).splitlines()
        told = story.tell(process)
    own = sum(line.startswith(b"weft: ") for line in lines)
    last = [f"  {printable(line.decode(errors='replace').expandtabs()[:200])}"
            for line in lines[-own - 6:]]
    return "\n".join([told or "  (It has only one thread.)",
                      *["\nThe last that it printed:"] * bool(last), *last])


def schedule_of(search: Search, run: Run) -> str:
    """The file that repeats a run. One that never ends is stopped soon after it begins to spin."""
    limit = UNLIMITED
    if run.cut > Cut.DEADLOCK:
        limit = min(run.progress + 500, search.plan.limit)
    plan = search.plan._replace(fair=run.fair, limit=limit, decisions=run.decisions)
    return plan.text(search.workers.fingerprint)


def report_failure(search: Search, failed: Run, how: str, program: Program,
                   file: Path | None) -> None:
    """Shrinks the run, writes its schedule, and tells its story."""
    print(f"Schedule {failed.seed + 1:,} fails: the program {how}.", flush=True)
    if search.plan.delay > search.delay:
        print("It needs a thread to be held up while others sleep, as on a busy machine.")
    if search.is_endless and how == NEVER_ENDS:
        run = failed
    else:
        run = shrink(search.workers, search.plan, failed, lambda run: search.verdict(run) == how)
    if run.cut == Cut.STEPS and search.replayed(run, 50 * search.plan.limit).cut == Cut.NONE:
        run = failed  # That one was only slow.
    run = run if run.decisions or not run.seed else search.replayed(run, search.plan.limit)
    schedule = schedule_of(search, run)
    if file:
        file.write_text(schedule, encoding="utf-8")
    if not search.is_repeatable(run):
        print("But it does not fail every time: the program depends on something besides the "
              "schedule, such as its process id, a file or /dev/urandom.")
    print(f"It takes {count(run.preemptions, 'preemption')}:\n")
    print(narrate(program, schedule, how == LOSES_UPDATE))
    command = printable(shlex.join(program.command)) + " < FILE" * (program.input is not None)
    print(f"\nTo repeat it: WEFT_SCHEDULE={printable(shlex.quote(str(file)))} {command}"
          if file else "\nTo keep this schedule, add -o FILE.")


def why_stopped(program: Program, first: Run) -> str:
    """For a program that no schedule saw to its end."""
    cause = {Cut.TIME: f"had used {program.seconds} s of processor time (--limit) without ending",
             Cut.BLOCKED: f"had been blocked in the OS for {program.seconds} s (--limit)",
             Cut.OUTPUT: f"had printed more than the limit of {MOST_OUTPUT >> 20} MiB"}
    return f"{program.command[0]} was stopped when it {cause[Cut(first.cut)]}"


def explore(program: Program, options: argparse.Namespace) -> int:
    """Searches, and reports."""
    with workers_for(program, options.jobs) as workers:
        search = Search(workers, options.delay * 10**6, options.strict)
        failed = search.find(options.runs or RUNS, math.inf if options.runs else SECONDS)
        if failed and failed.cut == Cut.INPUT:
            return explore(replace(program, input=read_input(program)), options)
        if failed and failed.cut == Cut.REFUSED:
            raise WeftError(failed.output.rpartition(b"weft: ")[2].decode(errors="replace").strip())
        if options.jobs > 1 and not search.is_repeatable(failed):
            print("Schedules that run side by side may be sharing something, such as a file. "
                  "Trying them one at a time (-j 1).", flush=True)
            return explore(program, argparse.Namespace(**vars(options) | {"jobs": 1}))
        if blamed := search.blame(failed):
            report_failure(search, *blamed, program, options.output)
            return 1
        tried = count(search.tried, "schedule")
        if search.is_endless:
            raise WeftError(why_stopped(program, search.first) + (
                f". In {tried}, nothing failed within the first {search.plan.limit:,} steps"
                if search.tried > 1 else "") + ". Give it a little to do, so that it ends")
        print(f"No failure in {tried} of about {count(search.first.steps, 'step')}. " + (
            CAVEAT if search.first.choices else "There was never a choice of who runs next."))
        if search.first.choices and not options.runs and search.tried < RUNS // 10:
            print("That is few. Give the program less to do, and the search will go further.")
        if search.first.ending != SUCCESS:
            print(f"In each, the program {search.first.ending}.")
        print(search.outputs.summary(), flush=True)
        if search.lost:
            run = shrink(workers, search.plan, search.lost, lambda run: run.lost_updates > 0)
            print("\nBut an update can be lost, which --strict counts as a failure:\n")
            print(narrate(program, schedule_of(search, run), to_lost_update=True))
    return 0


def main(arguments: list[str]) -> int:
    """`weft explore`."""
    options = parse(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers are killed
    return explore(Program(options.command, options.limit), options)
