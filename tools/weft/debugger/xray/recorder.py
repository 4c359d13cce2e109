"""Records a switch. This is the part of `weft xray` that runs inside gdb."""

import json
import os
from pathlib import Path

import gdb

from weft.debugger import machine, switches
from weft.debugger.kernel import Kernel
from weft.debugger.program import open_program
from weft.debugger.xray import faults, output, snapshot, text
from weft.debugger.xray.crossing import Crossing
from weft.debugger.xray.recording import Recording, Step
from weft.debugger.xray.words import where
from weft.errors import WeftError
from weft.text import printable

_CRASHES = "SIGSEGV SIGBUS SIGILL SIGFPE SIGABRT"


def _crash() -> str:
    return f"{switches.last_signal()} in {where(gdb.newest_frame().pc())}"


def _drop_idle_registers(steps: list[Step]) -> None:
    """Of the scratch registers, keep those that the switch uses."""
    code = " ".join(step["instruction"] for step in steps).replace("%", " ")
    used = set("".join(c if c.isalnum() else " " for c in code).split())
    used |= {each["name"] for step in steps for each in step["registers"] if each["written"]}
    for step in steps:
        step["registers"] = [each for each in step["registers"] if each["name"] in used
                             or each["name"] not in machine.machine().scratch]


def _follow(crossing: Crossing, opening: str = "") -> tuple[list[Step], list[str]]:
    """Run one call of the switch. Returns its steps and its faults."""
    steps, found = [snapshot.on_entry(crossing, opening)], list[str]()
    for instruction in crossing.run():
        if instruction.replaces_sp:
            steps[-1]["landmarks"].append("saved")
        steps.append(snapshot.after(crossing, instruction))
        found += faults.of_instruction(crossing, instruction)
    return steps, [*found, *faults.at_end(crossing)]


def _record() -> Recording:
    program, title = open_program(), switches.title()
    source, target = switches.sides(program)
    by_mover = isinstance(program, Kernel) and target.thread is None
    first = Crossing((0, 2 if by_mover else 1))
    steps, found = _follow(first)
    if by_mover and first.finished and switches.run_to(None, halves=True):
        more_steps, more_found = _follow(
            Crossing((2, 1)), f"The mover has cleared {source.label} off the shared stack, and put "
                              "the next thread's frames there. Now ")
        more_steps[0]["landmarks"].clear()
        steps, found = steps + more_steps, found + more_found
    steps[-1]["landmarks"].append("end")
    if switches.last_signal():
        address = gdb.newest_frame().pc()
        found.append(f"The program crashed in the switch, with {_crash()}, at "
                     f"`{machine.disassemble(address, 1)[0][1]}`.")
    _drop_idle_registers(steps)
    return {"program": printable(os.path.basename(gdb.current_progspace().filename or "")),
            "architecture": machine.machine().name, "title": title.replace(" -> ", " → "),
            "steps": steps, "faults": list(dict.fromkeys(found)), "afterwards": ""}


def record_here(path: str | None) -> str:
    """`weft xray` at gdb's prompt. Returns what to print."""
    target = Path(path).expanduser() if path else None
    if target:
        output.check_name(target)
    if not (switches.at_entry() or switches.run_to(None)):
        raise WeftError("the program stopped before its next switch")
    recording = _record()
    if not target:
        return text.render(recording, [])
    return "\n".join(f"Wrote {each}." for each in output.write(recording, target, []))


def _reach(number: int, folder: Path) -> None:
    if not machine.has_process():
        switches.require_live()
        machine.quietly("starti")
    if gdb.selected_inferior().connection.type == "native":
        (folder / "pid").write_text(str(gdb.selected_inferior().pid))
    if switches.run_to(number):
        return
    if not machine.has_process():
        raise WeftError(f"the program ended before switch {number}")
    last = switches.number()
    raise WeftError(f"the program crashed before switch {number}, with {_crash()}"
                    + (f"; try --switch {last}, which was its last" if last else ""))


def _run_on(recording: Recording) -> None:
    """A wrong switch often ends well, and crashes the program a little later."""
    if switches.run_to(None):
        recording["afterwards"] = "The program then ran on to its next switch."
    elif machine.has_process():
        recording["faults"].append(f"Before its next switch the program crashed, with {_crash()}.")
    else:
        recording["afterwards"] = "The program then ran on to its end."


def record_for_command(number: int, folder: Path) -> None:
    """Leaves `error` in the folder, or `recorded` and then, if the program ever stops, `final`."""
    def leave(name: str, content: str) -> None:
        (folder / "draft").write_text(content, "utf-8")
        (folder / "draft").replace(folder / name)

    machine.quietly("handle all nostop noprint pass")
    machine.quietly(f"handle {_CRASHES} stop print")
    try:
        _reach(number, folder)
        recording = _record()
        leave("recorded", json.dumps(recording))
        if not switches.last_signal():
            _run_on(recording)
        leave("final", json.dumps(recording))
    except (WeftError, gdb.error) as error:
        leave("error", str(error))
