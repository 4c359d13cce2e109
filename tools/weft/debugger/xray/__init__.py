"""`weft xray`: one real switch, an instruction at a time.

`recorder` runs inside gdb and makes a Recording. `text`, `figure` and `page` only show it.
"""
