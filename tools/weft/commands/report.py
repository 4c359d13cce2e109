"""Say where each thread's time went, how long woken threads waited, and what looks wrong."""

import json
from collections.abc import Iterator
from typing import Any

from weft.analysis.findings import HOG
from weft.analysis.labels import thread_label
from weft.analysis.selection import parse_time
from weft.analysis.summary import summarise
from weft.commands.options import add_selection, load_selection, say, trace_parser
from weft.table import aligned
from weft.text import count, duration, shorten

_USUAL_ROWS = {"text": 20, "json": 10_000}
_HEADINGS = ("thread", "running", "runnable", "waiting", "wakes", "p50", "p99", "max", "waits in")


def _thread_row(thread: dict[str, Any]) -> list[str]:
    reasons, latency = thread["waiting_by_reason_ns"], thread["latency_ns"]
    return [thread_label(thread["id"], shorten(thread["name"], 24)),
            *(duration(thread[f"{state}_ns"]) for state in ("running", "runnable", "waiting")),
            f"{thread['wakes']:,}",
            *(duration(latency[name]) if latency else "-" for name in ("p50", "p99", "max")),
            max(reasons, key=reasons.get, default="-")]


def _text(report: dict[str, Any]) -> Iterator[str]:
    clock = " of virtual time, in which running takes none" if report["virtual_clock"] else ""
    yield (f"Process {report['process']}: {count(report['thread_count'], 'thread')}, "
           f"{count(report['switches'], 'switch')}, {count(report['events'], 'event')} "
           f"in {duration(report['duration_ns'])}{clock}")
    if not report["virtual_clock"]:
        yield (f"  Processor: {duration(report['running_ns'])} in threads, "
               f"{duration(report['idle_running_ns'])} in the idle thread, "
               f"{duration(report['in_os_ns'])} idle in the OS")
    if report["wakes"]:
        yield f"  Wake to run, over {count(report['wakes'], 'wake')}: " + ", ".join(
            f"{name} {duration(value)}" for name, value in report["latency_ns"].items())
    yield ""
    yield aligned([_HEADINGS, *map(_thread_row, report["threads"])], indent="  ",
                  right=range(1, len(_HEADINGS) - 1))
    if unlisted := report["thread_count"] - len(report["threads"]):
        yield f"  and {unlisted:,} more that ran less; --all lists them"
    yield ""
    findings = report["findings"]
    yield f"  {count(len(findings), 'finding')}:" if findings else "  No findings."
    for finding in findings:
        yield f"\n  {finding['kind']}: {finding['summary']}"
        yield from (f"    - {line}" for line in finding["evidence"])
        yield f"    {finding['advice']}"


def main(arguments: list[str]) -> int:
    """`weft report`."""
    parser = trace_parser("report", __doc__)
    parser.add_argument("--format", choices=_USUAL_ROWS, default="text")
    parser.add_argument("--all", action="store_true",
                        help="list every thread, not only the busiest {text} ({json:,} in JSON)"
                        .format_map(_USUAL_ROWS))
    parser.add_argument("--hog", default=duration(HOG), metavar="TIME",
                        help="the shortest run that counts as hogging (default: %(default)s)")
    add_selection(parser)
    options = parser.parse_args(arguments)

    hog = max(parse_time(options.hog), 2)
    run, selections = load_selection(options)
    most = None if options.all else _USUAL_ROWS[options.format]
    reports = [summarise(selection, most, hog) for selection in selections]
    if options.format == "json":
        print(json.dumps({"notes": run.notes, "processes": reports}))
    else:
        print("\n\n".join("\n".join(_text(report)) for report in reports))
    say(run.notes)
    return 0
