"""Reads the kernel's records. Layers that a program does not link are never asked for."""

import re
import struct
from collections.abc import Callable, Iterator
from functools import cache, cached_property

import gdb

from weft.debugger import machine
from weft.debugger.threads import Program, Thread, label, stack_pointer
from weft.errors import WeftError
from weft.text import duration, interest

SCHEDULER = "weft::scheduler"
NEVER = 2**63 - 1
_PRIVATE = "weft::(anonymous namespace)::"
_GUARD, _STACK_OVERHEAD = 64 << 10, 4096  # As in stack/stack.hpp.


@cache
def _pointer_to(type_name: str) -> gdb.Type:
    with machine.setting("language", "c++"):
        return gdb.lookup_type(type_name).pointer()


@cache
def _member(type_name: str, name: str) -> tuple[int, gdb.Type]:
    field = _pointer_to(type_name).target()[name]
    return field.bitpos // 8, field.type.pointer()


def forget_types(_event: object) -> None:
    """Call when gdb loads another program."""
    _pointer_to.cache_clear()
    _member.cache_clear()


def at(address: gdb.Value | int, type_name: str) -> gdb.Value:
    """The object of this type at this address."""
    return gdb.Value(int(address)).cast(_pointer_to(type_name)).dereference()


def member(address: int, type_name: str, name: str) -> gdb.Value:
    """A member of an object with virtual functions. Given the whole object, gdb would look for
    its real class, which is slow, and fails with a warning if that has a lambda in its name."""
    offset, pointer = _member(type_name, name)
    return gdb.Value(address + offset).cast(pointer).dereference()


def is_described() -> bool:
    """Whether the kernel itself, and not just its headers, was built with debug information."""
    try:
        at(0, _PRIVATE + "Name")
    except gdb.error:
        return False
    return True


def enumerator(value: gdb.Value) -> str:
    """'parked' for State::parked."""
    return str(value.format_string()).rpartition("::")[2]


def _follow(address: int, following: Callable[[int], gdb.Value]) -> Iterator[int]:
    seen = set()
    while address:
        if address in seen:
            raise WeftError(f"a list loops at {address:#x}: it is damaged or half changed")
        seen.add(address)
        yield address
        address = int(following(address))


def chain(first: gdb.Value, link: str) -> Iterator[gdb.Value]:
    """The items of a weft::List that uses the member `link`."""
    def item(address: int) -> gdb.Value:
        return gdb.Value(address).cast(first.type).dereference()
    return map(item, _follow(int(first), lambda address: item(address)[link]["next"]))


def attached(record: gdb.Value, type_name: str, name: str) -> gdb.Value | None:
    """A member of one of a thread's attachments, if it has that attachment."""
    tag, base = type_name.rpartition("::")[2].lower(), "weft::Attachment"
    for each in _follow(int(record["attachments"]), lambda address: member(address, base, "next")):
        if enumerator(member(each, base, "type")) == tag:
            return member(each, type_name, name)
    return None


def name_of(record: gdb.Value) -> str:
    """The name of a weft::Thread."""
    text = attached(record, _PRIVATE + "Name", "text")
    if text is None:
        return {0: "idle", 1: "main"}.get(int(record["id"]), "")
    # A std::string starts with a pointer and a length. clang leaves its members out of the DWARF.
    start, length = struct.unpack("<QQ", machine.read(int(text.address), 16))
    return machine.read(start, min(length, 4096)).decode(errors="replace")


def label_of(record: gdb.Value) -> str:
    """What messages call a weft::Thread."""
    return label(int(record["id"]), name_of(record),
                 "coroutine" if record["coroutine"] else "thread")


def due(record: gdb.Value) -> tuple[int, int] | None:
    """A thread's deadline, and its place among equal ones. The heap's entries may be stale."""
    timer = attached(record, "weft::Timer", "due")
    if timer is None or int(timer["deadline"]) == NEVER:
        return None
    return int(timer["deadline"]), int(timer["order"])


