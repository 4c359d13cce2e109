"""The chart and the tables."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from measure.trial import ARCHITECTURES, Result, Trial
from weft.plot import save

Results = dict[Trial, Result | None]  # None where a trial failed.

# Each line has its own marker, so a grey print loses nothing.
LOOKS = dict(zip(ARCHITECTURES, [("#b3261e", "s"), ("#e08e00", "^"), ("#6e7b88", "x"),
                                 ("#14427a", "o")]))


def _panel(axes: Axes, title: str, results: Results, across: str,
           value: Callable[[Result], float], logarithmic: bool = False) -> None:
    for name, (colour, marker) in LOOKS.items():
        points = {getattr(trial, across): value(result) if result else float("nan")
                  for trial, result in results.items() if trial.architecture == name}
        axes.plot(list(points), list(points.values()), color=colour, marker=marker, label=name)
    axes.set_title(title, loc="left", fontsize=11)
    axes.set_xlabel(across)
    if across == "connections":
        axes.set_xscale("log")
    axes.set_xticks(sorted({getattr(trial, across) for trial in results}))
    if logarithmic:
        axes.set_yscale("log")
    else:
        axes.set_ylim(0, 1.08 * axes.dataLim.ymax)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_locator(NullLocator())
    axes.grid(color="#d5dae0", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)


def draw(load: Results, scaling: Results, path: Path) -> None:
    figure = Figure(figsize=(9, 6.6), layout="constrained")
    (rate, latency), (memory, cores) = figure.subplots(2, 2)
    _panel(rate, "Requests a second, on one core", load, "connections", lambda r: r.per_second)
    _panel(latency, "p99 latency in ms", load, "connections", lambda r: r.p99_ms, True)
    _panel(memory, "Memory in MiB", load, "connections", lambda r: r.memory_mib, True)
    _panel(cores, f"Requests a second, with {next(iter(scaling)).work_us} µs of work in each",
           scaling, "cores", lambda r: r.per_second)
    rate.legend(frameon=False, ncol=2, loc="lower left")
    save(figure, path)


def table(results: Results, across: str) -> str:
    lines = [f"| {across.title()} | Architecture | Requests/s | p99 ms | MiB | wrk busy |",
             "|--:|---|--:|--:|--:|--:|"]
    for trial, result in results.items():
        figures = "failed | | |" if result is None else (
            f"{round(result.per_second, -2):,.0f} | {result.p99_ms:,.2f} | "
            f"{result.memory_mib:,.1f} | {result.wrk_busy:.0%}")
        lines.append(f"| {getattr(trial, across):,} | {trial.architecture} | {figures} |")
    return "\n".join(lines)
