"""What the recorder saw, as it is stored in JSON. Addresses and values are hexadecimal text."""

from typing import Literal, TypedDict

from weft.errors import WeftError

# Steps that every architecture has, for lessons to ask for.
LANDMARKS = ("start", "saved", "moved", "end")


class Slot(TypedDict):
    """One word of memory."""

    address: str
    value: str  # "?" if nothing is mapped there.
    label: str
    note: str
    touched: Literal["", "written", "read"]  # By this step's instruction.
    free: bool  # Below its thread's stack pointer, and so no longer or not yet in use.


class Panel(TypedDict):
    """One side of the switch."""

    title: str
    party: int  # 0 for the thread that stops, 1 for the one that goes on, 2 for the mover.
    stack: list[Slot]  # Highest address first.
    kept_title: str
    kept: list[Slot]  # Its saved stack pointer, or its buffer.


class Register(TypedDict):
    """One register."""

    name: str
    value: str
    changed: bool
    written: bool  # By this step's instruction, even with the value that it had. Never `pc`.
    party: int | None  # Whose value it holds, if it is one that a switch must preserve.


class Step(TypedDict):
    """The machine just after one instruction."""

    landmarks: list[str]
    instruction: str  # Empty on entering the switch, and for a crash.
    function: str
    place: str  # 'switch_x86_64.S:39'
    source: str
    caption: str
    registers: list[Register]
    panels: list[Panel]
    sp: str
    side: int | None  # The panel whose stack `sp` points into.


class Recording(TypedDict):
    """One switch."""

    program: str
    architecture: str
    title: str
    steps: list[Step]
    faults: list[str]
    afterwards: str


def step_number(recording: Recording, wanted: str) -> int:
    """The step with this number, or the last at this landmark."""
    steps = recording["steps"]
    found = [number for number, step in enumerate(steps)
             if wanted == str(number) or wanted in step["landmarks"]]
    if not found:
        reached = [name for name in LANDMARKS if any(name in step["landmarks"] for step in steps)]
        raise WeftError(f"this switch has no step '{wanted}'; it has 0 to {len(steps) - 1}, "
                        f"{', '.join(reached)}")
    return found[-1]


def remarks(recording: Recording) -> list[str]:
    """What went wrong, and what happened after the switch."""
    return recording["faults"] + [recording["afterwards"]] * bool(recording["afterwards"])


def key_step(recording: Recording) -> int:
    """The step to show if only one is: where the stack pointer moves, or else the last."""
    moved = any("moved" in step["landmarks"] for step in recording["steps"])
    return step_number(recording, "moved" if moved else "end")