def watches(record: gdb.Value) -> list[gdb.Value]:
    """A thread's Watch for each open descriptor that it waits for."""
    found = attached(record, _PRIVATE + "Watches", "list")
    if found is None:
        return []
    first, end = (found["_M_impl"][name] for name in ("_M_start", "_M_finish"))
    return [first[index] for index in range(int(end - first)) if first[index]["fd"] >= 0]


def events_of(watch: gdb.Value) -> str:
    """'read', 'read/write'."""
    return interest(int(watch["events"]))


def _search_near_thread_pointer() -> gdb.Value | None:
    """Without libthread_db, as under qemu, gdb cannot find a thread_local. But they all lie near
    the thread pointer, and a started scheduler is the one thing there with this pointer to itself.
    """
    model = at(0, "weft::Scheduler")
    pointer = int(model["primordial"]["stack"].address)
    target = int(model["primordial_stack"].address)
    centre = machine.register(machine.machine().thread_pointer) & ~0xfff
    for page in sorted(range(max(centre - 0x20000, 0), centre + 0x20000, 0x1000),
                       key=lambda page: abs(page - centre)):
        try:
            words = memoryview(machine.read(page, 0x1000)).cast("Q")
        except gdb.MemoryError:
            continue
        for index, word in enumerate(words):
            if word - target == page + 8 * index - pointer:
                return at(word - target, "weft::Scheduler")
    return None


def find_scheduler() -> gdb.Value | None:
    """The selected OS thread's scheduler, if it has started one."""
    try:
        symbol = gdb.lookup_global_symbol(SCHEDULER)
        if symbol is None:
            return None
        scheduler = symbol.value(gdb.newest_frame())
        return scheduler if scheduler["current"] else None
    except gdb.error:
        return _search_near_thread_pointer()


def _of_stack_set(scheduler: gdb.Value, name: str) -> gdb.Value | None:
    sharing = int(scheduler["current"]["stack"]["sharing"])
    return member(sharing, _PRIVATE + "StackSet", name) if sharing else None


def mover_slot(scheduler: gdb.Value) -> int | None:
    """Where the mover of the current thread's shared stacks keeps its stack pointer."""
    mover = _of_stack_set(scheduler, "mover")
    return None if mover is None else int(mover.address)


def _thread_local_offset(name: str) -> int:
    with machine.setting("language", "c++"):
        found = re.search(r"at offset (0x[0-9a-f]+|0)", machine.quietly(f"info address {name}"))
    if not found:
        raise WeftError(f"gdb cannot find {name}")
    return int(found[1], 0)


