"""Writes traces by hand, from docs/trace-format.md alone, for cases no program would produce."""

import struct

(CREATE, NAME, TEXT, SWITCH, PARK, WAKE, EXIT, REAP, TIMER, WATCH, OWNER, POLL_BEGIN, POLL_END,
 MARK, RESUME, SUSPEND, COPY_OUT, COPY_IN, SHARED_STACK, CENSUS, PRESENT) = range(1, 22)
OTHER, SLEEP, NAP, CONDITION, MUTEX, JOIN, READ, WRITE, POLL, RESUMING, SUSPENDED = range(11)
BY_THREAD, BY_TIMER, BY_DESCRIPTOR, BY_INTERRUPT = range(4)
MS = 1_000_000


def header(count, capacity, run=7, siblings=0, virtual=False, version=1):
    return struct.pack("<8sIIQQQIIIHB9x", b"WEFTRACE", version, 64, run, capacity, count, 0, 0,
                       siblings, 0, virtual)


class Writer:
    """Each event takes `step` nanoseconds. `running` follows the switches."""

    def __init__(self, step=100, census=True):
        self.records, self.now, self.step = [], 5000 * MS, step
        self.running, self.switches = 1, 0
        if census:
            self.add(CENSUS, 1, a=1).add(PRESENT, 1)

    def add(self, kind, thread=None, detail=0, a=0, b=0, size=0):
        thread = self.running if thread is None else thread
        self.records.append(struct.pack("<QIBBHQQ", self.now, thread, kind, detail, size, a, b))
        self.now += self.step
        return self

    def wait(self, nanoseconds):
        self.now += nanoseconds
        return self

    def text(self, kind, text, thread=None):
        data = text.encode() if isinstance(text, str) else text
        for start in range(0, max(len(data), 1), 16):
            a, b = struct.unpack("<QQ", data[start:start + 16].ljust(16, b"\0"))
            self.add(TEXT if start else kind, thread, a=a, b=b, size=0 if start else len(data))
        return self

    def create(self, thread, name=None, flags=0):
        self.add(CREATE, thread, flags, self.running)
        return self if name is None else self.text(NAME, name, thread)

    def switch(self, to):
        self.switches += 1
        self.add(SWITCH, a=to, b=self.switches).running = to
        return self

    def park(self, reason, awaited, to):
        if reason == READ:
            self.add(WATCH, a=awaited, b=1)
        return self.add(PARK, detail=reason, a=awaited).switch(to)

    def wake(self, thread, cause=BY_THREAD, descriptor=0):
        return self.add(WAKE, thread, cause, self.running, descriptor)

    def epoll(self, nanoseconds, ready):
        """`ready` maps each descriptor to the thread that it wakes."""
        self.add(POLL_BEGIN, detail=1, a=2**64 - 1).wait(nanoseconds)
        self.add(POLL_END, detail=1, a=len(ready))
        for descriptor, thread in ready.items():
            self.wake(thread, BY_DESCRIPTOR, descriptor)
        return self

    def save(self, path, capacity=1 << 20, **fields):
        slots = self.records[:capacity]
        for number in range(capacity, len(self.records)):
            slots[number % capacity] = self.records[number]
        path.write_bytes(header(len(self.records), capacity, **fields) + b"".join(slots))
        return path


def echo_server(names=("alice", "bob"), rounds=2, step=100):
    """Main starts a handler for each name and joins the first; each handler serves requests."""
    trace = Writer(step)
    handlers = list(range(2, 2 + len(names)))
    for thread, name in zip(handlers, names):
        trace.create(thread, name, flags=thread == 2)
    trace.park(JOIN, 2, to=2)
    for thread in handlers:
        trace.park(READ, thread + 3, to=thread + 1 if thread < handlers[-1] else 0)
    for _ in range(rounds):
        for thread, name in zip(handlers, names):
            trace.epoll(2 * MS, {thread + 3: thread}).switch(thread)
            trace.text(MARK, name).park(READ, thread + 3, to=0)
    trace.epoll(MS, {5: 2}).switch(2).wake(1).add(EXIT, detail=1).switch(1).add(REAP, 2, a=1)
    return trace
