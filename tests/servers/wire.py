"""Clients, and ways to look at a server from outside. Everything is on loopback."""

import contextlib
import fcntl
import os
import signal
import socket
import struct
import termios
import time
from collections import namedtuple
from pathlib import Path

STEPS = Path(os.environ["WEFT_BUILD_DIR"]) / "steps"
PATIENCE = 20  # Seconds. Only a failing test waits this long.

Reply = namedtuple("Reply", "status headers body")


def eventually(condition):
    """Waits until `condition()` gives something true, and returns that."""
    end = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.01)
    return result


def get(target, *headers, method="GET"):
    lines = [f"{method} {target} HTTP/1.1", "Host: test", *headers, "", ""]
    return "\r\n".join(lines).encode("latin-1")


def post(body):
    return get("/echo", f"Content-Length: {len(body)}", method="POST") + body


class Peer:
    """One end of a TCP connection."""

    def __init__(self, connection):
        self.socket = connection
        self.socket.settimeout(PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.unread = b""

    @classmethod
    def connect(cls, port):
        connection = socket.socket()
        peer = cls(connection)
        connection.connect(("127.0.0.1", port))
        return peer

    def send(self, data):
        self.socket.sendall(data)
        return self

    def receive(self):
        data = self.socket.recv(1 << 16)
        if not data:
            raise ConnectionAbortedError(f"closed after {self.unread[:200]!r}")
        self.unread += data

    def take(self, size):
        while len(self.unread) < size:
            self.receive()
        taken, self.unread = self.unread[:size], self.unread[size:]
        return taken

    def reply(self, has_body=True):
        while b"\r\n\r\n" not in self.unread:
            self.receive()
        first, *lines = self.take(self.unread.index(b"\r\n\r\n") + 4).decode().split("\r\n")[:-2]
        assert first.startswith("HTTP/1.1 "), first
        headers = dict(line.split(": ", 1) for line in lines)
        size = int(headers["Content-Length"]) if has_body else 0
        return Reply(int(first.split()[1]), headers, self.take(size))

    def ask(self, target):
        reply = self.send(get(target)).reply()
        assert reply.status == 200
        return reply.body

    def worker(self):
        return int(self.ask("/who").split()[0])

    def rest(self):
        """Everything up to an orderly close. A reset raises."""
        pieces = [self.unread, *iter(lambda: self.socket.recv(1 << 16), b"")]
        self.unread = b""
        return b"".join(pieces)

    def backlog(self):
        """How many of the bytes sent the other end has not taken."""
        return struct.unpack("i", fcntl.ioctl(self.socket, termios.TIOCOUTQ, bytes(4)))[0]

    def is_silent(self, seconds):
        self.socket.settimeout(seconds)
        try:
            self.socket.recv(1, socket.MSG_PEEK)
        except TimeoutError:
            return True
        finally:
            self.socket.settimeout(PATIENCE)
        return False

    def fill(self, data):
        """Sends `data` again and again until the other end stops taking it; returns how much."""
        sent = 0
        self.socket.settimeout(0.2)
        try:
            while sent < 1 << 28:
                sent += self.socket.send(data[sent % len(data):])
        except TimeoutError:
            return sent
        finally:
            self.socket.settimeout(PATIENCE)
        raise AssertionError("it takes input without limit")

    def close(self):
        self.socket.close()

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    __del__ = close


def stat(pid):
    """The fields of /proc/PID/stat from the state on; none if there is no such process."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def is_alive(pid):
    return stat(pid)[:1] not in ([], ["Z"])


def children(parent):
    pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return [pid for pid in pids if stat(pid)[1:2] == [str(parent)] and is_alive(pid)]


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def processor_seconds_during(seconds, pid):
    def used():
        return sum(map(int, stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")
    before = used()
    time.sleep(seconds)
    return used() - before


@contextlib.contextmanager
def frozen(pid):
    """Whatever is sent to the process meanwhile, it finds all at once."""
    os.kill(pid, signal.SIGSTOP)
    eventually(lambda: stat(pid)[0] == "T")
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)
