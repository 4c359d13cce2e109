"""Say where the time went, who waited longest, who is still waiting, and what looks wrong."""

import json
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from weft.analysis.findings import HOG, STUCK
from weft.analysis.labels import thread_label
from weft.analysis.selection import parse_time
from weft.analysis.summary import summarise
from weft.commands.options import add_selection, load_selection, say, trace_parser
from weft.table import aligned
from weft.text import count, duration, place, printable, shorten

_USUAL_ROWS = {"text": 20, "json": 10_000}
_TIMES = ("running", "processor", "runnable", "waiting")
_LATE = ("p50", "p99", "max")
_MEASURES = ("arrival", "response", "turnaround", "waiting")
_WHO = 32  # Columns for a thread's name.

Fields = dict[str, Any]


def _table(title: str, headings: Sequence[str], rows: list[list[str]], figures: range) -> str:
    """A column that is empty in every row is left out. The `figures` are set to the right."""
    shown = [heading * any(cells) for heading, cells in zip(headings, zip(*rows))]
    return f"\n  {title}\n" + aligned([shown, *rows], indent="    ", right=figures)


def _process(report: Fields) -> str:
    """'Process 0', or for a forked one 'Process 3 (child 2, pid 4711)'."""
    fork = f" (child {report['child']}, pid {report['pid']})" * bool(report["child"])
    return f"Process {report['process']}{fork}"


def _verdict(reports: list[Fields]) -> str:
    lines = [f"\n  {_process(report)}: {finding['kind']}: {finding['summary']}"
             for report in reports for finding in report["findings"]]
    return f"In all {len(reports):,} processes: {count(len(lines), 'finding')}" + "".join(lines)


def _overview(report: Fields) -> Iterator[str]:
    clock = " of virtual time" * report["virtual_clock"]
    yield (f"{_process(report)}: {count(report['thread_count'], 'thread')}, "
           f"{count(report['switches'], 'switch')}, {count(report['events'], 'event')} "
           f"in {duration(report['duration_ns'])}{clock}"
           + ", in which running takes none" * (bool(clock) and not report["running_ns"]))
    if not report["virtual_clock"]:
        yield (f"  Wall time: {duration(report['running_ns'])} in threads, "
               f"{duration(report['idle_running_ns'])} in the idle thread, "
               f"{duration(report['in_os_ns'])} idle in the OS")
        yield "  Processor time: " + (
            "not in this trace" if report["processor_ns"] is None else
            f"{duration(report['processor_ns'])}, of which "
            f"{duration(report['threads_processor_ns'])} in threads")
    if report["wakes"]:
        yield f"  Wake to run, over {count(report['wakes'], 'wake')}: " + ", ".join(
            f"{name} {duration(value)}" for name, value in report["latency_ns"].items())


def _times(row: Fields) -> list[str]:
    return [*("" if row[f"{name}_ns"] is None else duration(row[f"{name}_ns"]) for name in _TIMES),
            f"{row['wakes']:,}"]


def _waits_in(row: Fields) -> str:
    reasons: dict[str, int] = row["waiting_by_reason_ns"]
    return max(reasons, key=reasons.__getitem__, default="-")


def _totals(report: Fields) -> Iterator[str]:
    if report["role_count"] < report["thread_count"]:
        yield _table("By role, busiest first:", ("role", "threads", *_TIMES, "wakes", "waits in"),
                     [[shorten(role["role"], _WHO), f"{role['threads']:,}", *_times(role),
                       _waits_in(role)] for role in report["roles"]], range(1, 7))
        yield from _unlisted(report["role_count"] - len(report["roles"]), "that ran less")
    measure = "running_ns" if report["processor_ns"] is None else "processor_ns"
    threads = sorted(report["threads"], key=itemgetter(measure), reverse=True)
    if threads:
        yield _table("By thread, busiest first:", ("thread", *_TIMES, "wakes", *_LATE, "waits in"),
                     [[thread_label(row["id"], shorten(row["name"], _WHO)), *_times(row),
                       *(duration(row["latency_ns"][name]) if row["wakes"] else "-"
                         for name in _LATE), _waits_in(row)] for row in threads], range(1, 9))
    yield from _unlisted(report["thread_count"] - len(threads), "that ran less")


