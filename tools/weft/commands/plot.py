"""Draw a trace: its timeline, or one of the other kinds of picture."""

from weft import plot
from weft.commands.options import (add_output, add_selection, load_selection, output_format,
                                   replacing, say, trace_parser)


def main(arguments: list[str]) -> int:
    """`weft plot`."""
    parser = trace_parser("plot", __doc__)
    add_output(parser, "png", "svg", "pdf")
    parser.add_argument("--kind", choices=plot.KINDS, default="timeline")
    parser.add_argument("--axis", choices=("time", "events"),
                        help="the x axis; by default time, unless runs are too short to see on it")
    parser.add_argument("--title", help="the heading")
    parser.add_argument("--slide", action="store_true",
                        help="for a projector: 16:9, with type of 16 points or more")
    add_selection(parser)
    options = parser.parse_args(arguments)

    file_format = output_format(options)
    run, selections = load_selection(options)
    sheet = plot.figure(selections, options.kind, options.axis, options.title, run.notes,
                        options.slide)
    with replacing(options.output, run) as draft:
        notes = plot.save(sheet, draft, file_format)
    say(run.notes + notes)
    return 0
