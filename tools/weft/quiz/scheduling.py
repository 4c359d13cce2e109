"""A scheduling quiz and its key, as text to print."""

from statistics import mean

from weft.quiz.jobs import HALF_MILLISECOND, jobs_in
from weft.quiz.key import Moment
from weft.quiz.program import Program
from weft.quiz.sheets import BLANK, heading
from weft.table import aligned

RULES = {
    "fifo": """\
First come, first served. A job that arrives joins the back of the run queue. The job
at the front runs until it ends.""",
    "rr": """\
Round robin. A job that arrives joins the back of the run queue. The job at the front
runs until it ends or has had a slice of {0} ms, and then goes to the back, behind any
job that arrives at that very moment. Each turn begins a new slice.""",
    "priority": """\
Strict priority. The run queue is in order of priority, highest number first. A job
that arrives with a higher priority than the running job's takes over at once.""",
    "mlfq": """\
Multi-level feedback. There are three levels, with allowances of {0}, {1} and {2} ms from
the top down. The run queue has the top level's jobs first, then the next level's. A
job that arrives joins the back of the top level, and takes over at once from a job of
a lower level. That job goes to the front of its own level, and keeps the rest of its
allowance. A job that has used up its allowance goes to the back of the next level, or
of the bottom one if it is there already. No boost comes in time to matter.""",
}

TERMS = """\
There is one processor, and a switch takes no time. A job whose work is done ends at
once. Its response time is from its arrival until it first runs, and its turnaround
time is from its arrival until it ends."""


def chart(letters: str) -> str:
    """A box for each millisecond, under the time at which it begins."""
    return ("   " + "".join(f"{time:<3}" for time in range(len(letters) + 1)).rstrip()
            + "\n   " + "".join(f"|{letter:<2}" for letter in letters) + "|")


def questions(program: Program) -> str:
    """The student's sheet."""
    jobs = jobs_in(program)
    rows = [["job", "arrives", "length", "priority", "response", "turnaround"],
            *([name, f"{job.arrival} ms", f"{job.length} ms", str(job.priority), BLANK[:8],
               BLANK[:10]] for name, job in jobs.items()),
            ["mean", "", "", "", BLANK[:8], BLANK[:10]]]
    if program.policy != "priority":
        rows = [row[:3] + row[4:] for row in rows]
    return f"""\
{heading(program)}

{aligned(rows, right=range(1, 6))}

{RULES[program.policy].format(*(program.slice << level for level in range(3)))}

{TERMS}

1. Which job runs in each millisecond?

{chart("_" * sum(job.length for job in jobs.values())).replace("_ ", "__")}

2. Fill in the table.
3. At {program.moment}.5 ms, which jobs are in the run queue, front first?   {BLANK}
"""


def midpoints(moments: list[Moment]) -> list[Moment]:
    """The middle of each millisecond, when nothing is changing: the last moment within it."""
    last = {each.time: each for each in moments if each.statement == HALF_MILLISECOND}
    return list(last.values())


def measures(program: Program, letters: str) -> dict[str, tuple[int, int]]:
    """Each job's response and turnaround time, given who ran in each millisecond."""
    return {name: (letters.index(name) - job.arrival, letters.rindex(name) + 1 - job.arrival)
            for name, job in jobs_in(program).items()}


def answers(program: Program, moments: list[Moment]) -> str:
    """The teacher's sheet."""
    middles = midpoints(moments)
    letters = "".join(each.thread for each in middles)
    queues = [" ".join(each.runnable) or "-" for each in middles]
    times = measures(program, letters)
    table = [["job", "response", "turnaround"],
             *([name, *(f"{time} ms" for time in pair)] for name, pair in times.items()),
             ["mean", *(f"{mean(column):g} ms" for column in zip(*times.values()))]]
    timeline = [["ms", "running", "run queue"],
                *([f"{time}.5", *row] for time, row in enumerate(zip(letters, queues)))]
    return "\n".join([
        f"{program.title}: the key", "",
        "1." + chart(letters)[2:], "",
        "2. " + aligned(table, right=range(1, 3)).replace("\n", "\n   "), "",
        f"3. At {program.moment}.5 ms: {queues[int(program.moment)]}", "",
        "The timeline.", "", aligned(timeline, right=range(1)), ""])
