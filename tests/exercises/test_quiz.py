"""A key must follow from the sheet: from its rules, and from its code."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from course.grader import ROOT
from weft.cli import main
from weft.private_seed import seed_number
from weft.quiz import key, sheets
from weft.quiz.program import generate


@pytest.fixture(scope="module")
def runner(build_dir):
    return [str(build_dir / "tools/weft/quiz/weft_quiz_runner")]


def by_the_rules(program):
    """What a student works out from the sheet, written with no look at the kernel."""
    todo = {name: list(statements) for name, statements in program.threads.items()}
    time, holder, runnable, locking, waiting, deadlines = 0, "", list(todo), [], [], {}

    def wake(name):
        deadlines.pop(name, None)
        waiting[:] = [other for other in waiting if other != name]
        runnable.append(name)

    while runnable or deadlines:
        if not runnable:
            assert len(set(deadlines.values())) == len(deadlines), "the rules do not settle a tie"
            first = min(deadlines, key=deadlines.get)
            time = deadlines[first]
            wake(first)
        name = runnable.pop(0)
        while todo[name]:
            statement = todo[name].pop(0)
            yield key.Moment(time, name, statement, holder, "".join(runnable), "".join(locking),
                             "".join(waiting), dict(deadlines))
            match statement.verb:
                case "yield":
                    runnable.append(name)
                    break
                case "sleep" | "wait":
                    deadlines[name] = time + statement.number
                    waiting += [name] * (statement.verb == "wait")
                    break
                case "lock" if holder:
                    locking.append(name)
                    break
                case "lock":
                    holder = name
                case "unlock":
                    holder = locking.pop(0) if locking else ""
                    runnable += holder
                case "signal" if waiting:
                    wake(waiting[0])


def test_the_real_scheduler_follows_the_rules_on_the_sheet(runner):
    orders = set()
    for seed in range(1, 101):
        program = generate(seed)
        moments = key.run(program, runner)
        assert moments == list(by_the_rules(program)), seed
        assert len(moments) == sum(map(len, program.threads.values()))
        orders.add(tuple(moment.said for moment in moments if moment.said))
    assert len(orders) > 50, "a neighbour's answer would too often be right"


def test_the_code_on_the_sheet_prints_what_the_key_says(toolchain, tmp_path, capsys):
    assert main(["quiz", "--seed", "7"]) == 0
    sheet = capsys.readouterr().out
    source = tmp_path / "quiz.cpp"
    source.write_text(sheet[sheet.index("#include"):sheet.index(sheets.RULES)])
    toolchain.build_program(source, "runtime", "-O0", tmp_path / "quiz")
    printed = subprocess.run([tmp_path / "quiz"], capture_output=True, text=True,
                             env={"WEFT_CLOCK": "virtual"}, check=True).stdout.split()
    assert main(["quiz", "--seed", "7", "--answer"]) == 0
    assert len(printed) == 9 and f"\n1. {' '.join(printed)}\n" in capsys.readouterr().out


def test_a_run_of_seeds_gives_programs_that_differ_in_more_than_their_numbers():
    sources = [sheets.source_of(generate(seed)) for seed in range(500, 500 + 1536)]
    assert len({re.sub(r"\d+ms", "", source) for source in sources}) == 1536


def test_a_seed_means_the_same_next_year():
    said = [moment.said for moment in by_the_rules(generate(7)) if moment.said]
    assert said == "A1 B1 C1 A2 B2 C2 C3 A3 B3".split()


def test_a_private_seed_changes_every_sheet_and_its_key(capsys, monkeypatch):
    def printed(*arguments):
        assert main(["quiz", "--seed", "1-5", *arguments]) == 0
        return [page.partition("\n")[2] for page in capsys.readouterr().out.split("\f")]

    public, private = printed(), printed("--private-seed", "spring term")
    assert len({*public, *private, *printed("--private-seed", "autumn term")}) == 15
    monkeypatch.setenv("WEFT_PRIVATE_SEED", "spring term")
    assert printed() == private
    program = generate(1, seed_number("spring term"))
    said = " ".join(moment.said for moment in by_the_rules(program) if moment.said)
    assert sheets.source_of(program) in private[0] and f"1. {said}" in printed("--answer")[0]


def test_a_range_gives_a_page_or_a_file_for_each_seed(tmp_path, capsys):
    assert main(["quiz", "--seed", "4-6"]) == 0
    pages = capsys.readouterr().out.split("\f")
    assert main(["quiz", "--seed", "4-6", "-o", str(tmp_path / "class 1")]) == 0
    assert [(tmp_path / f"class 1/quiz-{seed}.txt").read_text() for seed in (4, 5, 6)] == pages


@pytest.mark.parametrize("seed", ["x", "9-3", "1-", "1-99999999"])
def test_a_bad_seed_is_explained(seed, capsys):
    with pytest.raises(SystemExit):
        main(["quiz", "--seed", seed])
    assert "give a number such as 7" in capsys.readouterr().err


def test_an_installed_weft_uses_the_installed_runner(runner, tmp_path):
    packages = tmp_path / "my prefix/lib/python3"
    shutil.copytree(ROOT / "tools/weft", packages / "weft")

    def answer():
        return subprocess.run([sys.executable, "-m", "weft", "quiz", "--answer"], text=True,
                              env=os.environ | {"PYTHONPATH": str(packages)}, capture_output=True)

    assert "answers need libexec/weft/weft_quiz_runner" in answer().stderr
    (tmp_path / "my prefix/libexec/weft").mkdir(parents=True)
    shutil.copy(runner[0], tmp_path / "my prefix/libexec/weft")
    assert "Weft quiz 1: the key" in answer().stdout