def _schedule(schedule: Fields) -> Iterator[str]:
    def times(row: Fields) -> list[str]:
        values = (row.get(f"{name}_ns") for name in _MEASURES)
        return ["-" if value is None else duration(value, 4) for value in values]

    rows = [[thread_label(job["id"], shorten(job["name"], _WHO)), *times(job),
             f"{job['preemptions']:,}"] for job in schedule["jobs"]]
    if rows:
        yield _table(f"As jobs, under the policy {printable(schedule['policy'])}:",
                     ("thread", "arrival", "response", "turnaround", "waiting to run", "preempted"),
                     [*rows, [f"mean of {schedule['job_count']:,}", "",
                              *times(schedule["mean"])[1:], ""]], range(1, 6))
    yield from _unlisted(schedule["job_count"] - len(rows), "that came later")


def _unlisted(how_many: int, which: str) -> list[str]:
    return [f"    and {how_many:,} more {which}; --all lists them"] * bool(how_many)


def _longest(waits: list[Fields]) -> Iterator[str]:
    if waits:
        yield _table(
            "Longest waits, by kind:", ("kind", "length", "event", "thread", "in", "at", "outcome"),
            [[wait["kind"], duration(wait["duration_ns"]), str(wait["event"]), wait["who"],
              wait["what"] * (wait["kind"] != "run queue"), place(wait["site"], wait["function"]),
              wait["outcome"]] for wait in waits], range(1, 3))


def _ending(ending: Fields) -> Iterator[str]:
    queued = f" {count(ending['runnable'], 'thread')} could run." * bool(ending["runnable"])
    title = f"At the end, event {ending['event']}: {ending['sentence']}.{queued}"
    if not ending["waiting"]:
        yield f"\n  {title} Nobody is waiting."
        return
    yield _table(title, ("waiting", "in", "at", "for", "since event", "note"),
                 [[row["who"], row["what"], place(row["site"], row["function"]),
                   "over " * row["at_least"] + duration(row["duration_ns"]),
                   "(lost)" if row["at_least"] else str(row["event"]), row["note"]]
                  for row in ending["waiting"]], range(3, 5))
    listed = sum(len(row["threads"]) for row in ending["waiting"])
    yield from _unlisted(ending["waiting_count"] - listed, "that wait")


def _findings(findings: list[Fields], ending: Fields) -> Iterator[str]:
    yield f"\n  {count(len(findings), 'finding')}:" if findings else "\n  No findings."
    unheard = [row for row in ending["waiting"] if row["unheard"]]
    if not findings and unheard:
        yield ("  No living thread has ever woken these. That is fine only if they are spare or "
               "await a shutdown:")
        yield from (f"    - {row['who']}, for {duration(row['duration_ns'])} in {row['what']}, "
                    f"{row['note']}" for row in unheard)
    elif not findings and any(row["awaits_signal"] for row in ending["waiting"]):
        yield "  A spare thread and one whose signal was lost look alike: see who waits, above."
    for finding in findings:
        yield f"\n  {finding['kind']}: {finding['summary']}"
        yield from (f"    - {line}" for line in finding["evidence"])
        yield f"    {finding['advice']}"


def _text(report: Fields) -> str:
    return "\n".join([*_overview(report), *_totals(report), *_schedule(report["schedule"]),
                      *_longest(report["longest_waits"]), *_ending(report["ending"]),
                      *_findings(report["findings"], report["ending"])])


def main(arguments: list[str]) -> int:
    """`weft report`."""
    parser = trace_parser("report", __doc__)
    parser.add_argument("--format", choices=_USUAL_ROWS, default="text")
    parser.add_argument("--all", action="store_true",
                        help="list every row of each table, not only {text} ({json:,} in JSON)"
                        .format_map(_USUAL_ROWS))
    parser.add_argument("--hog", default=duration(HOG), metavar="TIME",
                        help="the shortest run that counts as hogging (default: %(default)s)")
    parser.add_argument("--stuck", default=duration(STUCK), metavar="TIME",
                        help="the shortest wait that counts as stuck (default: %(default)s)")
    add_selection(parser)
    options = parser.parse_args(arguments)

    hog, stuck = max(parse_time(options.hog), 2), max(parse_time(options.stuck), 10)
    run, selections = load_selection(options)
    most = None if options.all else _USUAL_ROWS[options.format]
    reports = [summarise(selection, most, hog, stuck) for selection in selections]
    if options.format == "json":
        print(json.dumps({"notes": run.notes, "processes": reports}))
    else:
        print("\n\n".join([*map(_text, reports), *[_verdict(reports)] * (len(reports) > 1)]))
    say([*run.notes, *dict.fromkeys(filter(None, (report["hint"] for report in reports)))])
    return 0
