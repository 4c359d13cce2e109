"""Measures the four architectures, and rewrites the chart and the tables in their lesson."""

import argparse
import os
import platform
import resource
import signal
import sys
from pathlib import Path

from measure import report, trial
from measure.trial import ARCHITECTURES, Trial

BEGIN, END = "### The figures\n\n", "### How they were taken\n"  # The tables go between these.
WORK_US = 200  # Enough that one wrk can keep many cores busy.


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="measure", description=__doc__)
    parser.add_argument("serve", type=Path, help="step 15's serve program")
    parser.add_argument("lesson", type=Path, help="README.md; the chart goes beside it")
    parser.add_argument("--seconds", type=float, default=2.5, help="the length of each run")
    parser.add_argument("--connections", type=int, nargs="+", default=[10, 100, 1000, 10000])
    arguments = parser.parse_args()
    if not 0 < arguments.seconds <= 30 or min(arguments.connections) < 1:
        parser.error("--seconds must be above 0 and at most 30, and --connections at least 1")
    return arguments


def core_counts(available: int) -> list[int]:
    """At most four counts, spread from 1 to all."""
    return sorted({1, max(1, available // 4), max(1, available // 2), available})


def run_all(trials: list[Trial], serve: Path, cores: list[int], seconds: float) -> report.Results:
    results: report.Results = dict.fromkeys(trials)
    for each in trials:
        print(f"{each.architecture}, connections: {each.connections}, cores: {each.cores}",
              file=sys.stderr)
        try:
            results[each] = trial.run(each, serve, cores, seconds)
        except trial.TrialFailed as failure:
            print(f"  failed: {failure}", file=sys.stderr)
    return results


def main() -> None:
    arguments = parse_arguments()
    before, _, rest = arguments.lesson.read_text(encoding="utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        sys.exit(f"measure: {arguments.lesson} lacks {BEGIN.strip()!r} or {END.strip()!r}")
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if max(arguments.connections) + 20 > most:
        sys.exit(f"measure: `ulimit -Hn` allows only {most} descriptors; use fewer --connections")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # for wrk

    cores = sorted(os.sched_getaffinity(0))
    setting = (arguments.serve.resolve(), cores, arguments.seconds)
    load = run_all([Trial(name, count, 1, 0) for count in sorted(arguments.connections)
                    for name in ARCHITECTURES], *setting)
    scaling = run_all([Trial(name, max(100, 20 * len(cores)), count, WORK_US)
                       for count in core_counts(len(cores)) for name in ARCHITECTURES], *setting)
    if not any(load.values()) or not any(scaling.values()):
        sys.exit("measure: there is nothing to draw")

    chart = arguments.lesson.with_name("architectures.svg")
    report.draw(load, scaling, chart)
    kernel = ".".join(platform.release().split(".")[:2])
    figures = (
        f"Measured on {len(cores)} {platform.machine()} cores under Linux {kernel}, with one run "
        f"of {arguments.seconds:g} s for each row.\n\n{report.table(load, 'connections')}\n\n"
        f"With {next(iter(scaling)).connections} connections and {WORK_US} µs of work in each "
        f"request:\n\n{report.table(scaling, 'cores')}\n")
    arguments.lesson.write_text(f"{before}{BEGIN}{figures}\n{END}{after}", encoding="utf-8")
    print(f"{figures}\nWrote {chart} and the tables in {arguments.lesson}")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"measure: {error}")
