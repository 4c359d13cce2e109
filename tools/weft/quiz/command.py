"""Print a small program of threads and ask what it does. Each seed gives another program."""

import argparse
import re
import tempfile
from pathlib import Path

from weft import private_seed
from weft.errors import WeftError
from weft.quiz import jobs, key, scheduling, sheets
from weft.quiz.program import Program, generate

MOST_SHEETS = 10_000


def seeds(text: str) -> range:
    """'7', or '1-30'."""
    match = re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", text)
    chosen = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not 0 < len(chosen) <= MOST_SHEETS:
        raise argparse.ArgumentTypeError(
            f"give a number such as 7, or a rising range such as 1-30 of at most {MOST_SHEETS:,}")
    return chosen


def draw(program: Program, runner: list[str], picture: Path) -> None:
    """The key's timeline, as `weft plot` draws it."""
    from weft.commands import plot  # only now, because matplotlib is slow to load

    with tempfile.TemporaryDirectory() as scratch:
        trace = Path(scratch, "quiz.trace")
        key.run(program, runner, trace)
        plot.main([str(trace), f"--output={picture}", f"--title={program.title}",
                   f"--axis={'time' if program.policy else 'events'}"])


def main(arguments: list[str]) -> int:
    """`weft quiz`."""
    parser = argparse.ArgumentParser(prog="weft quiz", description=__doc__)
    parser.add_argument("--seed", type=seeds, default=range(1, 2), metavar="N|N-M",
                        help="which quiz, or a range with one for each student (default: 1)")
    parser.add_argument("--policy", choices=scheduling.RULES,
                        help="ask instead how that policy schedules four jobs")
    private_seed.add_option(parser, "--private-seed", "every quiz")
    parser.add_argument("--answer", action="store_true",
                        help="print the key and its timeline instead, from the real scheduler")
    parser.add_argument("--plot", type=Path, metavar="FILE",
                        help="also draw the timeline of one quiz, as FILE.png, .svg or .pdf")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR",
                        help="write DIR/quiz-N.txt, or DIR/key-N.txt, for each seed; "
                             "with --policy, quiz-POLICY-N.txt")
    options = parser.parse_args(arguments)
    if options.plot and len(options.seed) > 1:
        raise WeftError("--plot draws one quiz; give one seed")

    runner = key.find_runner() if options.answer or options.plot else []
    paper = scheduling if options.policy else sheets
    for seed in options.seed:
        program = (jobs.generate(seed, options.private_seed, options.policy) if options.policy
                   else generate(seed, options.private_seed))
        if options.plot:
            draw(program, runner, options.plot)
        sheet = (paper.answers(program, key.run(program, runner)) if options.answer
                 else paper.questions(program))
        if options.output:
            options.output.mkdir(parents=True, exist_ok=True)
            words = ["key" if options.answer else "quiz", program.policy, f"{seed}.txt"]
            (options.output / "-".join(filter(None, words))).write_text(sheet, encoding="utf-8")
        else:  # a form feed starts a new page on a printer
            print("\f" * (seed != options.seed[0]) + sheet, end="")
    return 0
