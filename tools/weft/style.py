"""How each state looks, in every view.

Colour is never the only sign. Running, runnable and waiting differ in height and in lightness,
and each kind of wait has its own hatching, so a grey print loses nothing.
"""

from dataclasses import dataclass

from weft.analysis.spans import State
from weft.trace.format import byte_table

INK, FAINT, RULE, BAND = "#1b1f24", "#59636e", "#d5dae0", "#f2f4f7"
WAKE, MARK = "#b3261e", "#6a1b9a"


@dataclass(frozen=True)
class Look:
    """One entry of the legend."""

    label: str
    states: tuple[State, ...]
    colour: str
    height: float = 0.2  # As a share of the lane.
    hatch: str = ""
    ink: str = INK  # For text on top of it.


RUNNING = Look("running", (State.RUNNING,), "#14427a", 0.46, ink="white")
RUNNABLE = Look("runnable, in the run queue", (State.RUNNABLE,), "#f0a202", 0.32)
IN_THE_OS = Look("idle, in the OS", (State.EPOLL, State.OS_SLEEP), "#bcc4cd", 0.32, "++")
LOOKS = (
    RUNNING, RUNNABLE, IN_THE_OS,
    Look("waits for I/O", (State.READ, State.WRITE, State.POLL), "#b5def7", hatch="////"),
    Look("sleeps", (State.SLEEP, State.NAP, State.EVENT_LOOP), "#e3e6ea"),
    Look("waits for a condition", (State.CONDITION,), "#a8e0c9", hatch="\\\\\\\\"),
    Look("waits for a mutex", (State.MUTEX,), "#f2b8d4", hatch="xxxx"),
    Look("waits to join", (State.JOIN,), "#f7f0a3", hatch="...."),
    Look("waits for its coroutine", (State.RESUME,), "#d3c8f0", hatch="||||"),
    Look("suspended", (State.SUSPENDED,), "#fbe3cb", hatch="oo"),
    Look("parked", (State.OTHER,), "#ffffff", hatch="---"),
    Look("zombie", (State.ZOMBIE,), "#b8a493", 0.07, "**"),
)

# The index into LOOKS of each state.
LOOK_OF = byte_table({state: index for index, look in enumerate(LOOKS) for state in look.states})
