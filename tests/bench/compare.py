"""Runs the benchmarks of cases.py, interleaved and pinned, and writes a table and a chart."""

import argparse
import itertools
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from matplotlib.figure import Figure
from tqdm import tqdm

from cases import CASES, COROUTINE_COUNTS, Case, Run

DOCS = Path(__file__).resolve().parents[2] / "docs"
Medians = dict[Run, float]


def measure(programs: Path, run: Run) -> float:
    program, *arguments = run.command.split()
    with tempfile.TemporaryDirectory() as folder:
        environment = {"WEFT_TRACE": f"{folder}/trace" * run.traced, "WEFT_POLICY": run.policy}
        command = [str(programs / f"bench_{program}"), *arguments]
        return float(subprocess.check_output(command, env=environment, timeout=120))


def measure_all(programs: Path, cases: list[Case], rounds: int) -> Medians:
    """Each round runs everything once, so a slow minute hurts Weft and its peers alike."""
    times: dict[Run, list[float]] = {run: [] for case in cases for run in (case.ours, case.peer)}
    for run in tqdm(list(times) * rounds, disable=None):
        times[run].append(measure(programs, run))
    return {run: statistics.median(values) for run, values in times.items()}


def show_time(nanoseconds: float) -> str:
    if nanoseconds >= 1000:
        return f"{nanoseconds / 1000:.2f} µs"
    return f"{nanoseconds:.1f} ns"


def speed(case: Case, medians: Medians) -> float:
    return medians[case.peer] / medians[case.ours]


def table(cases: list[Case], medians: Medians) -> str:
    lines = ["| Workload | Weft | Compared with | Its time | Weft's speed |",
             "|---|--:|---|--:|--:|"]
    for group, members in itertools.groupby(cases, lambda case: case.group):
        lines.append(f"| **{group}** | | | | |")
        lines += [
            f"| {case.name} | {show_time(medians[case.ours])} | {case.peer_name} "
            f"| {show_time(medians[case.peer])} | {speed(case, medians):.2f}× |"
            for case in members
        ]
    return "\n".join(lines) + "\n"


def memory_table(programs: Path) -> str:
    lines = ["| Coroutines on one shared stack | Resident bytes for each |", "|--:|--:|"]
    for count in COROUTINE_COUNTS:
        size = measure(programs, Run(f"coroutines memory 1 {count}"))
        lines.append(f"| {count:,} | {size:.0f} |")
    return "\n".join(lines) + "\n"


def draw(cases: list[Case], medians: Medians, path: Path) -> None:
    figure = Figure(figsize=(9, 1 + 0.24 * len(cases)), layout="constrained")
    axes = figure.subplots()
    speeds = [speed(case, medians) for case in cases]
    bars = axes.barh(range(len(cases)), [each - 1 for each in speeds], left=1,
                     color=["#0072b2" if each >= 1 else "#d55e00" for each in speeds])
    axes.bar_label(bars, [f"{each:.2f}×" for each in speeds], padding=3, fontsize=8)
    axes.set_yticks(range(len(cases)), [f"{case.name}  vs {case.peer_name}" for case in cases],
                    fontsize=8)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set(xlim=(min(speeds) / 2.5, max(speeds) * 3), ylim=(len(cases) - 0.4, -0.6),
             xlabel="Weft's speed; right of the line, Weft is faster")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with the bench_* programs")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for results")
    parser.add_argument("--rounds", type=int, default=5)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", help="only cases whose name or group contains this")
    choice.add_argument("--docs", action="store_true", help="also rewrite docs/performance.md")
    options = parser.parse_args()
    cases = [case for case in CASES if options.only in f"{case.group} {case.name}"]
    if not cases or options.rounds < 1:
        parser.error("that leaves nothing to measure")

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    medians = measure_all(options.programs, cases, options.rounds)
    text = table(cases, medians) + ("" if options.only else "\n" + memory_table(options.programs))
    print(text)
    options.output.mkdir(parents=True, exist_ok=True)
    (options.output / "results.md").write_text(text, encoding="utf-8")
    draw(cases, medians, options.output / "speed.png")
    if options.docs:
        page = DOCS / "performance.md"
        between = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end -->)", re.DOTALL)
        page.write_text(between.sub(lambda _: text, page.read_text("utf-8")), encoding="utf-8")
        shutil.copy(options.output / "speed.png", DOCS / "images/speed.png")


if __name__ == "__main__":
    main()
