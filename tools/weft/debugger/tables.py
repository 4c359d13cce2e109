"""The text of `weft threads` and `weft queues`."""

from collections import defaultdict

import gdb

from weft.debugger import kernel, machine, records
from weft.debugger.places import Places
from weft.debugger.threads import CONTEXT, Program, Thread, stack_pointer
from weft.table import aligned
from weft.text import interest, printable, shorten


def _size(size: int) -> str:
    return f"{size:,} B" if size < 10_000 else f"{size // 1024:,} KiB"


def _stack_use(program: Program, thread: Thread) -> str:
    running = thread is program.on_processor
    if thread.no_frames and not running or thread.kind == CONTEXT:
        return ""
    sp = stack_pointer() if running else thread.saved_sp
    if not thread.high:
        end = machine.address_of("__libc_stack_end")
        used = machine.read_word(end, machine.machine().word) - sp if end else -1
        # That is the top of only the first OS thread's stack.
        return f"{_size(used)} of the OS's" if 0 <= used < 8 << 20 else "the OS's"
    sharing = ", evicted" if thread.copy else ", shared" if thread.shared else ""
    return f"{_size(thread.high - sp)} of {_size(thread.size or thread.high - thread.low)}{sharing}"


def threads(program: Program) -> str:
    """One line for each thread."""
    places = Places(program)
    rows = [("", "id", "name", "state", "waits for", "where", "stack")]
    rows += [("*" if thread is program.on_processor else "", str(thread.id),
              shorten(printable(thread.name), 32), thread.state, program.waits_for(thread),
              places.of(thread), _stack_use(program, thread)) for thread in program.threads]
    return aligned(rows)


def _in_order_of_arrival(watches: list[gdb.Value]) -> list[gdb.Value]:
    first = next((watch for watch in watches if not watch["link"]["previous"]), None)
    return watches if first is None else list(records.chain(first.address, "link"))


def _descriptors(program: kernel.Kernel) -> list[tuple[str, ...]]:
    by_number = defaultdict(list)
    for record in program.records.values():
        for watch in records.watches(record):
            by_number[int(watch["fd"])].append(watch)
    return [(f"fd {number}", interest(int(watch["events"])),
             program.label(int(watch["thread"]["id"]))
             + ("" if records.state_of(watch["thread"]) == "parked" else ", woken"))
            for number in sorted(by_number) for watch in _in_order_of_arrival(by_number[number])]


def _wait_queues(program: kernel.Kernel) -> list[tuple[str, ...]]:
    queues = {int(record["waiting_in"]): reason for record in program.records.values()
              if records.state_of(record) == "parked"
              and (reason := records.reason_of(record)) in ("mutex", "condition")}
    return [(program.wait_queue(reason, address), program.label(int(record["id"])))
            for address, reason in queues.items()
            for record in records.chain(records.at(address, "weft::ThreadQueue")["first"],
                                        "in_queue")]


def queues(program: kernel.Kernel) -> str:
    """Every list that a thread can be on."""
    sleepers = sorted((due, number) for number, record in program.records.items()
                      if records.state_of(record) == "parked"
                      and (due := records.due(record)))
    sections: dict[str, list[tuple[str, ...]]] = {
        "run queue, next first": [(thread.label,) for thread in program.run_queue],
        "sleepers, earliest first": [(f"in {program.time_left(due[0])}", program.label(number))
                                     for due, number in sleepers],
        "descriptors": _descriptors(program),
        "mutexes and conditions, longest waiter first": _wait_queues(program),
        "zombies": [(thread.label,) for thread in program.threads
                    if records.awaits_join(program.records[thread.id])],
    }
    lines = [f"running: {program.label(int(program.scheduler['current']['id']))}"]
    for title, rows in sections.items():
        lines.append(f"{title}:\n{aligned(rows, indent='  ')}" if rows
                     else f"{title.partition(',')[0]}: none")
    return "\n".join(lines)
