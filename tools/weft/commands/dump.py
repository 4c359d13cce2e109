"""Print a trace's events, one to a line. The processes of a run are merged by time."""

import csv
import heapq
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields
from operator import attrgetter

from weft import progress
from weft.analysis.narration import Event, stream
from weft.analysis.run import notes_of
from weft.analysis.selection import choose_files
from weft.commands.options import say, trace_parser
from weft.text import printable
from weft.trace.reader import open_run, origin

COLUMNS = [field.name for field in fields(Event)]
_row = attrgetter(*COLUMNS)


def write_text(events: Iterable[Event], several: bool) -> None:
    """For people. The process column appears only if there are `several`."""
    print(f"{'process ' * several}{'event':>7} {'time (ms)':>13}  {'kind':<12} what happened")
    for event in events:
        process = f"{event.process:>7} " if several else ""
        site = f"  ({printable(event.site)})" if event.site else ""
        sys.stdout.write(f"{process}{event.event:>7} {event.time_ns / 1e6:>13.6f}  "
                         f"{event.kind:<12} {event.sentence}{site}\n")


def _cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula; a leading quote stops that."""
    if not isinstance(value, str) or not value:
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_csv(events: Iterable[Event]) -> None:
    """For spreadsheets."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(map(_cell, _row(event)) for event in events)


def write_jsonl(events: Iterable[Event]) -> None:
    """For programs. Names and marks are exactly what the program gave."""
    for event in events:
        sys.stdout.write(json.dumps(dict(zip(COLUMNS, _row(event)))) + "\n")


def _with_progress(events: Iterable[Event], total: int) -> Iterator[Event]:
    with progress.bar("writing", total) as advance:
        for event in events:
            advance(1)
            yield event


def main(arguments: list[str]) -> int:
    """`weft dump`."""
    parser = trace_parser("dump", __doc__)
    parser.add_argument("--format", choices=("text", "csv", "jsonl"), default="text")
    options = parser.parse_args(arguments)

    run = open_run(options.trace)
    files, zero = choose_files(run, options.processes), origin(run)
    said = notes_of(run)
    say(said)  # Now, because `| head` may not let us reach the end.
    events: Iterable[Event] = heapq.merge(*(stream(file, zero) for file in files),
                                          key=attrgetter("time_ns"))
    if sys.stdout.seekable() and not sys.stdout.isatty():  # A bar would garble a pager's screen.
        events = _with_progress(events, sum(file.stop - file.first for file in files))
    if options.format == "text":
        write_text(events, several=len(run) > 1)
    elif options.format == "csv":
        write_csv(events)
    else:
        write_jsonl(events)
    say([note for note in notes_of(run) if note not in said])
    return 0
