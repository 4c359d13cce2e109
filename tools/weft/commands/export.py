"""Write a trace as Chrome trace JSON, to open in Perfetto."""

from pathlib import Path

from weft import perfetto
from weft.analysis.stats import Measure, runs_take_time
from weft.commands.options import add_selection, load_selection, replacing, say, trace_parser


def main(arguments: list[str]) -> int:
    """`weft export`."""
    parser = trace_parser("export", __doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.json")
    parser.add_argument("--axis", choices=("time", "events"),
                        help="with events, the default on the virtual clock, each takes 1 µs")
    add_selection(parser)
    options = parser.parse_args(arguments)

    run, selections = load_selection(options)
    with replacing(options.output, run) as draft, draft.open("w", encoding="ascii") as out:
        usual: Measure = "time" if runs_take_time(selections) else "events"
        perfetto.write(out, selections, options.axis or usual, run.notes)
    say(run.notes)
    return 0
