"""Write one self-contained page that zooms, searches and steps through a trace."""

from weft import page
from weft.commands.options import (add_output, add_selection, load_selection, output_format,
                                   replacing, say, trace_parser)


def main(arguments: list[str]) -> int:
    """`weft view`."""
    parser = trace_parser("view", f"{__doc__} Its timeline holds {page.MOST_EVENTS:,} events.")
    add_output(parser, "html")
    parser.add_argument("--title", help="the heading; by default the trace's name")
    add_selection(parser, threads=False)  # The queues make sense only with every thread.
    options = parser.parse_args(arguments)

    output_format(options)
    run, selections = load_selection(options)
    html, notes = page.render(run, selections, options.title or run.files[0].path.name)
    with replacing(options.output, run) as draft:
        draft.write_text(html, encoding="utf-8")
    say(notes)
    return 0
