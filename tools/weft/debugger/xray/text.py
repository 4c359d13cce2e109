"""A recording as text."""

from itertools import zip_longest

from weft.debugger.xray.recording import Recording, Slot, Step, key_step, remarks
from weft.table import aligned


def _changes(step: Step) -> str:
    return " ".join(f"{each['name']}={each['value']}" for each in step["registers"]
                    if each["written"])


def _listing(recording: Recording) -> str:
    rows = [(f"{number:2}", step["place"], step["instruction"], step["caption"]
             + (f"  [{_changes(step)}]" if _changes(step) else ""))
            for number, step in enumerate(recording["steps"])]
    return aligned(rows)


def _cells(slot: Slot, pointed_at: bool) -> tuple[str, ...]:
    label = f"({slot['label']})" if slot["free"] and slot["label"] else slot["label"]
    return "sp ->" if pointed_at else "", slot["address"], f"| {slot['value']:>18} |", label


def _stacks(step: Step) -> str:
    columns = []
    for side, panel in enumerate(step["panels"]):
        stack = [_cells(slot, step["side"] == side and slot["address"] == step["sp"])
                 for slot in panel["stack"]]
        lines = aligned([(" " * 5, "", "", "")] + stack
                        + [_cells(slot, False) for slot in panel["kept"]]).split("\n")[1:]
        columns.append([" " * 7 + panel["title"], *lines[:len(stack)],
                        " " * 7 + panel["kept_title"], *lines[len(stack):]])
    lost = f"\nsp = {step['sp']} is on neither stack" if step["side"] is None else ""
    return aligned(list(zip_longest(*columns, fillvalue=""))) + lost


def _one_step(recording: Recording, number: int) -> str:
    step = recording["steps"][number]
    lines = [f"Step {number}: {step['instruction']}".rstrip(": "),
             f"{step['place']}  {step['source']}".strip(), step["caption"], _changes(step)]
    return "\n".join(filter(None, lines)) + f"\n\n{_stacks(step)}"


def render(recording: Recording, steps: list[int]) -> str:
    """These steps in full; or with none, a line for each, and the stacks at the key step."""
    parts = [f"{recording['title']}  ({recording['program']}, {recording['architecture']})"]
    if not steps:
        parts.append(_listing(recording))
    parts += [_one_step(recording, number) for number in steps or [key_step(recording)]]
    return "\n\n".join(filter(None, [*parts, "\n".join(remarks(recording))]))
