#!/bin/sh
# Prints the Python that runs Weft's tools. The first python3 on PATH is chosen if it has their
# modules, as in a conda environment. If not, the system's is, since packages can complete that one.
if [ -n "${PYTHON:-}" ]; then
  echo "$PYTHON"
elif python3 -c '
import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, ["markdown_it", "matplotlib", "numpy", "tqdm"])))
' 2>/dev/null; then
  command -v python3
else
  echo /usr/bin/python3
fi
