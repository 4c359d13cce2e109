"""Tells the user's source files from those of Weft and the system."""

import os
from functools import cache
from pathlib import Path


@cache
def is_users_file(source: str) -> bool:
    """False for the standard library, for assembly, and for Weft, installed or in a checkout."""
    if source.startswith("/usr/include/") or "/include/c++/" in source \
            or "/include/weft/" in source or source.endswith(".S"):
        return False
    return not any(os.path.exists(folder / "weft.hpp") for folder in Path(source).parents[:2])
