"""Makes one row of `weft threads` out of many that are alike."""

import os
import re

# A number, an address or a length of time.
_VARYING = re.compile(r"(0x[0-9a-f]+|\d(?:[\d.:,]*\d)?(?: [mµn]?s\b)?)")


def shape(text: str) -> tuple[str, ...]:
    """What is left of a text without its numbers."""
    return tuple(_VARYING.split(text)[::2])


def merged(texts: list[str]) -> str:
    """Texts of one shape, with a star for each number in which they differ."""
    return "".join(pieces[0] if len(set(pieces)) == 1 else "*"
                   for pieces in zip(*map(_VARYING.split, set(texts))))


def family(name: str) -> str:
    """A name's first word without its number, unless that looks like an id."""
    found = re.match(r"[^\W\d_]+(?=\d*(?:[\W_]|$))", name)
    return found[0] if found else ""


def common_name(names: list[str]) -> str:
    """'http *'."""
    return names[0] if len(set(names)) == 1 else os.path.commonprefix(names) + "*"
