"""Adds the `weft` commands to gdb: `source` this file."""

import importlib
import importlib.util
import sys
from pathlib import Path


def _load_weft() -> None:
    # By path, so that nothing else from the package's folder shadows gdb's own modules.
    if "weft" not in sys.modules:
        package = Path(__file__).resolve().parent.parent / "__init__.py"
        spec = importlib.util.spec_from_file_location("weft", package)
        assert spec and spec.loader
        sys.modules["weft"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["weft"])
    importlib.import_module("weft.debugger.commands").install()


_load_weft()
