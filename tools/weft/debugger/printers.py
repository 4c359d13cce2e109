"""Pretty-printers for the kernel's types. `print/r` shows the members instead."""

import errno
import ipaddress
import os
import socket
from collections.abc import Callable
from itertools import islice

import gdb
import gdb.printing

from weft.debugger import machine, records
from weft.errors import WeftError
from weft.text import count, duration

_MOST_ITEMS = 20


def _thread(record: gdb.Value) -> str:
    state = records.state_of(record)
    if not state.isalpha() or not record["stack"]:
        raise WeftError("not a thread")
    if state == "idle":
        return records.label_of(record)
    reason = f": {records.reason_of(record)}" if state == "parked" else ""
    return f"{records.label_of(record)}, {state}{reason}"


def _threads(queue: gdb.Value, link: str = "in_queue") -> str:
    labels = [records.label_of(each)
              for each in islice(records.chain(queue["first"], link), _MOST_ITEMS + 1)]
    return "[" + ", ".join(labels[:_MOST_ITEMS] + ["..."] * (len(labels) > _MOST_ITEMS)) + "]"


def _list(value: gdb.Value) -> str:
    kind = value.type.strip_typedefs()
    if str(kind.template_argument(0)) != "weft::Thread":
        raise WeftError("not a list of threads")
    return _threads(value, "in_all" if "in_all" in str(kind) else "in_queue")


def _mutex(value: gdb.Value) -> str:
    queue = value["waiters_"]
    if not queue["owner"]:
        return "unlocked"
    return f"held by thread {int(queue['owner'])}, waiters {_threads(queue)}"


def _shared_mutex(value: gdb.Value) -> str:
    if not value["readers_"]:
        return _mutex(value)
    readers = count(int(value["readers_"]), "reader")
    return f"held by {readers}, waiters {_threads(value['waiters_'])}"


def _semaphore(value: gdb.Value) -> str:
    return f"{count(int(value['units_']), 'unit')}, waiters {_threads(value['waiters_'])}"


def _error(code: gdb.Value) -> str:
    return f"{errno.errorcode.get(int(code), int(code))} ({os.strerror(int(code))})"


def _status(value: gdb.Value) -> str:
    return _error(value["code_"]) if value["code_"] else "ok"


def _result(value: gdb.Value) -> str:
    return _status(value) if value["code_"] else f"ok: {value['value_']}"


def _handle(value: gdb.Value) -> str:
    # A Task holds a plain pointer, and a Coroutine a unique_ptr, which ends with one.
    holder = value["thread_"]
    address = machine.read_word(int(holder.address) + holder.type.sizeof - 8, 8)
    return _thread(records.at(address, "weft::Thread")) if address else "empty"


def _timeout(value: gdb.Value) -> str:
    length = int(value["length_"])
    return "forever" if length == records.constant("never") else duration(length, 9)


def _due(value: gdb.Value) -> str:
    if value["deadline"] == records.constant("never"):
        return "never"
    return f"at {duration(int(value['deadline']), 19)}, order {int(value['order'])}"


def _stack(value: gdb.Value) -> str:
    low, high = int(value["low"]), int(value["high"])
    if not high:
        return "the OS thread's own stack"
    return f"{low:#x}..{high:#x}, {(high - low) // 1024:,} KiB"


def _address(value: gdb.Value) -> str:
    data = machine.read(int(value.address), 24)
    family, port = int.from_bytes(data[:2], "little"), int.from_bytes(data[2:4], "big")
    if family == socket.AF_INET:
        return f"{ipaddress.IPv4Address(data[4:8])}:{port}"
    if family == socket.AF_INET6:
        return f"[{ipaddress.IPv6Address(data[8:24])}]:{port}"
    raise WeftError("not an internet address")


def _file(value: gdb.Value) -> str:
    return "closed" if value["fd_"] < 0 else f"fd {int(value['fd_'])}"


_DESCRIBE: dict[str, Callable[[gdb.Value], str]] = {
    "Thread": _thread, "List": _list, "WaitQueue": _threads, "ThreadQueue": _threads,
    "Mutex": _mutex, "Condition": lambda value: f"waiters {_threads(value['waiters_'])}",
    "Semaphore": _semaphore, "SharedMutex": _shared_mutex,
    "Error": lambda value: _error(value["code"]), "Status": _status, "Result": _result,
    "Task": _handle, "Coroutine": _handle, "Timeout": _timeout, "Due": _due, "Stack": _stack,
    "Address": _address, "File": _file, "Socket": _file,
}


class _Text:
    def __init__(self, text: str) -> None:
        self._text = text

    def to_string(self) -> str:
        """What gdb prints."""
        return self._text


class Printers(gdb.printing.PrettyPrinter):  # type: ignore[misc]
    """A value that makes no sense, such as one not yet initialised, is left to gdb."""

    def __init__(self) -> None:
        super().__init__("weft")

    def __call__(self, value: gdb.Value) -> _Text | None:
        kind = value.type.strip_typedefs()
        try:
            if kind.code == gdb.TYPE_CODE_PTR and kind.target().tag == "weft::Thread" and value:
                return _Text(f"{int(value):#x} <{_thread(value.dereference())}>")
            namespace, _, name = (kind.tag or "").partition("::")
            template = name.partition("<")[0] if name.endswith(">") else name
            if namespace == "weft" and template in _DESCRIBE:
                return _Text(_DESCRIBE[template](value))
        except (gdb.error, WeftError, TypeError, ValueError, OverflowError):
            pass
        return None
