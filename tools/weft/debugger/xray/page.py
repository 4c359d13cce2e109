"""A recording as one offline page: the list of instructions, and a figure for each."""

from html import escape
from pathlib import Path
from string import Template

from weft.debugger.xray import figure
from weft.debugger.xray.recording import Recording


def _resource(name: str) -> str:
    return (Path(__file__).parent / name).read_text("utf-8")


def _figure(recording: Recording, number: int) -> str:
    step = recording["steps"][number]
    return ("<figure hidden><figcaption><p>"
            f'<strong>{escape(step["instruction"] or "(entering)")}</strong> '
            f'<small>{escape(step["place"])}</small> <samp>{escape(step["source"])}</samp></p>'
            f"<p>{escape(figure.caption(step))}</p></figcaption>"
            f"<div>{figure.loose_registers(recording, number)}</div>"
            f"{figure.drawings(recording, number)}</figure>")


def render(recording: Recording) -> str:
    """The page's HTML."""
    steps = recording["steps"]
    listing = (f'<li class="{" ".join(step["landmarks"])}"><button type="button">'
               f'{escape(step["instruction"] or "(entering)")}</button></li>' for step in steps)
    figures = (_figure(recording, number) for number in range(len(steps)))
    return Template(_resource("page.html")).substitute(
        title=escape(recording["title"]),
        program=escape(f"{recording['program']}, {recording['architecture']}"),
        faults="".join(f"<li>{escape(fault)}</li>" for fault in recording["faults"]),
        afterwards=escape(recording["afterwards"]), listing="\n".join(listing),
        figures="\n".join(figures), script=_resource("page.js"),
        style=_resource("../../theme.css") + _resource("page.css") + figure.STYLE)
