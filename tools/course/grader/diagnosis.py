"""Turns what a check left behind, or what the compiler said, into one sentence.

A check names a cause when it has proved one. Otherwise only what was seen is reported.
"""

import os
import re
import signal
import subprocess
from pathlib import Path

from course.grader import ROOT
from course.grader.answer import missing_name
from course.grader.exercise import Exercise
from course.grader.limits import Ending

SHOWN_LINES = 20
PAGE_BYTES = 4096
STOPS = {
    "looping": "it was still computing when its processor time ran out",
    "blocked": "it was still blocked in a system call when its time ran out",
    str(signal.SIGSEGV.value): "it crashed on a bad address",
    str(signal.SIGBUS.value): "it crashed on a misaligned or missing address",
    str(signal.SIGILL.value): "it crashed on an illegal instruction",
    str(signal.SIGTRAP.value): "it crashed on a trap",
    str(signal.SIGFPE.value): "it crashed on arithmetic: a division by zero, or a float trap",
    str(signal.SIGABRT.value): "it aborted",
}


# What the kernel's invariants say of the code that breaks them.
BROKEN = {
    "a thread stops before it calls schedule":
        "schedule was called by a thread whose `state` is still State::running, so set that first",
    "a thread is in the run queue only once":
        "a thread was queued whose `state` is State::runnable already; make_runnable and wake "
        "set the state and queue the thread, so do neither twice",
    "every thread in the run queue is runnable":
        "a thread is in the run queue with another `state`; make_runnable sets the state as it "
        "queues a thread, and nothing may change it there",
}


def excerpt(text: str) -> str:
    """The start of a program's output."""
    lines = [line[:200] for line in text.splitlines()]
    return "\n".join(lines[:SHOWN_LINES] + ["..."] * (len(lines) > SHOWN_LINES))


def told(verdict: str, word: str) -> list[str]:
    """The rest of each line that starts with `word`. harness/check.cpp writes them."""
    return re.findall(rf"^{word}\b ?(.*)", verdict, re.MULTILINE)


def bad_address(address: int, program_counter: int, stack_pointer: int) -> str:
    """What the processor's report of a segmentation fault shows."""
    if address == program_counter:
        return f"it jumped or returned to {address:#x}, where there is no code"
    if abs(address - stack_pointer) < PAGE_BYTES:
        return f"it overflowed its stack, or its stack pointer, {stack_pointer:#x}, is on no stack"
    near_null = ", which is null or close to it" if address < PAGE_BYTES else ""
    return f"it crashed on a bad address, {address:#x}{near_null}"


def how_it_ended(verdict: str, ending: Ending) -> str:
    """For a check that came to no verdict of its own."""
    if ending.status == -signal.SIGXFSZ:
        return "it printed more than the limit"
    if "weft: deadlock" in ending.output:
        return "the kernel reported a deadlock"
    if rule := re.search(r"weft: broken invariant: (.*)", ending.output):
        return f"an invariant was broken: {BROKEN.get(rule[1], rule[1])}"
    if told(verdict, "stopped")[:1] == [str(signal.SIGABRT.value)]:
        if panic := re.search(r"^weft: (.*)", ending.output, re.MULTILINE):
            return f'it ended in a panic: "{panic[1]}"'
        if re.search(r"^(free|malloc|munmap_chunk|double free|corrupted)\b", ending.output, re.M):
            return ("malloc found its records damaged, as they are by writing past the end of a "
                    "buffer, or by freeing what it did not give out or has back already")
    if assertion := re.search(r"Assertion `(.*)' failed", ending.output):
        return f"the assertion `{assertion[1]}` failed"
    if stops := told(verdict, "stopped"):
        if stops[0] == str(signal.SIGSEGV.value) and (faults := told(verdict, "fault")):
            return bad_address(*map(int, faults))
        return STOPS.get(stops[0], "it crashed")
    if ending.timed_out:
        return "it had not finished when its time ran out"
    if ending.status < 0:
        return f"it was killed: {signal.strsignal(-ending.status)}"
    return f"it ended the program early, with status {ending.status}"


def diagnose(name: str, verdict: str, ending: Ending) -> str | None:
    """What went wrong in the check of that name, or None if it passed."""
    failures = told(verdict, "fail")
    if not failures and told(verdict, "pass") and ending.status == 0:
        return None
    expected = [name, *told(verdict, "expecting")][-1]
    seen = (failures or [f"expected: {expected}; instead, {how_it_ended(verdict, ending)}"])[0]
    return ". The rule: ".join([seen, *filter(None, told(verdict, "rule")[-1:])])


def line_of_stop(verdict: str, program: Path, answer: Path) -> int | None:
    """The learner's line that was running, or had made the call, when the check stopped."""
    addresses = told(verdict, "at")
    if not addresses:
        return None
    places = subprocess.run(["addr2line", "--inlines", "-e", program, *addresses],
                            capture_output=True).stdout
    found = re.search(re.escape(os.fsencode(answer.resolve())) + rb":(\d+)", places)
    return int(found[1]) if found else None


def compiler_says(messages: str, answer: Path) -> str:
    """Its messages up to the second error, which often only follows from the first."""
    trail = re.compile(r"In file included from |\s+from |collect2: |.*: (Assembler messages:"
                       r"|In (member |static member )?function|In instantiation|  required from)")
    kept = "\n".join(line for line in messages.splitlines() if not trail.match(line))
    errors = [error.start() for error in re.finditer(r"^\S.*: [Ee]rror: ", kept, re.MULTILINE)]
    kept = kept[:errors[1]] if len(errors) > 1 else kept
    return excerpt(kept.replace(str(answer.resolve()), str(answer)).replace(f"{ROOT}/", ""))


def diagnose_build(messages: str, exercise: Exercise, answer: Path) -> tuple[str, int | None]:
    """Why the answer does not compile, and at which of its lines."""
    if symbol := missing_name(exercise, answer):
        return f"the file does not define {symbol}", None
    own = re.escape(str(answer.resolve()))
    if error := re.search(rf"^{own}:(\d+):(?:\d+:)? (?:fatal )?[Ee]rror: (.*)", messages, re.M):
        return f"it does not compile: {error[2]}", int(error[1])
    if missing := re.search(r"undefined reference to `(.*)'", messages):
        return f"it does not link: nothing defines {missing[1]}", None
    error = re.search(r"(?:[Ee]rror: |(?=multiple definition))(.*)", messages)
    said = error[1] if error else messages.strip().partition("\n")[0]
    return f"it does not compile together with the code around it: {said}", None
