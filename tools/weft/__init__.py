"""Tools for the Weft threads kernel. docs/visualizer.md describes the commands and this API."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from weft.errors import WeftError

if TYPE_CHECKING:
    from weft.analysis.run import Run

__all__ = ["WeftError", "load"]
__version__ = "0.1.0"


def load(path: str | os.PathLike[str]) -> Run:
    """Read a trace and the other files of its run. Raises WeftError if it cannot be read."""
    # Imported here, because gdb imports this package too and has no use for numpy.
    from weft.analysis.run import Run
    from weft.trace.reader import open_run

    return Run(open_run(path))
