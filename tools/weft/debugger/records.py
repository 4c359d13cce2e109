"""Reads single records of the kernel: lists, attachments, and what they say of one thread.
Layers that a program does not link are never asked for."""

import struct
from collections.abc import Callable, Iterator
from functools import cache

import gdb

from weft.debugger import machine, names
from weft.debugger.threads import label
from weft.errors import WeftError
from weft.trace.declared import IDLE_ID, PRIMORDIAL_ID

PRIVATE = "weft::(anonymous namespace)::"
# The reasons for a wait in a weft::WaitQueue, and what that then belongs to.
NOUNS = {"mutex": "mutex", "condition": "condition", "semaphore": "semaphore",
         "read_lock": "rwlock", "write_lock": "rwlock", "barrier": "barrier"}


@cache
def _pointer_to(type_name: str) -> gdb.Type:
    with machine.setting("language", "c++"):
        return gdb.lookup_type(type_name).pointer()


@cache
def _member(type_name: str, name: str) -> tuple[int, gdb.Type]:
    field = _pointer_to(type_name).target()[name]
    return field.bitpos // 8, field.type.pointer()


@cache
def constant(name: str) -> int:
    """One of the kernel's constants, such as 'guard_size'."""
    with machine.setting("language", "c++"):
        return int(gdb.parse_and_eval(f"weft::{name}"))


def forget_types(_event: object) -> None:
    """Call when gdb loads another program."""
    for cached in _pointer_to, _member, constant, names.start_name:
        cached.cache_clear()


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
        at(0, PRIVATE + "Name")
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


def _tag_of(text: str) -> int:
    return int.from_bytes(text.encode(), "little")


def attachment(record: gdb.Value, tag: str) -> int | None:
    """The address of a thread's attachment with this tag, if it has one."""
    base, kind = "weft::Attachment", _tag_of(tag)
    return next((each for each in _follow(int(record["attachments"]["first"]),
                                          lambda address: member(address, base, "next"))
                 if member(each, base, "kind") == kind), None)


def attached(record: gdb.Value, type_name: str, name: str) -> gdb.Value | None:
    """A member of one of a thread's attachments, whose tag is its class's name."""
    address = attachment(record, type_name.rpartition("::")[2].lower())
    return None if address is None else member(address, type_name, name)


def string(text: gdb.Value) -> str:
    """A std::string, which starts with a pointer and a length. clang gives it no members."""
    start, length = struct.unpack("<QQ", machine.read(int(text.address), 16))
    return machine.read(start, min(length, 4096)).decode(errors="replace")


def start_of(record: gdb.Value) -> int:
    """The address of the code that a thread runs."""
    body = attachment(record, "body")
    return int(record["entry"] if body is None else member(body, "weft::Start", "code"))


def name_of(record: gdb.Value) -> str:
    """The name of a weft::Thread, or else that of its start function."""
    text = attached(record, PRIVATE + "Name", "text")
    return (text is not None and string(text)
            or {IDLE_ID: "idle", PRIMORDIAL_ID: "main"}.get(int(record["id"]))
            or names.start_name(start_of(record)))


def object_name(queue: gdb.Value) -> str:
    """What a weft::WaitQueue is called: 'table', or 'at main.cpp:12'."""
    first_use = int(queue["first_use"])
    if first_use and machine.read_word(first_use, 8) == _tag_of("given"):
        return string(at(first_use, PRIVATE + "GivenName")["text"])
    return names.variable_for(int(queue.address)) or f"at {names.line_of(first_use)}"


def kind_of(record: gdb.Value) -> str:
    """'thread' or 'coroutine'."""
    return "coroutine" if attachment(record, "coro") else "thread"


def label_of(record: gdb.Value) -> str:
    """What messages call a weft::Thread."""
    return label(int(record["id"]), name_of(record), kind_of(record))


def reason_of(record: gdb.Value) -> str:
    """Why it last parked."""
    return enumerator(record["why"]["reason"])


def state_of(record: gdb.Value) -> str:
    """As traces show it: one that waits for a coroutine is in the run queue, but cannot run yet."""
    state = enumerator(record["state"])
    if state == "parked" and record["id"] == IDLE_ID:
        return "idle"
    return "parked" if state == "runnable" and reason_of(record) == "resume" else state


def awaits_join(record: gdb.Value) -> bool:
    """Whether it is a zombie that somebody has yet to reap."""
    return state_of(record) == "zombie" and bool(record["kept"]) and record["id"] != PRIMORDIAL_ID


def due(record: gdb.Value) -> tuple[int, int] | None:
    """A thread's deadline, and its place among equal ones. The heap's entries may be stale."""
    timer = attached(record, "weft::Timer", "due")
    if timer is None or timer["deadline"] == constant("never"):
        return None
    return int(timer["deadline"]), int(timer["order"])


def watches(record: gdb.Value) -> list[gdb.Value]:
    """A thread's Watch for each open descriptor that it waits for."""
    found = attached(record, "weft::Watches", "list")
    if found is None:
        return []
    first, end = (found["_M_impl"][name] for name in ("_M_start", "_M_finish"))
    return [first[index] for index in range(int(end - first)) if first[index]["fd"] >= 0]
