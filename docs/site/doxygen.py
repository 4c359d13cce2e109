"""Runs Doxygen, which makes two parts of the site: the API reference and the source."""

import os
import subprocess
from pathlib import Path

from outline import SITE

from course.step import ROOT

THEME = Path("/usr/share/doxygen-awesome-css/doxygen-awesome.css")


def run(part: str, site: Path, inputs: list[Path]) -> None:
    """Writes `site`/html/`part`, and beside `html` what other parts need to link to it."""
    environment = {"WEFT_SITE": str(site), "WEFT_PART": part,
                   "WEFT_INPUT": " ".join(f'"{path}"' for path in inputs),
                   "WEFT_THEME": str(THEME) if THEME.exists() else ""}
    subprocess.run(["doxygen", SITE / f"doxygen/{part}.cfg"], cwd=ROOT, check=True,
                   env=os.environ | environment)
