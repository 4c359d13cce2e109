"""Writes a recording in the form that a file's name asks for."""

import json
from pathlib import Path

from weft.debugger.xray import figure, page, text
from weft.debugger.xray.recording import Recording, key_step
from weft.errors import WeftError


def check_name(path: Path) -> None:
    """Raises WeftError unless the name ends as one of the forms does."""
    if path.suffix.lower() not in (".html", ".svg", ".txt", ".json"):
        raise WeftError(f"cannot tell what to write to {path}; "
                        "end it in .html, .svg, .txt or .json")


def write(recording: Recording, path: Path, steps: list[tuple[str, int]]) -> list[Path]:
    """`steps` are names and numbers. Several figures go to NAME-STEP.svg. Returns the files."""
    match path.suffix.lower():
        case ".html":
            files = {path: page.render(recording)}
        case ".json":
            files = {path: json.dumps(recording, indent=1)}
        case ".txt":
            files = {path: text.render(recording, [number for _, number in steps])}
        case _:
            files = {path.with_stem(f"{path.stem}-{name}") if len(steps) > 1 else path:
                     figure.render(recording, number)
                     for name, number in steps or [("", key_step(recording))]}
    path.parent.mkdir(parents=True, exist_ok=True)
    for each, content in files.items():
        each.write_text(content + "\n", encoding="utf-8")
    return list(files)
