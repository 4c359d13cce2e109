"""Runs Doxygen, which makes two parts of the site: the API reference and the source."""

import os
import re
import subprocess
from pathlib import Path

from outline import SITE

from course.step import ROOT

THEME = Path("/usr/share/doxygen-awesome-css/doxygen-awesome.css")


def write_layout(file: Path, tabs: str) -> None:
    """Doxygen's own layout, which differs between its releases, with our tabs in it."""
    subprocess.run(["doxygen", "-l", file], check=True)
    file.write_text(re.sub(r"(?s)<navindex>.*</navindex>", tabs, file.read_text("utf-8")), "utf-8")


def run(part: str, site: Path, inputs: list[Path]) -> None:
    """Writes `site`/html/`part`, and beside `html` what other parts need to link to it."""
    write_layout(site / "layout.xml", (SITE / f"doxygen/{part}-tabs.xml").read_text("utf-8"))
    environment = {"WEFT_SITE": str(site), "WEFT_PART": part,
                   "WEFT_INPUT": " ".join(f'"{path}"' for path in inputs),
                   "WEFT_THEME": f"{THEME} docs/site/doxygen/theme.css" if THEME.exists() else ""}
    subprocess.run(["doxygen", SITE / f"doxygen/{part}.cfg"], cwd=ROOT, check=True,
                   env=os.environ | environment)
