"""A quiz and its key, as text to print."""

from weft.quiz.key import Moment
from weft.quiz.program import Program, Statement
from weft.table import aligned

BLANK = "_" * 20

CODE = {
    "say": 'puts("{thread}{number}");',
    "yield": "weft::yield();",
    "sleep": "weft::sleep_for({number}ms);",
    "lock": "mutex.lock();",
    "unlock": "mutex.unlock();",
    "wait": "bell.wait({number}ms);",
    "signal": "bell.signal();",
}

RULES = """\
A thread runs until it yields, waits or ends. New, yielding and woken threads join
the back of the run queue. unlock hands the mutex to its longest waiter. signal wakes
the bell's longest waiter, and is forgotten if there is none. A wait for the bell also
ends when its time is up. Code takes no time: the clock starts at 0, and moves only
when no thread is runnable."""


def code_of(thread: str, statement: Statement) -> str:
    """One statement as C++."""
    return CODE[statement.verb].format(thread=thread, number=statement.number)


def source_of(program: Program) -> str:
    """The whole program as C++, which compiles as it stands."""
    lines = ["#include <cstdio>", "#include <weft/weft.hpp>", "using namespace std::literals;", "",
             "weft::Mutex mutex;", "weft::Condition bell;", "", "int main() {"]
    for name, statements in program.threads.items():
        lines += [f'  weft::launch("{name}", [] {{',
                  *(f"    {code_of(name, each)}" for each in statements), "  });"]
    return "\n".join([*lines, "  weft::exit_thread();", "}"])


def heading(program: Program) -> str:
    """The first line of a student's sheet."""
    return f"{program.title}{' ' * 30}Name: {BLANK}"


def questions(program: Program) -> str:
    """The student's sheet."""
    return f"""\
{heading(program)}

{source_of(program)}

{RULES}

1. In what order are the nine lines printed?   {BLANK}{BLANK[:12]}
2. At the moment when {program.moment} is printed, with each queue front first:
     the time        {BLANK}   the mutex's holder    {BLANK[:10]}
     the run queue   {BLANK}   the mutex's queue     {BLANK[:10]}
     timers set      {BLANK}   the bell's queue      {BLANK[:10]}
   For each timer, give its thread and its deadline.
"""


def state_at(moment: Moment) -> dict[str, str]:
    """What question 2 asks for."""
    timers = sorted(moment.deadlines.items(), key=lambda timer: timer[1])
    state = {"run queue": " ".join(moment.runnable), "holder": moment.holder,
             "mutex queue": " ".join(moment.locking), "bell queue": " ".join(moment.waiting),
             "timers": ", ".join(f"{thread} at {deadline}" for thread, deadline in timers)}
    return {name: value or "-" for name, value in state.items()}


def timeline(moments: list[Moment]) -> str:
    """A row for each statement, with the queues just before it."""
    rows = [["ms", "thread", "statement", *state_at(moments[0])]]
    rows += [[str(moment.time), moment.thread, code_of(moment.thread, moment.statement),
              *state_at(moment).values()] for moment in moments]
    return aligned(rows)


def answers(program: Program, moments: list[Moment]) -> str:
    """The teacher's sheet."""
    asked = next(moment for moment in moments if moment.said == program.moment)
    state = {"time": f"{asked.time} ms"} | state_at(asked)
    return "\n".join([
        f"{program.title}: the key", "",
        "1. " + " ".join(moment.said for moment in moments if moment.said),
        f"2. When {program.moment} is printed:",
        *(f"     {name:<13}{value}" for name, value in state.items()), "",
        "The timeline. Each row has the queues just before its statement runs.", "",
        timeline(moments), ""])
