"""What src/weft/trace/format.hpp declares. Do not edit: `make trace-format` writes this file."""

from enum import IntEnum

MAGIC = b'WEFTRACE'
FORMAT_VERSION = 2
IDLE_ID = 0
PRIMORDIAL_ID = 1
COROUTINE_FLAG = 2
JOINABLE_FLAG = 1
NO_TIMEOUT = 18446744073709551615
LONGEST_TEXT = 1024
PRESENCES = 8
REPEATED_FLAG = 4
CONNECTING_FLAG = 65536
MOST_CALLERS = 12
GENERATION_BITS = 16
UNKNOWN_LINEAGE = 18446744073709551615


class Kind(IntEnum):
    CREATE = 1
    NAME = 2
    TEXT = 3
    SWITCH = 4
    PARK = 5
    WAKE = 6
    EXIT = 7
    REAP = 8
    TIMER = 9
    WATCH = 10
    OWNER = 11
    POLL_BEGIN = 12
    POLL_END = 13
    MARK = 14
    RESUME = 15
    SUSPEND = 16
    COPY_OUT = 17
    COPY_IN = 18
    SHARED_STACK = 19
    CENSUS = 20
    PRESENT = 21
    START = 22
    OBJECT = 23
    ACQUIRE = 24
    RELEASE = 25
    LABEL = 26
    RANK = 27
    PREEMPT = 28
    WORK = 29
    POLICY = 30
    PRIORITY = 31
    USAGE = 32
    CALLER = 33
    LOAD = 34
    STORE = 35
    VALUE = 36
    CALL = 37
    CRASH = 38
    LIVELOCK = 39


class Reason(IntEnum):
    OTHER = 0
    SLEEP = 1
    NAP = 2
    CONDITION = 3
    MUTEX = 4
    JOIN = 5
    READ = 6
    WRITE = 7
    POLL = 8
    RESUME = 9
    SUSPENDED = 10
    EVENT_LOOP = 11
    SEMAPHORE = 12
    READ_LOCK = 13
    WRITE_LOCK = 14
    BARRIER = 15


class Cause(IntEnum):
    THREAD = 0
    TIMER = 1
    DESCRIPTOR = 2
    INTERRUPT = 3


class Preemption(IntEnum):
    SLICE = 0
    URGENT = 1
    SCHEDULE = 2


class Aspect(IntEnum):
    DESCRIPTOR = 0
    NAME = 1
    POINTER = 2
    FIRST_USE = 3


class Presence(IntEnum):
    RUNNING = 0
    RUNNABLE = 1
    PARKED = 2
    ZOMBIE = 3


RECORD_FIELDS = [
    ('time', '<u8'),
    ('thread', '<u4'),
    ('kind', '<u1'),
    ('detail', '<u1'),
    ('size', '<u2'),
    ('a', '<u8'),
    ('b', '<u8'),
]


MODULE_FIELDS = [
    ('bias', '<u8'),
    ('start', '<u8'),
    ('end', '<u8'),
    ('modified', '<u8'),
    ('path', 'S992'),
]


HEADER_FIELDS = [
    ('magic', 'S8'),
    ('version', '<u4'),
    ('records_offset', '<u4'),
    ('run', '<u8'),
    ('capacity', '<u8'),
    ('count', '<u8'),
    ('pid', '<u4'),
    ('tid', '<u4'),
    ('siblings', '<u4'),
    ('modules', '<u2'),
    ('virtual_clock', '<u1'),
    ('unused', '<u1'),
    ('lineage', '<u8'),
]
