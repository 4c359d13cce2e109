"""The step 14 server holds many connections through churn, bad clients and a killed worker.

Every request is different and every reply is checked. The size comes from the environment.
"""

import itertools
import os
import random
import re
import resource
import signal
from pathlib import Path

import pytest
from wire import descriptors, eventually, get, post

CONNECTIONS = int(os.environ.get("WEFT_SOAK_CONNECTIONS", 500))
STAGES = int(os.environ.get("WEFT_SOAK_STAGES", 2))
ROUNDS = 8  # In each stage. Memory is measured between stages.
MALFORMED = [(b"\0\1\2", 400), (get("/", "Content-Length: x"), 400), (get("/" + "a" * 9000), 431),
             (get("/", "Content-Length: 99999999"), 413)]
# Connections drift between the workers, and each keeps up to 512 used stacks for new threads.
WARM_STACKS_KIB = 2 * 512 * max(8, resource.getpagesize() // 1024)


def resident_kib(pids, mapping=""):
    """The private memory of some processes, or of one kind of mapping in them."""
    text = "".join(Path(f"/proc/{pid}/smaps").read_text() for pid in pids)
    return sum(map(int, re.findall(rf"(?s){re.escape(mapping)}\nSize.*?Anonymous: +(\d+)", text)))


class Crowd:
    def __init__(self, server):
        self.server = server
        self.random = random.Random(14)
        self.serial = itertools.count()
        self.worker_of = {}
        self.replies = self.connections = 0

    def join(self, count):
        for start in range(0, count, 100):  # No more at once than any backlog holds.
            batch = [self.connect().send(get("/who")) for _ in range(min(100, count - start))]
            self.worker_of.update({peer: int(peer.reply().body.split()[0]) for peer in batch})

    def connect(self):
        self.connections += 1
        return self.server.connect()

    def send_requests(self):
        """One or two on every connection, before any reply is read."""
        expected = {}
        for peer in self.worker_of:
            text = b"%d" % next(self.serial)
            bodies = [text * 20] if self.random.random() < 0.2 else []
            peer.send(b"".join(map(post, bodies)) + get(f"/echo?{text.decode()}"))
            expected[peer] = [*bodies, text + b"\n"]
        return expected

    def check_replies(self, expected, victim=None):
        for peer, bodies in expected.items():
            try:
                for body in bodies:
                    assert peer.reply()[::2] == (200, body)
                    self.replies += 1
            except ConnectionError:
                assert self.worker_of[peer] == victim, "a healthy worker dropped a connection"
            assert peer.unread == b""

    def churn(self):
        """A fifth leave, in each way that there is, and as many come."""
        leavers = self.random.sample(list(self.worker_of), CONNECTIONS // 5)
        for peer, way in zip(leavers, itertools.cycle(range(4 + len(MALFORMED)))):
            del self.worker_of[peer]
            if way >= 4:
                request, status = MALFORMED[way - 4]
                assert (peer.send(request).reply().status, peer.rest()) == (status, b"")
                self.replies += 1
            elif way >= 2:
                peer.send(post(bytes(1000))[:500] if way == 2 else get("/") * 3)
            peer.reset() if way % 2 else peer.close()
        self.join(len(leavers))

    def play_round(self):
        slow = [self.connect().send(b"GET / HTTP/1.1\r\nSlow: ") for _ in range(CONNECTIONS // 100)]
        for peer in slow:
            peer.send(b"still here")
        self.check_replies(self.send_requests())
        self.churn()
        return slow

    def see_off(self, slow):
        for peer in slow:
            assert (peer.reply().status, peer.rest()) == (408, b"")
            self.replies += 1
            peer.close()

    def play(self, rounds):
        self.see_off([peer for _ in range(rounds) for peer in self.play_round()])

    def kill_a_worker(self):
        victim = next(iter(self.worker_of.values()))
        expected = self.send_requests()
        os.kill(victim, signal.SIGKILL)
        self.check_replies(expected, victim)
        eventually(lambda: victim not in self.server.workers(2))
        self.worker_of = {peer: pid for peer, pid in self.worker_of.items() if pid != victim}
        self.join(CONNECTIONS - len(self.worker_of))


@pytest.fixture
def many_descriptors():
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    assert hard >= CONNECTIONS * 1.2, "raise the hard limit on descriptors (ulimit -Hn)"
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def test_soak(httpd, tmp_path, many_descriptors):
    server = httpd("-p", 2, "-t", "4:20000", "-r", 1000 + CONNECTIONS // 5, "-k", 600_000,
                   "-l", tmp_path)
    crowd = Crowd(server)
    crowd.join(1)
    at_rest = descriptors(*crowd.worker_of.values()) - 1

    def settled_memory():
        """Once there is exactly one descriptor for each connection."""
        workers = server.workers(2)
        eventually(lambda: sum(map(descriptors, workers)) == 2 * at_rest + len(crowd.worker_of))
        return resident_kib(workers), resident_kib(workers, "[heap]")

    crowd.join(CONNECTIONS - 1)
    crowd.play_round()
    crowd.kill_a_worker()
    samples = []
    for _ in range(STAGES):
        crowd.play(ROUNDS)
        samples.append(settled_memory())
    memory, heap = zip(*samples)
    crowd.worker_of.clear()
    # Spare stacks go back to the system once they have lain unused for a while.
    eventually(lambda: settled_memory()[0] <= memory[0] / 4 + 2 * WARM_STACKS_KIB)
    emptied, _ = settled_memory()
    print(f"{CONNECTIONS} held, {crowd.connections} made, {crowd.replies} replies checked. KiB at "
          f"each stage: {memory}, of which heap {heap}; {emptied} with no clients")
    assert 0 < max(heap) <= heap[0] * 1.25 + 256
    assert max(memory) <= memory[0] + WARM_STACKS_KIB
    assert server.stop() == 0
    errors = (tmp_path / "error.log").read_text().splitlines()
    assert [line.split()[-1] for line in errors] == ["started"] * 2 + ["ms", "started", "stopped"]
