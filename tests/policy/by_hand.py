"""The rules of docs/policies.md, a millisecond at a time, with plain lists and no ranks."""

from dataclasses import dataclass
from itertools import count


@dataclass(eq=False)
class Job:
    priority: int
    due: int  # When it next wakes.
    steps: list  # Work, sleep, work...
    arrival: int = 0
    first_run: int | None = None
    end: int | None = None
    waiting: int = 0
    turn_left: int = 0
    level: int = 0
    used: int = 0
    share: int = 0  # Virtual run time, in ns.


def weight(priority):
    value = 1024
    for _ in range(abs(priority)):
        value = value * 5 // 4 if priority > 0 else value * 4 // 5
    return value


class Machine:
    def __init__(self, policy, slice_ms, jobs):
        self.policy, self.slice, self.jobs = policy, slice_ms, jobs
        self.asleep, self.ready, self.running = list(jobs), [], None
        self.least_share = self.piece = 0

    def urgency(self, job):
        return {"priority": -job.priority, "mlfq": job.level, "fair": job.share}.get(self.policy, 0)

    def settle_share(self):
        """The kernel rounds down once for each piece of work, which ends at any wake."""
        if self.running:
            self.running.share += self.piece * 10**6 * 1024 // weight(self.running.priority)
        self.piece = 0

    def wake(self, time):
        for job in [job for job in self.asleep if job.due == time]:
            self.settle_share()
            self.asleep.remove(job)
            job.share = max(job.share, self.least_share)
            self.ready.append(job)

    def stop(self):
        self.settle_share()
        job, self.running = self.running, None
        return job

    def boost(self):
        self.ready.sort(key=self.urgency)
        for job in self.jobs:
            job.level = job.used = 0
        if self.running:
            self.running.turn_left = 0

    def end_step(self, time):
        job = self.stop()
        job.turn_left = 0
        if len(job.steps) == 1:
            job.end = time
        else:
            job.due, job.steps = time + job.steps[1], job.steps[2:]
            self.asleep.append(job)

    def choose(self, time):
        if self.running and self.running.turn_left == 0:
            self.ready.append(self.stop())
        elif self.running and self.policy != "fair" and any(
                self.urgency(job) < self.urgency(self.running) for job in self.ready):
            self.ready.insert(0, self.stop())
        if self.running or not self.ready:
            return
        job = self.running = min(self.ready, key=self.urgency)
        self.ready.remove(job)
        self.least_share = max(self.least_share, job.share)
        allowance = (self.slice << job.level) - job.used
        whole = {"fifo": 10**9, "mlfq": allowance}.get(self.policy, self.slice)
        job.turn_left = min(job.turn_left or whole, whole)
        job.first_run = time if job.first_run is None else job.first_run

    def tick(self):
        for job in self.ready:
            job.waiting += 1
        if job := self.running:
            job.steps[0] -= 1
            job.turn_left -= 1
            job.used += 1
            self.piece += 1
            if job.used == self.slice << job.level:
                job.level, job.used = min(job.level + 1, 2), 0


def schedule(policy, slice_ms, descriptions):
    """(response, turnaround, waiting) for each (priority, arrival, work, sleep, work...)."""
    jobs = [Job(priority, arrival, steps, arrival) for priority, arrival, *steps in descriptions]
    machine = Machine(policy, slice_ms, jobs)
    for time in count():
        if policy == "mlfq" and time % (50 * slice_ms) == 0:
            machine.boost()
        machine.wake(time)
        if machine.running and machine.running.steps[0] == 0:
            machine.end_step(time)
        if all(job.end is not None for job in jobs):
            return [(job.first_run - job.arrival, job.end - job.arrival, job.waiting)
                    for job in jobs]
        machine.choose(time)
        machine.tick()
