"""A whole run: every process that it traced."""

from collections.abc import Iterable
from functools import cached_property

from weft.analysis.process import Process
from weft.analysis.selection import Bound, Selection, choose_files, select
from weft.trace.reader import TraceFile, origin


class Run:
    """What `weft.load` returns."""

    def __init__(self, files: list[TraceFile]) -> None:
        self.files = files
        self.origin = origin(files)
        self._loaded: dict[int, Process] = {}

    @cached_property
    def processes(self) -> list[Process]:
        """One for each file that holds events, the first process first."""
        return self._load(self.files)

    @property
    def notes(self) -> list[str]:
        """What the trace lacks: lost events, missing files, call sites with no line."""
        return notes_of(self.files)

    def select(self, start: Bound | None = None, stop: Bound | None = None,
               threads: Iterable[int | str] = (), processes: Iterable[int] = ()) -> list[Selection]:
        """Part of the run, as a Selection for each process that has something in it.

        `start` and `stop` are event numbers, or times such as '1.5ms'. `threads` holds ids, ranges
        such as '2-9', and names, which may have wildcards. `processes` holds file numbers.
        """
        return select(self._load(choose_files(self.files, processes)), start, stop, list(threads))

    def _load(self, files: list[TraceFile]) -> list[Process]:
        for file in files:
            if file.number not in self._loaded:
                self._loaded[file.number] = Process(file, self.origin)
        return [process for file in files if len(process := self._loaded[file.number])]


def notes_of(files: list[TraceFile]) -> list[str]:
    """The notes of all `files`, each once."""
    return list(dict.fromkeys(note for file in files for note in file.notes + file.sites.notes))
