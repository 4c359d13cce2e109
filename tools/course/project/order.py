"""Compares the steps that seeded programs took on a learner's kernel with those on Weft."""

from dataclasses import dataclass
from itertools import zip_longest

STEPS_SHOWN = 12


@dataclass(frozen=True)
class Difference:
    """The first, with the steps that led to it."""

    diagnosis: str
    story: str


def first_difference(on_weft: list[str], own: list[str]) -> Difference | None:
    """None if the two agree."""
    for count, pair in enumerate(zip_longest(on_weft, own, fillvalue="nothing more")):
        if pair[0] != pair[1]:
            expected, found = (" ".join(step.split()) for step in pair)
            return Difference(f'the order differs from Weft\'s after the steps below: expected '
                              f'"{expected}", got "{found}"',
                              "\n".join(own[:count][-STEPS_SHOWN:]))
    return None
