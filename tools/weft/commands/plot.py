"""Draw a trace: its timeline, or one of the other kinds of picture."""

from pathlib import Path

from weft import plot
from weft.commands.options import add_selection, load_selection, replacing, say, trace_parser
from weft.errors import WeftError


def main(arguments: list[str]) -> int:
    """`weft plot`."""
    parser = trace_parser("plot", __doc__)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE",
                        help="where to write it: FILE.png, FILE.svg or FILE.pdf")
    parser.add_argument("--kind", choices=plot.KINDS, default="timeline")
    parser.add_argument("--axis", choices=("time", "events"),
                        help="the x axis; by default time, unless runs are too short to see on it")
    parser.add_argument("--title", help="the heading")
    add_selection(parser)
    options = parser.parse_args(arguments)

    file_format = options.output.suffix[1:].lower()
    if file_format not in ("png", "svg", "pdf"):
        raise WeftError(f"cannot tell what to write to {options.output}; "
                        "end its name in .png, .svg or .pdf")
    run, selections = load_selection(options)
    sheet = plot.figure(selections, options.kind, options.axis, options.title, run.notes)
    with replacing(options.output, run) as draft:
        notes = plot.save(sheet, draft, file_format)
    say(run.notes + notes)
    return 0
