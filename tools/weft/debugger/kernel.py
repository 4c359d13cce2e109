"""The threads of a program that has Weft's scheduler."""

from functools import cached_property

import gdb

from weft.debugger.descriptors import Descriptors
from weft.debugger.locate import find_idle
from weft.debugger.records import (NOUNS, at, awaits_join, chain, constant, due, kind_of, name_of,
                                   object_name, reason_of, start_of, state_of, watches)
from weft.debugger.shared_stacks import is_evicted, of_stack_set, saved_frames, shared_stack
from weft.debugger.threads import Program, Thread, stack_pointer
from weft.errors import WeftError
from weft.text import duration, interest, printable, shorten
from weft.trace.declared import PRIMORDIAL_ID

PURPOSES = {"read_lock": "to read under ", "write_lock": "to write under "}


class Kernel(Program):
    """One scheduler's threads."""

    def __init__(self, scheduler: gdb.Value) -> None:
        self.scheduler = scheduler
        self._wait_queues: dict[int, str] = {}
        self._descriptors = Descriptors()

    @cached_property
    def records(self) -> dict[int, gdb.Value]:
        """Each weft::Thread, by id."""
        found = list(chain(self.scheduler["all"]["first"], "in_all"))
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
        thread = Thread(int(record["id"]), name_of(record), state_of(record), int(saved_sp.address),
                        int(saved_sp), int(stack["low"]), int(stack["high"]), kind_of(record),
                        shared_stack(record) is not None,
                        size=max(int(stack["size"]) - constant("stack_overhead"), 0),
                        start=start_of(record))
        if thread.state == "zombie":
            thread.no_frames = "has ended"
        elif not thread.saved_sp:
            thread.no_frames = "has not started"
        elif is_evicted(record):
            thread.copy = saved_frames(record)
        return thread

    @cached_property
    def _sp(self) -> int:
        return stack_pointer()

    def _is_in(self, stack: gdb.Value) -> bool:
        return int(stack["low"]) - constant("guard_size") <= self._sp <= int(stack["high"])

    def _stands_on(self, record: gdb.Value) -> bool:
        return self._is_in(record["stack"]) and not is_evicted(record)

    @cached_property
    def on_processor(self) -> Thread | None:
        current = self.scheduler["current"].dereference()
        if self._stands_on(current):
            return self._by_id.get(int(current["id"]))
        mover_stack = of_stack_set(self.scheduler, "mover_stack")
        if mover_stack is not None and self._is_in(mover_stack):
            return None
        lowest = self._sp + constant("guard_size")
        return next((thread for thread in self.threads if thread.low <= lowest
                     and self._sp <= thread.high and self._stands_on(self.records[thread.id])),
                    self._by_id[PRIMORDIAL_ID])

    @cached_property
    def _last_look_at_clock(self) -> int:
        return int(find_idle(self.scheduler)["last_turn"])

    def time_left(self, deadline: int) -> str:
        """'20 ms'. A core file has no clock, so this counts from the idle thread's last turn."""
        return duration(max(deadline - self._last_look_at_clock, 0))

    @property
    def run_queue(self) -> list[Thread]:
        """The runnable threads, next first."""
        queued = (self._by_id[int(record["id"])]
                  for record in chain(self.scheduler["run_queue"]["first"], "in_queue"))
        return [thread for thread in queued if thread.state != "parked"]

    def label(self, number: int) -> str:
        """What messages call the thread with this id, which may be gone."""
        return self._by_id[number].label if number in self._by_id else f"thread {number}"

    def wait_queue(self, reason: str, address: int) -> str:
        """A mutex, a condition or the like, and who holds it."""
        if address not in self._wait_queues:
            queue, noun = at(address, "weft::WaitQueue"), NOUNS[reason]
            text = f"{noun} {shorten(printable(object_name(queue)), 60)}"
            if noun in ("mutex", "rwlock"):
                text += self._holder(int(queue["owner"]), noun)
            self._wait_queues[address] = text
        return self._wait_queues[address]

    def _holder(self, owner: int, noun: str) -> str:
        if not owner:
            return ", held by readers" * (noun == "rwlock")
        has_ended = owner not in self._by_id or self._by_id[owner].state == "zombie"
        return f", held by {self.label(owner)}" + ", which has ended" * has_ended

    def watch(self, watch: gdb.Value) -> tuple[str, str]:
        """What a weft::Watch waits to do, and with what: 'accept', 'fd 5 (listener ...)'."""
        number, wish = int(watch["fd"]), interest(int(watch["events"]))
        what = printable(self._descriptors.describe(number))
        return ("accept" if wish == "read" and what.startswith("listener") else wish,
                f"fd {number} ({what})" if what else f"fd {number}")

    def waits_for(self, thread: Thread) -> str:
        record = self.records[thread.id]
        if thread.state == "zombie":
            return "a join" if awaits_join(record) else ""
        if thread.state != "parked":
            return ""
        reason, target, timer = reason_of(record), int(record["why"]["object"]), due(record)
        left = self.time_left(timer[0]) if timer else ""
        match reason:
            case "sleep":
                return f"sleep, {left} left" if timer else "sleep, for ever"
            case _ if reason in NOUNS:
                what = PURPOSES.get(reason, "") + self.wait_queue(reason, int(record["waiting_in"]))
            case "join":
                what = f"join {self.label(target)}"
            case "resume":
                what = f"{self.label(target)} to suspend"
            case "read" | "write" | "poll":
                what = ", ".join(" ".join(self.watch(each)) for each in watches(record)) or reason
            case "nap" | "event_loop":
                what = "the idle thread's turn"
            case "suspended":
                what = "a resume"
            case _:
                what = "a wake"
        return f"{what}, timeout in {left}" if timer else what
