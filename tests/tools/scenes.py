"""Hand-written traces of format 2, for the tests of the pictures, the page and the export."""

from trace_writer import BY_TIMER, EXIT, JOIN, MS, POLL_BEGIN, POLL_END, SLEEP, TIMER, Writer

from weft.trace.format import Kind, Preemption


def save(trace, path):
    return trace.save(path, virtual=True, version=2)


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
    trace.switch(2).wait(15 * MS).add(TIMER, a=trace.now + 12 * MS).park(SLEEP, 0, to=0)
    trace.add(POLL_BEGIN, a=12 * MS).wait(12 * MS).add(POLL_END).wake(2, BY_TIMER).switch(2)
    return trace.wake(1).add(EXIT).switch(1)