class Kernel(Program):
    """One scheduler's threads."""

    def __init__(self, scheduler: gdb.Value) -> None:
        self.scheduler = scheduler
        self._wait_queues: dict[int, str] = {}

    @cached_property
    def records(self) -> dict[int, gdb.Value]:
        """Each weft::Thread, by id."""
        found = list(chain(self.scheduler["all"]["first"], "in_all"))
        if self.scheduler["idle"]:
            found.insert(0, self.scheduler["idle"].dereference())
        if not all(record["stack"] for record in found):
            raise WeftError("a thread's record is all zeros. If this is a core file from gdb's "
                            "gcore, it lacks the stacks; `weft gcore` makes one that has them")
        # One that has just ended is in no list, but still runs until the switch is done.
        ended = self.scheduler["ended"]
        if ended and self._stands_on(ended.dereference()):
            found.append(ended.dereference())
        return {int(record["id"]): record for record in found}

    @cached_property
    def _by_id(self) -> dict[int, Thread]:
        return {number: self._describe(self.records[number]) for number in sorted(self.records)}

    @property
    def threads(self) -> list[Thread]:
        return list(self._by_id.values())

    def _describe(self, record: gdb.Value) -> Thread:
        record.fetch_lazy()
        stack, saved_sp = record["stack"].dereference(), record["context"]["stack_pointer"]
        stack.fetch_lazy()
        thread = Thread(int(record["id"]), name_of(record), enumerator(record["state"]),
                        int(saved_sp.address), int(saved_sp), int(stack["low"]), int(stack["high"]),
                        "coroutine" if record["coroutine"] else "thread", bool(stack["sharing"]),
                        size=max(int(stack["size"]) - _STACK_OVERHEAD, 0))
        if thread.id == 0 and self.scheduler["current"] != record.address:
            thread.state = "idle"  # It is in no queue, so the kernel never updates its state.
        if thread.state == "zombie":
            thread.no_frames = "has ended"
        elif not thread.saved_sp:
            thread.no_frames = "has not started"
        elif record["evicted"] and stack["occupant"] == record.address:
            thread.no_frames = "is being copied off its stack"
        elif record["evicted"]:
            thread.copy = int(record["saved"] + 1)
        return thread

    @cached_property
    def _sp(self) -> int:
        return stack_pointer()

    def _is_in(self, stack: gdb.Value) -> bool:
        return int(stack["low"]) - _GUARD <= self._sp <= int(stack["high"])

    def _stands_on(self, record: gdb.Value) -> bool:
        return not record["evicted"] and self._is_in(record["stack"])

    @cached_property
    def on_processor(self) -> Thread | None:
        current = self.scheduler["current"].dereference()
        if self._stands_on(current):
            return self._by_id.get(int(current["id"]))
        mover_stack = _of_stack_set(self.scheduler, "mover_stack")
        if mover_stack is not None and self._is_in(mover_stack):
            return None
        return next((thread for thread in self.threads if thread.low - _GUARD <= self._sp
                     <= thread.high and self._stands_on(self.records[thread.id])), self._by_id[1])

    @cached_property
    def _last_look_at_clock(self) -> int:
        distance = _thread_local_offset("weft::idle") - _thread_local_offset(SCHEDULER)
        return int(at(int(self.scheduler.address) + distance, "weft::Idle")["last_turn"])

    def time_left(self, deadline: int) -> str:
        """'20 ms'. A core file has no clock, so this counts from the idle thread's last turn."""
        return duration(max(deadline - self._last_look_at_clock, 0))

    @property
    def run_queue(self) -> list[Thread]:
        """The runnable threads, next first."""
        return [self._by_id[int(record["id"])]
                for record in chain(self.scheduler["run_queue"]["first"], "in_queue")]

    def label(self, number: int) -> str:
        """What messages call the thread with this id, which may be gone."""
        return self._by_id[number].label if number in self._by_id else f"thread {number}"

    def wait_queue(self, reason: str, address: int) -> str:
        """A mutex or a condition, by its name if it is a global."""
        if address not in self._wait_queues:
            text = f"{reason} {machine.symbol_at(address) or hex(address)}"
            if reason == "mutex":
                text += f", held by {self.label(int(at(address, 'weft::WaitQueue')['owner']))}"
            self._wait_queues[address] = text
        return self._wait_queues[address]

    def waits_for(self, thread: Thread) -> str:
        record = self.records[thread.id]
        if thread.state == "zombie":
            return "a join" if record["joinable"] else ""
        if thread.state != "parked":
            return ""
        reason, target, timer = enumerator(record["reason"]), int(record["object"]), due(record)
        left = self.time_left(timer[0]) if timer else ""
        match reason:
            case "sleep":
                return f"sleep, {left} left" if timer else "sleep, for ever"
            case "mutex" | "condition":
                what = self.wait_queue(reason, target)
            case "join":
                what = f"join {self.label(target)}"
            case "resume":
                what = f"{self.label(target)} to suspend"
            case "read" | "write" | "poll":
                what = ", ".join(f"{events_of(each)} fd {int(each['fd'])}"
                                 for each in watches(record)) or reason
            case "nap" | "event_loop":
                what = "the idle thread's turn"
            case "suspended":
                what = "a resume"
            case _:
                what = "a wake"
        return f"{what}, timeout in {left}" if timer else what
