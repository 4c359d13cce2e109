"""A key must follow from the sheet: from its rules, and from its code."""

import os
import re
import runpy
import shutil
import subprocess
import sys

import pytest

from course.grader import ROOT
from weft.cli import main
from weft.private_seed import seed_number
from weft.quiz import jobs, key, scheduling, sheets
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


def test_the_teachers_own_policy_changes_no_key(runner, monkeypatch):
    programs = [generate(7), jobs.generate(7, 0, "rr")]
    keys = [key.run(program, runner) for program in programs]
    monkeypatch.setenv("WEFT_POLICY", "random")
    monkeypatch.setenv("WEFT_SLICE", "1us")
    assert [key.run(program, runner) for program in programs] == keys


def schedule_on_paper(sheet, policy):
    """Who runs, and who waits, in each millisecond: from the sheet's own text and rules."""
    table = {name: [int(number) for number in re.findall(r"\d+", row)]
             for name, row in re.findall(r"^([A-D]) +(\d+ ms.*)", sheet, re.MULTILINE)}
    stated = re.search(r"(?:slice|allowances) of (.*?) ms", sheet)
    allowances = [int(number) for number in re.findall(r"\d+", stated[1])] if stated else [None]
    left = {name: row[1] for name, row in table.items()}
    level = {name: -row[2] if policy == "priority" else 0 for name, row in table.items()}
    used, line, stopped = dict.fromkeys(table, 0), [], []
    for time in range(sum(left.values())):
        line += [name for name, row in table.items() if row[0] == time] + stopped
        line.sort(key=level.get)
        name, stopped = line[0], []
        yield name, "".join(line[1:])
        left[name] -= 1
        used[name] += 1
        if not left[name]:
            line.remove(name)
        elif stated and used[name] == allowances[level[name]]:
            used[name], level[name] = 0, min(level[name] + 1, len(allowances) - 1)
            stopped = [line.pop(0)]


@pytest.mark.parametrize("policy", scheduling.RULES)
def test_a_scheduling_key_follows_from_its_sheet(runner, policy):
    textbook = runpy.run_path(str(ROOT / "tests/policy/by_hand.py"))["schedule"]
    schedules = set()
    for seed in range(1, 61):
        program = jobs.generate(seed, 0, policy)
        sheet, moments = scheduling.questions(program), key.run(program, runner)
        expected = list(schedule_on_paper(sheet, policy))
        assert [(each.thread, each.runnable) for each in scheduling.midpoints(moments)] == expected
        assert sheet.count("|__") == len(expected)

        printed = scheduling.answers(program, moments)
        letters = "".join(re.findall(r"\|([A-D])", printed))
        assert letters == "".join(name for name, _ in expected)
        asked = int(re.search(r"At (\d+)\.5 ms", sheet)[1])
        assert f"3. At {asked}.5 ms: {' '.join(expected[asked][1]) or '-'}\n" in printed
        times = textbook(policy, program.slice, [(job.priority, job.arrival, job.length)
                                                 for job in jobs.jobs_in(program).values()])
        rows = [each[:2] for each in times]
        rows.append(tuple(sum(column) / 4 for column in zip(*rows)))
        assert [tuple(map(float, row))
                for row in re.findall(r"([\d.]+) ms +([\d.]+) ms", printed)] == rows
        schedules.add(letters)
    assert len(schedules) > 45, "a neighbour's answer would too often be right"


def test_a_run_of_seeds_gives_other_jobs_and_never_an_idle_processor():
    sets = [jobs.jobs_in(jobs.generate(seed, 0, "rr")).values() for seed in range(500, 5500)]
    assert len({tuple((job.arrival, job.length) for job in each) for each in sets}) == 5000
    for arrivals, lengths in jobs.SETS:
        assert all(arrivals[job] <= sum(lengths[:job]) for job in range(4))


def test_a_seed_gives_the_same_jobs_next_year_and_under_every_policy():
    for policy in scheduling.RULES:
        program = jobs.generate(7, 0, policy)
        assert list(jobs.jobs_in(program).values()) == [
            jobs.Job(3, 0, 5), jobs.Job(1, 3, 8), jobs.Job(2, 6, 4), jobs.Job(4, 7, 3)]
    assert jobs.generate(7, seed_number("spring term"), "rr").threads != program.threads


def test_scheduling_sheets_and_keys_have_files_of_their_own(tmp_path):
    for more in ([], ["--policy", "rr"], ["--policy", "mlfq"],
                 ["--policy", "rr", "--answer", "--plot", str(tmp_path / "rr.svg")]):
        assert main(["quiz", "-o", str(tmp_path), *more]) == 0
    assert {path.name for path in tmp_path.iterdir()} == {
        "quiz-1.txt", "quiz-rr-1.txt", "quiz-mlfq-1.txt", "key-rr-1.txt", "rr.svg"}
    assert (tmp_path / "key-rr-1.txt").read_text().startswith("Weft quiz 1, rr: the key\n")
