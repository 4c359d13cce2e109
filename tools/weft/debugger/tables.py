"""The text of `weft threads` and `weft queues`."""

import re
from collections import defaultdict
from typing import NamedTuple

import gdb

from weft.debugger import crowds, kernel, machine, records
from weft.debugger.places import Places
from weft.debugger.threads import CONTEXT, Program, Thread, stack_pointer
from weft.errors import WeftError
from weft.symbols import Wrappers
from weft.table import aligned
from weft.text import count, printable, shorten
from weft.trace.declared import IDLE_ID

_MOST_ROWS = 30  # In a longer list, threads that are alike share a row,
_CROWD = 4  # if there are this many.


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


class _Row(NamedTuple):
    thread: Thread
    waits_for: str
    where: str


def _cells(program: Program, rows: list[_Row]) -> tuple[str, ...]:
    """One line, for one thread or for many that are alike."""
    members = [row.thread for row in rows]
    first, last = members[0], members[-1]
    name = shorten(printable(crowds.common_name([each.name for each in members])), 32)
    return ("*" if first is program.on_processor else "",
            str(first.id) if first is last else f"{first.id}..{last.id}",
            name if first is last else f"{name} ({count(len(members), 'thread')})", first.state,
            crowds.merged([row.waits_for for row in rows]), rows[0].where,
            _stack_use(program, max(members, key=lambda each: each.high - each.saved_sp)))


def _gathered(rows: list[_Row]) -> list[list[_Row]]:
    alike = defaultdict(list)
    for row in rows:
        thread = row.thread
        alike[thread.state, thread.start, crowds.family(thread.name), crowds.shape(row.waits_for),
              row.where].append(row)
    groups = [part for group in alike.values()
              for part in ([group] if len(group) >= _CROWD else ([row] for row in group))]
    return sorted(groups, key=lambda group: group[0].thread.id)


def threads(program: Program, wrappers: Wrappers, each: bool, pattern: re.Pattern[str]) -> str:
    """The threads in whose name, state, wait or place `pattern` is found."""
    places = Places(program, wrappers)
    rows = [_Row(thread, program.waits_for(thread), places.of(thread))
            for thread in program.threads]
    rows = [row for row in rows if any(map(pattern.search, (
        row.thread.name, row.thread.state, row.waits_for, row.where)))]
    if not rows:
        raise WeftError(f"no thread's name, state, wait or place matches '{pattern.pattern}'")
    groups = [[row] for row in rows] if each or len(rows) <= _MOST_ROWS else _gathered(rows)
    heading = ("", "id", "name", "state", "waits for", "where", "stack")
    table = aligned([heading, *(_cells(program, group) for group in groups)])
    return table + (f"\n{count(len(rows), 'thread')}; `weft threads all [PATTERN]` lists each."
                    if len(groups) < len(rows) else "")


def _in_order_of_arrival(watches: list[gdb.Value]) -> list[gdb.Value]:
    first = next((watch for watch in watches if not watch["link"]["previous"]), None)
    return watches if first is None else list(records.chain(first.address, "link"))


def _descriptors(program: kernel.Kernel) -> list[tuple[str, ...]]:
    by_number = defaultdict(list)
    for record in program.records.values():
        for watch in records.watches(record):
            by_number[int(watch["fd"])].append(watch)
    return [(*reversed(program.watch(watch)),
             program.label(int(watch["thread"]["id"]))
             + ("" if records.state_of(watch["thread"]) == "parked" else ", woken"))
            for number in sorted(by_number) for watch in _in_order_of_arrival(by_number[number])]


def _wait_queues(program: kernel.Kernel) -> list[tuple[str, ...]]:
    queues = {int(record["waiting_in"]): reason for record in program.records.values()
              if records.state_of(record) == "parked"
              and (reason := records.reason_of(record)) in records.NOUNS}
    purposes = {"read_lock": ", to read", "write_lock": ", to write"}
    return [(program.wait_queue(reason, address),
             program.label(int(record["id"])) + purposes.get(records.reason_of(record), ""))
            for address, reason in queues.items()
            for record in records.chain(records.at(address, "weft::ThreadQueue")["first"],
                                        "in_queue")]


def _policy(program: kernel.Kernel) -> str:
    """Its name, or '' if there is none. The idle thread keeps it."""
    idle = program.records.get(IDLE_ID)
    name = None if idle is None else records.attached(idle, "weft::policies::Turns", "name")
    return "" if name is None else printable(name.string(errors="replace"))


def _standing(record: gdb.Value) -> tuple[str, str]:
    """The rank and priority of a thread in the run queue."""
    priority = records.attached(record, "weft::policies::Job", "priority")
    is_placed, ticket = (records.attached(record, "weft::policies::Place", name)
                         for name in ("is_placed", "ticket"))
    return (f"rank {int(ticket['rank'])}" if is_placed and ticket is not None else "no rank yet",
            f"priority {0 if priority is None else int(priority)}")


def queues(program: kernel.Kernel) -> str:
    """Every list that a thread can be on."""
    sleepers = sorted((due, number) for number, record in program.records.items()
                      if records.state_of(record) == "parked"
                      and (due := records.due(record)))
    policy = _policy(program)
    run_queue = [(thread.label, *(_standing(program.records[thread.id]) if policy else ()))
                 for thread in program.run_queue]
    is_sorted = not any("no rank yet" in row for row in run_queue)
    order = "next first" if is_sorted else "where those with no rank get a place at the next switch"
    sections: dict[str, list[tuple[str, ...]]] = {
        f"run queue, {order}": run_queue,
        "sleepers, earliest first": [(f"in {program.time_left(due[0])}", program.label(number))
                                     for due, number in sleepers],
        "descriptors": _descriptors(program),
        "mutexes and conditions, longest waiter first": _wait_queues(program),
        "zombies": [(thread.label,) for thread in program.threads
                    if records.awaits_join(program.records[thread.id])],
    }
    lines = [f"running: {program.label(int(program.scheduler['current']['id']))}"]
    lines += [f"policy: {policy}"] * bool(policy)
    for title, rows in sections.items():
        lines.append(f"{title}:\n{aligned(rows, indent='  ')}" if rows
                     else f"{title.partition(',')[0]}: none")
    return "\n".join(lines)
