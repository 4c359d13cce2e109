"""Draws a trace with matplotlib: whole figures, or one picture on axes of your own.

Each drawing function takes the axes and a Selection from `Run.select`. `axis` is "time" or
"events". It returns remarks, such as that the picture is aggregated, to show beside it.
"""

from weft.plot.pictures import (choose_axis, latency, processes, queue_depth, stack_copies, stacks,
                                states, timeline)
from weft.plot.sheet import KINDS, figure, save
from weft.plot.slide import Slide

__all__ = ["KINDS", "Slide", "choose_axis", "figure", "latency", "processes", "queue_depth",
           "save", "stack_copies", "stacks", "states", "timeline"]
