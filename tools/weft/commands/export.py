"""Write a trace as Chrome trace JSON, to open in Perfetto."""

from weft import perfetto
from weft.analysis.axis import best_axis
from weft.commands.options import (add_output, add_selection, load_selection, output_format,
                                   replacing, say, trace_parser)


def main(arguments: list[str]) -> int:
    """`weft export`."""
    parser = trace_parser("export", __doc__)
    add_output(parser, "json")
    parser.add_argument("--axis", choices=("time", "events"),
                        help="with events, the default if runs take no time, each takes 1 µs")
    add_selection(parser)
    options = parser.parse_args(arguments)

    output_format(options)
    run, selections = load_selection(options)
    with replacing(options.output, run) as draft, draft.open("w", encoding="ascii") as out:
        perfetto.write(out, selections, options.axis or best_axis(selections, False), run.notes)
    say(run.notes)
    return 0
