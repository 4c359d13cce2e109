"""Text in columns."""

from collections.abc import Container, Sequence

from weft.text import columns


def aligned(rows: Sequence[Sequence[str]], indent: str = "", right: Container[int] = ()) -> str:
    """The rows as lines, with each column as wide as its widest cell. An empty one is left out.

    The columns whose indices are in `right` are set to the right, as figures are.
    """
    widths = [max(map(columns, cells)) for cells in zip(*rows)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - columns(cell))
        return padding + cell if index in right else cell + padding

    return "\n".join(indent + "  ".join(padded(index, cell) for index, cell in enumerate(row)
                                        if widths[index]).rstrip() for row in rows)
