"""Weft inside gdb. docs/gdb.md describes the commands.

`launch` and `xray` run outside gdb. The rest runs in gdb's own Python, with only the standard
library, and `load.py` is the file to source.
"""
