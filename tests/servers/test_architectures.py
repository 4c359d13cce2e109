"""Step 15's four servers behave alike, and its measurement measures them."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from wire import STEPS, descriptors, eventually, get, is_alive, post, processor_seconds_during

NAMES = ["processes", "kernel-threads", "callbacks", "state-threads"]


@pytest.fixture(params=NAMES)
def serve(start, request):
    return lambda *options: start("15_architectures/serve", *options, request.param)


def test_each_client_gets_its_own_replies(serve):
    server = serve("-p", 2)
    clients = [server.connect().send(get(f"/echo?{n}") + post(b"%d" % n * 900)[:-1])
               for n in range(30)]
    for n, client in reversed(list(enumerate(clients))):
        client.send(str(n)[-1].encode() + b"nonsense\r\n")
        assert [client.reply()[::2] for _ in range(3)] == [
            (200, b"%d\n" % n), (200, b"%d" % n * 900), (400, b"Bad Request\n")]
        assert client.rest() == b""


def test_a_client_that_reads_late_holds_up_nobody_and_loses_nothing(serve):
    server = serve()
    late, body = server.connect(), bytes(range(250)) * 200
    whole = late.fill(post(body)) // len(post(body))
    assert server.connect().ask("/echo?next") == b"next\n"
    assert all(late.reply().body == body for _ in range(whole))


def test_silent_and_dripping_clients_are_dropped(serve):
    server = serve("-k", 150)
    silent, dripping = server.connect(), server.connect().send(b"GET /")
    with pytest.raises(ConnectionError):
        eventually(lambda: not dripping.send(b"a"))
    assert silent.rest() == b""


@pytest.mark.parametrize("name", NAMES)
def test_running_out_of_descriptors_does_not_spin(start, name):
    server = start("15_architectures/serve", name)
    first = server.connect()
    first.ask("/")
    acceptor, = server.workers(1)
    limits = resource.prlimit(acceptor, resource.RLIMIT_NOFILE, (3, descriptors(acceptor) + 50))
    # A blocking accept may have taken its descriptor already, so the first might get in.
    clients = [server.connect().send(get("/")) for _ in range(2)]
    assert processor_seconds_during(0.3, acceptor) < 0.1 and clients[1].is_silent(0.01)
    resource.prlimit(acceptor, resource.RLIMIT_NOFILE, (min(limits[0], 50), 50))
    assert clients[1].reply().status == 200


def test_no_process_is_left_behind(serve):
    server = serve("-p", 2)
    client = server.connect()
    worker = client.worker()
    assert server.stop() == 0
    eventually(lambda: not is_alive(worker))


def test_the_measurement_rewrites_its_part_of_a_lesson(tmp_path):
    lesson = tmp_path / "README.md"
    lesson.write_text("Before\n### The figures\n\nstale\n### How they were taken\nAfter\n")
    subprocess.run(
        [sys.executable, "-B", "-m", "measure", STEPS / "15_architectures/serve", lesson,
         "--seconds", "0.1", "--connections", "50"], check=True,
        cwd=Path(os.environ["WEFT_SOURCE_DIR"], "steps/15_architectures"),
        preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]))
    text = lesson.read_text()
    assert text.startswith("Before\n") and text.endswith("taken\nAfter\n") and "stale" not in text
    rows = [line.replace(",", "").split(" | ") for line in text.splitlines() if "% |" in line]
    assert [row[1] for row in rows] == NAMES * 2
    assert all(0 < int(row[2]) <= 1_000_000 / 200 for row in rows[4:])  # 200 µs each, on one core
    assert float(rows[0][4]) > float(rows[2][4]) > 0  # Fifty processes take more memory than one.
    assert all(name in (tmp_path / "architectures.svg").read_text() for name in NAMES)
