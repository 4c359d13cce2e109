"""Numbers and the user's text, as people read them."""

import select
import signal
import unicodedata
from decimal import Decimal

UNITS = {"s": 10**9, "ms": 10**6, "µs": 10**3, "us": 10**3, "ns": 1}
_POLL_WORDS = {select.POLLIN: "read", select.POLLOUT: "write", select.POLLPRI: "urgent"}


def printable(text: str) -> str:
    """`text` with its control characters spelled out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs"
                   else c.encode("unicode_escape").decode() for c in text)


def columns(text: str) -> int:
    """How many terminal cells `text` fills: a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def place(site: str, function: str) -> str:
    """'server.cpp:12', or 'server.cpp:12 in Server::flusher'."""
    return printable(site + f" in {function}" * bool(function))


def placed(what: str, site: str, function: str = "") -> str:
    """'sleep at server.cpp:12'. What is named after that very line does not give it twice."""
    if not site:
        return what
    what = what.removesuffix(f" at {printable(site)}")
    return f"{what}{', waiting' * (' at ' in what)} at {place(site, function)}"


def shorten(text: str, width: int) -> str:
    """`text`, cut to `width` cells."""
    if columns(text) <= width:
        return text
    text = text[:width]
    while text and columns(text) >= width:
        text = text[:-1]
    return text + "…"


def duration(nanoseconds: float, digits: int = 3) -> str:
    """1234567 as '1.23 ms'."""
    rounded = Decimal(f"{nanoseconds:.{digits}g}")
    for unit, size in UNITS.items():
        if abs(rounded) >= size:
            return f"{(rounded / size).normalize():f} {unit}"
    return "0 s"


def interest(poll_events: int) -> str:
    """poll(2)'s event bits in words: 'read', 'read/write'. With none, only an error is reported."""
    return "/".join(word for bit, word in _POLL_WORDS.items() if poll_events & bit) or "error"


def fatal_deed(number: int) -> str:
    """What a thread does that dies of this signal."""
    deeds: dict[int, str] = {signal.SIGABRT: "aborts the program", signal.SIGSEGV: "segfaults",
                             signal.SIGFPE: "divides by zero"}
    return deeds.get(number, f"dies of signal {number}")


def count(number: int, noun: str) -> str:
    """'1 thread', '2,000 threads', '3 switches'."""
    ending = "" if number == 1 else "es" if noun.endswith(("ch", "s")) else "s"
    return f"{number:,} {noun}{ending}"
