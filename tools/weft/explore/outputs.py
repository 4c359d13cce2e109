"""Counts what the schedules print. A lost update fails nothing: it only prints a wrong number."""

import hashlib
from collections import Counter

from weft.explore.protocol import Run
from weft.table import aligned
from weft.text import count, printable

SHOWN = 8
KEPT_BYTES = 32 << 20  # of distinct outputs, whose lines are compared


def quoted(lines: list[bytes]) -> str:
    """Some output on one line, made safe. If it is long, its end is likeliest to hold a result."""
    text = printable(" ".join(b" | ".join(lines).decode(errors="replace").split()))
    return text if len(text) <= 88 else f"{text[:36]} … {text[-49:]}"


class Outputs:
    """The distinct outputs, and how many schedules gave each."""

    def __init__(self) -> None:
        self.counts: Counter[bytes] = Counter()
        self._runs: dict[bytes, Run] = {}
        self._room = KEPT_BYTES

    def add(self, run: Run) -> None:
        """One schedule's."""
        digest = hashlib.sha1(run.output).digest()
        self.counts[digest] += 1
        if digest not in self._runs and len(run.output) <= self._room:
            self._runs[digest] = run
            self._room -= len(run.output)

    def examples(self) -> list[Run]:
        """A run for each of the commonest outputs."""
        return [self._runs[digest] for digest, _ in self.counts.most_common(SHOWN)
                if digest in self._runs]

    def summary(self) -> str:
        """Each output in short. Where lines change order as well, the lines that differ, too."""
        ranked = [(self._runs[digest].output.splitlines(), times)
                  for digest, times in self.counts.most_common() if digest in self._runs]
        if not any(lines for lines, _ in ranked):
            return "No schedule printed anything."
        printed: Counter[bytes] = Counter()
        for lines, times in ranked:
            printed.update(dict.fromkeys(lines, times))
        total = sum(times for _, times in ranked)
        varying = [([line], times) for line, times in printed.most_common() if times < total]
        text = (f"{count(len(self.counts), 'distinct output')}, with how many schedules gave "
                f"each:\n{self._table(ranked, len(self.counts))}")
        if varying and any(len(lines) > 1 for lines, _ in ranked):
            return f"{text}\nLines that only some printed:\n{self._table(varying, len(varying))}"
        alike = len(ranked) > 1 and not varying
        return text + "\nThey differ only in the order of their lines, or in repeats." * alike

    @staticmethod
    def _table(ranked: list[tuple[list[bytes], int]], how_many: int) -> str:
        rows = [[f"{times:,}", quoted(lines) or "(nothing)"]
                for lines, times in ranked[:SHOWN]]
        if how_many > len(rows):
            rows.append(["", f"and {how_many - len(rows):,} more"])
        return aligned(rows, "  ", right=[0])
