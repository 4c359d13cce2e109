"""Hand-written traces of format 2, for the tests of the pictures, the page and the export."""

from trace_writer import (BY_TIMER, EXIT, JOIN, MS, MUTEX, OWNER, POLL_BEGIN, POLL_END, SLEEP,
                          TIMER, Writer)

from weft.trace.format import Kind, Preemption


def save(trace, path):
    return trace.save(path, virtual=True, version=2)


def pass_time(trace, nanoseconds, sleeper):
    """The idle thread waits for a sleeper, and runs it."""
    trace.add(POLL_BEGIN, a=nanoseconds).wait(nanoseconds).add(POLL_END)
    return trace.wake(sleeper, BY_TIMER).switch(sleeper)


def sleep(trace, nanoseconds, late=0):
    """The running thread sleeps while there is nobody else to run."""
    sleeper = trace.running
    trace.add(TIMER, a=trace.now + nanoseconds).park(SLEEP, 0, to=0)
    return pass_time(trace, nanoseconds + late, sleeper)


def stall():
    """One of a ticker's 41 timers fires two seconds late."""
    trace = Writer().create(2, "ticker").park(JOIN, 2, to=2)
    for tick in range(41):
        sleep(trace, 20 * MS, late=2000 * MS * (tick == 20))
    return trace.wake(1).add(EXIT).switch(1)


def hog():
    """A ticker's short turns, and then one run of 800 ms, which makes its timer 780 ms late."""
    trace = Writer().create(2, "ticker").create(3, "hog").park(JOIN, 2, to=3)
    trace.add(TIMER, a=trace.now + 400 * MS).park(SLEEP, 0, to=2)
    for _ in range(20):
        sleep(trace, 20 * MS)
    trace.add(TIMER, a=trace.now + 20 * MS).park(SLEEP, 0, to=0).wake(3, BY_TIMER).switch(3)
    trace.wait(800 * MS).add(EXIT).switch(0).wake(2, BY_TIMER).switch(2)
    return trace.wake(1).add(EXIT).switch(1)


def scheduled_jobs():
    """Two jobs share the processor in slices of 10 ms, until an urgent one wakes and takes it."""
    trace = Writer(step=0).text(Kind.POLICY, "priority")
    for thread, name, rank in ((2, "slow", 0), (3, "slower", 0), (4, "urgent", -5)):
        trace.create(thread, name).add(Kind.RANK, thread, a=rank % 2**64)
    trace.park(JOIN, 2, to=4).add(TIMER, a=trace.now + 25 * MS).park(SLEEP, 0, to=2)
    for successor in (3, 2):
        trace.add(Kind.WORK, a=30 * MS).wait(10 * MS).add(Kind.PREEMPT, detail=Preemption.SLICE)
        trace.add(Kind.RANK, a=0).switch(successor)
    trace.wait(5 * MS).wake(4, BY_TIMER).add(Kind.RANK, 4, a=-5 % 2**64)
    trace.add(Kind.PREEMPT, detail=Preemption.URGENT, a=4).add(Kind.RANK, a=0).switch(4)
    trace.add(Kind.WORK, a=8 * MS).wait(8 * MS).add(EXIT).switch(3).wait(20 * MS).add(EXIT)
    return sleep(trace.switch(2).wait(15 * MS), 12 * MS).wake(1).add(EXIT).switch(1)


def lost_update():
    """Two threads add 1 to one word, and the first is preempted between its load and its store."""
    def access(kind, address, value):
        return trace.add(kind, detail=4, a=address, b=0x401000).add(Kind.VALUE, a=value)

    trace, shared, private = Writer(step=0).create(2), 0x9000, 0xA000
    access(Kind.LOAD, shared, 0).add(Kind.PREEMPT, detail=Preemption.SCHEDULE).switch(2)
    access(Kind.STORE, private, 7)
    access(Kind.LOAD, shared, 0)
    access(Kind.STORE, shared, 1).add(EXIT).switch(1)
    return access(Kind.STORE, shared, 1)


def deadlock(names=("ann", "bob"), bystanders=0):
    """Ann holds a mutex for 3 ms. Then each takes one, and waits for the other's."""
    fork, knife, ann, bob = 0xA0, 0xB0, 2, 3 + bystanders
    trace = Writer(step=0).create(ann, names[0])
    for thread in range(3, bob):
        trace.create(thread, "bystander")
    trace.create(bob, names[1]).park(JOIN, ann, to=ann).add(Kind.ACQUIRE, detail=MUTEX, a=fork)
    trace.add(TIMER, a=trace.now + 3 * MS).park(SLEEP, 0, to=3)
    for thread in range(3, bob):
        trace.park(JOIN, ann, to=thread + 1)
    trace.add(Kind.ACQUIRE, detail=MUTEX, a=knife).add(TIMER, a=trace.now + 5 * MS)
    pass_time(trace.park(SLEEP, 0, to=0), 3 * MS, ann).add(Kind.RELEASE, detail=MUTEX, a=fork)
    trace.add(Kind.ACQUIRE, detail=MUTEX, a=fork).add(OWNER, a=knife, b=bob)
    pass_time(trace.park(MUTEX, knife, to=0), 2 * MS, bob)
    return trace.add(OWNER, a=fork, b=ann).park(MUTEX, fork, to=0)


def deadlock_beside_a_ticker(**cast):
    """The same, while one more thread goes on, and is asleep when the trace ends."""
    trace = deadlock(**cast).create(99, "ticker").switch(99)
    for _ in range(3):
        sleep(trace, 20 * MS)
    return trace.add(TIMER, a=trace.now + 20 * MS).park(SLEEP, 0, to=0).add(POLL_BEGIN, a=20 * MS)
