"""Who had the processor during a stretch of time."""

import numpy as np

from weft.analysis.process import Process
from weft.trace.format import Array


class Turns:
    """Parallel arrays, in order. `start` and `stop` are positions; `length` is cut to fit."""

    def __init__(self, process: Process, began: int, ended: int) -> None:
        first, last = process.time[:-1].searchsorted((began, ended), "right")
        switches = process.switches
        low, high = switches.searchsorted(np.array((first, last), switches.dtype))
        edges = np.r_[switches[low - 1] if low else 0, switches[low:high],
                      switches[high] if high < len(switches) else len(process)]
        lengths = np.diff(process.time[edges].clip(began, ended))
        opener = process.running_at(np.array([first - 1])).clip(min=0)
        threads = np.append(opener, process.records["a"][switches[low:high]].astype(np.int64))
        took_time = lengths > 0
        took_time[0] |= not took_time.any()
        self.thread: Array = threads[took_time]
        self.start: Array = edges[:-1][took_time]
        self.stop: Array = edges[1:][took_time]
        self.length: Array = lengths[took_time]
