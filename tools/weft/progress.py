"""A progress bar for long work. It shows only on a terminal, and leaves nothing behind."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LONG_WORK = 200_000  # Items. Less than this is over before a bar could be read.
CHUNK = 1 << 18  # Items that numpy handles at a time, so that temporaries stay small.


@contextmanager
def bar(doing: str, total: int) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each amount of work done, out of `total`."""
    if total < LONG_WORK or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc=doing, total=total, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as shown:
        yield shown.update


def chunks(doing: str, total: int, size: int = CHUNK) -> Iterator[slice]:
    """Slices that cover range(total), with a bar while they are used."""
    with bar(doing, total) as advance:
        for start in range(0, total, size):
            stop = min(start + size, total)
            yield slice(start, stop)
            advance(stop - start)
