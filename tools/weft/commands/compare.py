"""Run a program under several policies, on the virtual clock, and draw each schedule."""

import argparse
import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from weft import load, plot
from weft.analysis.jobs import UNKNOWN, jobs_of
from weft.analysis.run import Run
from weft.commands.options import add_output, output_format, replacing, say
from weft.errors import WeftError
from weft.plot import comparison
from weft.plot.comparison import Schedule
from weft.table import aligned
from weft.text import duration, printable

OWN = "own"  # Whatever the program sets for itself.
MOST_POLICIES = 8
_MOST_LISTED = 12


def _record(command: list[str], choice: str, trace: Path, seconds: float) -> Run:
    """Run the program under `choice`, which is a policy and perhaps a slice: 'rr:1ms'."""
    policy, _, length = choice.partition(":")
    settings = {"WEFT_POLICY": "" if policy == OWN else policy, "WEFT_CLOCK": "virtual",
                "WEFT_TRACE": str(trace)}
    settings |= {"WEFT_SLICE": length} if length else {}
    with tempfile.TemporaryFile() as errors, subprocess.Popen(
            command, env=os.environ | settings, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
            stderr=errors, start_new_session=True) as program:
        try:
            status = program.wait(seconds)
        except subprocess.TimeoutExpired:
            raise WeftError(f"under {choice}, {command[0]} had not ended after {seconds:g} s; "
                            "--seconds allows it longer") from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)
        if status != 0:
            errors.seek(0)
            said = " ".join(errors.read(600).decode(errors="replace").split())
            raise WeftError(f"under {choice}, {command[0]} failed with status {status}"
                            + f": {said}" * bool(said))
    if not trace.exists():
        raise WeftError(f"{command[0]} wrote no trace; is it linked with Weft?")
    return load(trace)


def _schedule(run: Run, choice: str) -> Schedule:
    working = [each for each in run.select() if each.has_work]
    if len(working) != 1:
        raise WeftError("only one process of a run can be compared" if working else
                        "no thread calls weft::work, so none takes any time on the virtual clock")
    selection, policy = working[0], choice.partition(":")[0].lower()
    if selection.process.first:
        raise WeftError(f"under {choice} the trace overflowed; give it room with WEFT_TRACE_SIZE")
    used = selection.policy or "fifo"
    if policy not in (used, OWN):
        raise WeftError(f"the program sets {used} in place of {policy}; to compare them, have it "
                        f"do so only if WEFT_POLICY is empty, and give --policies {policy},{OWN}")
    jobs = jobs_of(selection.process)
    return Schedule(used if policy == OWN else choice, selection, jobs[jobs.works])


def _table(schedules: list[Schedule]) -> str:
    rows = [["policy", "job", "arrives", "response", "turnaround", "waiting", "preempted"]]
    for schedule in schedules:
        jobs = schedule.jobs
        listed = schedule.names if len(jobs) <= _MOST_LISTED else []
        for index, name in enumerate(listed):
            times = (column[index] for column in (jobs.arrival, jobs.response, jobs.turnaround,
                                                  jobs.waiting))
            rows.append(["", name, *("-" if time == UNKNOWN else duration(time, 4)
                                     for time in times), str(jobs.preemptions[index])])
        rows.append(["", "(all)", "", *schedule.figures()])
        rows[-1 - len(listed)][0] = printable(schedule.label)
    return aligned(rows, right=range(2, 7))


def main(arguments: list[str]) -> int:
    """`weft compare`."""
    parser = argparse.ArgumentParser(prog="weft compare", description=__doc__)
    add_output(parser, "png", "svg", "pdf")
    parser.add_argument("--policies", default="fifo,rr,priority,mlfq,fair", metavar="NAME,...",
                        help=f"each may have a slice, as in rr:1ms, and `{OWN}` is the one that "
                        "the program sets (default: %(default)s)")
    parser.add_argument("--title", default="Who runs next?", help="the heading")
    parser.add_argument("--seconds", type=float, default=10,
                        help="the most real time for each run (default: %(default)s)")
    parser.add_argument("command", nargs="+", metavar="-- PROGRAM ARGS")
    options = parser.parse_args(arguments)

    file_format = output_format(options)
    choices = [choice.strip() for choice in options.policies.split(",") if choice.strip()]
    if not 0 < len(choices) <= MOST_POLICIES:
        raise WeftError(f"--policies takes from 1 to {MOST_POLICIES} names, which fit on a slide")
    with tempfile.TemporaryDirectory() as folder:
        runs = [_record(options.command, choice, Path(folder, f"{index}.trace"), options.seconds)
                for index, choice in enumerate(choices)]
        schedules = list(map(_schedule, runs, choices))
        with replacing(options.output, runs[0]) as draft:
            say(plot.save(comparison.figure(schedules, options.title), draft, file_format))
        print(_table(schedules))
        if comparison.arrivals_differ(schedules):
            say(["the jobs arrive at different times under these policies, so their figures do "
                 "not compare; start them all at once, and have each begin with sleep_until"])
    return 0
