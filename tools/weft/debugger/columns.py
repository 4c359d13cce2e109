"""Text in columns."""

from collections.abc import Sequence

from weft.text import columns


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """The rows as lines, with each column as wide as its widest cell."""
    widths = [max(map(columns, cells)) for cells in zip(*rows)]
    return "\n".join(indent + "  ".join(cell + " " * (width - columns(cell))
                                        for cell, width in zip(row, widths) if width).rstrip()
                     for row in rows)
