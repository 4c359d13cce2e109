"""Turns what a check left behind, or what the compiler said, into one sentence."""

import os
import re
import signal
import subprocess
from pathlib import Path

from course.grader import ROOT
from course.grader.exercise import Exercise
from course.grader.limits import Ending
from course.grader.splice import read_answer

SHOWN_LINES = 20
STOPS = {
    "looping": "it loops for ever",
    "blocked": "it blocks for ever",
    str(signal.SIGSEGV.value): "it crashed on a bad address",
    str(signal.SIGBUS.value): "it crashed on a misaligned or missing address",
    str(signal.SIGILL.value): "it crashed on an illegal instruction",
    str(signal.SIGTRAP.value): "it crashed on a trap",
    str(signal.SIGFPE.value): "it divided by zero",
    str(signal.SIGABRT.value): "it aborted",
}


def excerpt(text: str) -> str:
    """The start of a program's output."""
    lines = [line[:200] for line in text.splitlines()]
    return "\n".join(lines[:SHOWN_LINES] + ["..."] * (len(lines) > SHOWN_LINES))


def told(verdict: str, word: str) -> list[str]:
    """The rest of each line that starts with `word`. harness/check.cpp writes them."""
    return re.findall(rf"^{word}\b ?(.*)", verdict, re.MULTILINE)


def how_it_ended(verdict: str, ending: Ending) -> str:
    """For a check that came to no verdict of its own."""
    if "weft: deadlock" in ending.output:
        return "every thread ended up waiting"
    if stops := told(verdict, "stopped"):
        return STOPS.get(stops[0], "it crashed")
    if ending.timed_out:
        return "it hangs"
    if ending.status < 0:
        return f"it was killed: {signal.strsignal(-ending.status)}"
    return f"it ended the program early, with status {ending.status}"


def diagnose(verdict: str, ending: Ending) -> str | None:
    """What went wrong in a check, or None if it passed."""
    if failures := told(verdict, "fail"):
        return failures[0]
    if told(verdict, "pass") and ending.status == 0:
        return None
    if ending.status == -signal.SIGXFSZ:
        return "it prints without end"
    how = how_it_ended(verdict, ending)
    suspects = told(verdict, "suspect")
    return f"{suspects[-1]} ({how})" if suspects and suspects[-1] else how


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
    text = read_answer(answer)
    for symbol in exercise.symbols:
        if not re.search(rf"\b{symbol.rpartition(':')[2]}\b", text):
            return f"the file does not define {symbol}", None
    own = re.escape(str(answer.resolve()))
    if error := re.search(rf"^{own}:(\d+):(?:\d+:)? (?:fatal )?[Ee]rror: (.*)", messages, re.M):
        return f"it does not compile: {error[2]}", int(error[1])
    return ("it does not fit the code around it: look for a missing brace, "
            "or a name or signature that differs from the starter's"), None
