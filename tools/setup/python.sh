#!/bin/sh
# Prints the Python that runs Weft's tools. The first python3 on PATH is chosen if it has their
# modules, as in a conda environment. If not, the system's is, since packages can complete that one.
if [ -n "${PYTHON:-}" ]; then
  echo "$PYTHON"
elif ! python3 -c '
import importlib.util, sys
if not all(map(importlib.util.find_spec, ["markdown_it", "matplotlib", "numpy", "tqdm"])):
    sys.exit(1)
print(sys.executable)' 2>/dev/null; then
  echo /usr/bin/python3
fi
