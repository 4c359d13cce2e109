"""The kernel's schedules, as the tools read them from its traces."""

import random
from collections import Counter

import pytest
from by_hand import schedule

from weft.analysis.jobs import UNKNOWN, jobs_of
from weft.trace.format import Kind

MS = 10**6
POLICIES = ["fifo", "rr", "priority", "mlfq", "fair"]


def some_jobs(dice):
    """Small numbers, so that arrivals, wakes and the ends of slices and jobs often coincide."""
    most = dice.choice((4, 12, 60))
    return [(dice.randint(-2, 2), dice.choice((0, dice.randrange(2 * most))),
             *(dice.randint(1, most) for _ in range(dice.choice((1, 1, 3, 5)))))
            for _ in range(dice.randint(1, 8))]


def figures(process):
    jobs = jobs_of(process)
    jobs = jobs[jobs.works]
    return list(zip(*((times / MS).tolist()
                      for times in (jobs.response, jobs.turnaround, jobs.waiting))))


@pytest.mark.parametrize("policy", POLICIES)
def test_200_random_job_sets_agree_with_a_calculation_by_hand(policy, run_jobs):
    for seed in range(200):
        dice = random.Random(seed)
        jobs, length = some_jobs(dice), dice.choice((1, 2, 3, 10))
        process = run_jobs(jobs, WEFT_POLICY=policy, WEFT_SLICE=f"{length}ms")
        assert figures(process) == schedule(policy, length, jobs), (seed, length, jobs)


def test_the_convoy(run_jobs):
    jobs = [(0, 0, 100), (0, 10, 10), (0, 10, 10)]
    assert figures(run_jobs(jobs)) == [(0, 100, 0), (90, 100, 90), (100, 110, 100)]
    assert figures(run_jobs(jobs, WEFT_POLICY="rr")) == [(0, 120, 20), (0, 10, 0), (10, 20, 10)]


def test_a_job_whose_work_ends_with_its_slice_is_not_preempted(run_jobs):
    process = run_jobs([(0, 0, 10), (0, 0, 11), (0, 0, 10)], WEFT_POLICY="rr")
    jobs = jobs_of(process)
    assert jobs[jobs.works].preemptions.tolist() == [0, 1, 0]


@pytest.mark.parametrize("size", ["1M", "64K"])
@pytest.mark.parametrize("policy", [*POLICIES, "random"])
def test_the_tools_rebuild_the_kernels_own_run_queue(policy, size, run_jobs):
    dice = random.Random(7)
    jobs = [(dice.randint(-2, 2), dice.randrange(20), *(dice.randint(1, 5) for _ in range(81)))
            for _ in range(8)]
    process = run_jobs(jobs, WEFT_POLICY=policy, WEFT_SLICE="2ms", WEFT_TRACE_SIZE=size,
                       SHOW_QUEUE="1")
    assert bool(process.first) == (size == "64K")
    marks = [at for at in process.where(Kind.MARK).tolist() if at >= process.complete_from]
    queues = [process.queues_at(process.first + at).run_queue for at in marks]
    assert queues == [list(map(int, process.text(at).split()[1:])) for at in marks]
    assert max(map(len, queues)) >= 3
    if process.first:
        assert set(jobs_of(process).turnaround) == {UNKNOWN}


def test_random_is_even_and_repeats_with_its_seed(run_jobs):
    def turns(seed):
        process = run_jobs([(0, 0, 1500)] * 3, WEFT_POLICY="random", WEFT_SLICE="1ms",
                           WEFT_SEED=seed)
        return process.records["a"][process.where(Kind.SWITCH)].tolist()[10:2010]

    first = turns("1")
    assert first == turns(" 1 ") != turns("2")
    # Whoever has waited longer is no likelier, and no less likely, to be next.
    returns = Counter(one == third for one, third in zip(first, first[2:]))
    assert 900 < returns[True] < 1100
    assert all(600 < times < 740 for times in Counter(first).values())
