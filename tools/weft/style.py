"""How each state looks, in every view.

Colour is never the only sign. Running, runnable and waiting differ in height and in lightness,
and each kind of wait has its own hatching, so a grey print loses nothing.
"""

from dataclasses import dataclass

from weft.analysis.spans import State
from weft.trace.format import Preemption, Reason, byte_table

INK, FAINT, RULE, BAND = "#1b1f24", "#59636e", "#d5dae0", "#f2f4f7"
WAKE, MARK, HOLD, OUTLINE = "#b3261e", "#6a1b9a", "#00695c", "#7b8591"
ALARM_PAPER = "#fdeceb"

# A preemption is a wedge above the run that it ends: its label, and what it is filled with.
PREEMPTIONS = {
    Preemption.SLICE: ("preempted: slice ended", "paper"),
    Preemption.URGENT: ("preempted: less urgent", "ink"),
    Preemption.SCHEDULE: ("preempted by the schedule", "alarm"),
}
FILLS = {"paper": "white", "ink": INK, "alarm": WAKE}  # On a page, theme.css gives them.

# For each of matplotlib's hatch signs, the SVG path that repeats in a square of side 6.
HATCH_TILES = {
    "/": "M0 6L6 0", "\\": "M0 0L6 6", "x": "M0 0L6 6M0 6L6 0", "|": "M3 0V6", "-": "M0 3H6",
    "+": "M3 0V6M0 3H6", ".": "M2.4 2.4H3.6V3.6H2.4Z", "o": "M1 1H4V4H1Z", "O": "M1 1H5V5H1Z",
    "*": "M2 3H4M3 2V4",
}


@dataclass(frozen=True)
class Look:
    """One entry of the legend."""

    label: str
    states: tuple[State | Reason, ...]
    colour: str
    height: float = 0.2  # As a share of the lane.
    hatch: str = ""
    ink: str = INK  # For text on top of it.

    @property
    def dark(self) -> str:
        """Its colour on a dark page, where running is the lightest and waiting recedes."""
        if State.RUNNING in self.states:
            return "#8fc1ff"
        share = 0.85 if State.RUNNABLE in self.states else 0.42
        return "#" + bytes(round(part * share) for part in bytes.fromhex(self.colour[1:])).hex()


RUNNING = Look("running", (State.RUNNING,), "#14427a", 0.46, ink="white")
RUNNABLE = Look("runnable, in the run queue", (State.RUNNABLE,), "#f0a202", 0.32)
IN_THE_OS = Look("idle, in the OS", (State.EPOLL, State.OS_SLEEP), "#bcc4cd", 0.32, "++")
PARKED = Look("parked", (Reason.OTHER,), "#ffffff", hatch="---")
LOOKS = (
    RUNNING, RUNNABLE, IN_THE_OS,
    Look("waits for I/O", (Reason.READ, Reason.WRITE, Reason.POLL), "#b5def7", hatch="////"),
    Look("sleeps", (Reason.SLEEP, Reason.NAP, Reason.EVENT_LOOP), "#e3e6ea"),
    Look("waits for a condition", (Reason.CONDITION,), "#a8e0c9", hatch="\\\\\\\\"),
    Look("waits for a mutex", (Reason.MUTEX,), "#f2b8d4", hatch="xxxx"),
    Look("waits for a semaphore", (Reason.SEMAPHORE,), "#6fa83f", hatch="...."),
    Look("waits for a reader/writer lock", (Reason.READ_LOCK, Reason.WRITE_LOCK), "#c9705a",
         hatch="xxxx"),
    Look("waits at a barrier", (Reason.BARRIER,), "#4aa3ab", hatch="\\\\\\\\"),
    Look("waits to join", (Reason.JOIN,), "#f7f0a3", hatch="...."),
    Look("waits for its coroutine", (Reason.RESUME,), "#d3c8f0", hatch="||||"),
    Look("suspended", (Reason.SUSPENDED,), "#fbe3cb", hatch="oo"),
    PARKED,
    Look("zombie", (State.ZOMBIE,), "#b8a493", 0.07, "**"),
)

# The index into LOOKS of each state. A wait that has no look of its own is shown as parked.
LOOK_OF = byte_table({state: index for index, look in enumerate(LOOKS) for state in look.states},
                     default=LOOKS.index(PARKED))
