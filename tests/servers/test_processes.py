"""The step 14 server's pool, watchdog, shutdown and command line."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time

import pytest
from wire import (PATIENCE, STEPS, descriptors, eventually, frozen, get, is_alive,
                  processor_seconds_during)


def limit_descriptors(pid, count):
    hard = resource.prlimit(pid, resource.RLIMIT_NOFILE)[1]
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (count, hard))


def test_clients_past_the_most_threads_wait_their_turn(httpd):
    server = httpd("-t", "0:3")
    clients = [server.connect().send(get("/")) for _ in range(4)]
    assert [client.reply().status for client in clients[:3]] == [200] * 3
    assert clients[3].is_silent(0.2)
    clients[0].close()
    assert clients[3].reply().status == 200


def test_the_pool_shrinks_to_its_least_and_reuses_those(httpd, tmp_path):
    trace = tmp_path / "trace"
    server = httpd("-t", "2:10", env={**os.environ, "WEFT_TRACE": str(trace)})
    for _ in range(2):
        clients = [server.connect() for _ in range(5)]
        worker, = {client.worker() for client in clients}
        held = descriptors(worker)
        for client in clients:
            client.close()
        eventually(lambda: descriptors(worker) == held - 5)
    assert server.stop() == 0
    events = subprocess.check_output(
        [sys.executable, "-m", "weft", "dump", trace, "--format", "jsonl"], text=True)
    created = [event["name"] for event in map(json.loads, events.splitlines())
               if event["kind"] == "create"]
    assert created.count("http") == 5 + 3


def test_running_out_of_descriptors_neither_spins_nor_loses_a_client(httpd):
    server = httpd()
    first = server.connect()
    worker = first.worker()
    limit_descriptors(worker, descriptors(worker) + 2)
    clients = [server.connect().send(get(f"/echo?{n}")) for n in range(10)]
    eventually(lambda: "Too many open files" in server.errors.read_text())
    assert processor_seconds_during(0.4, worker) < 0.1
    assert first.ask("/echo?still") == b"still\n"
    for n, client in enumerate(clients):
        assert client.reply().body == b"%d\n" % n
        client.close()
    assert server.errors.read_text().count("cannot accept") == 1


def test_workers_that_die_together_are_all_replaced(httpd, tmp_path):
    server = httpd("-p", 3, "-l", tmp_path,
                   preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    old = server.workers(3)
    with frozen(server.pid):
        for worker in old:
            os.kill(worker, signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, old)))
        waiting = server.connect()
    assert waiting.worker() in set(server.workers(3)) - set(old)
    assert (tmp_path / "error.log").read_text().count("was killed by signal 9") == 3


def test_a_worker_that_dies_at_once_is_restarted_ever_more_slowly(httpd):
    server = httpd()
    worker = server.connect().worker()
    limit_descriptors(server.pid, 3)  # The next workers inherit this, and cannot start.
    began = time.monotonic()
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: "in 800 ms" in server.errors.read_text())
    assert time.monotonic() - began >= 0.1 + 0.2 + 0.4
    delays = re.findall(r"restarting in (\d+) ms", server.errors.read_text())
    assert [delay for delay in delays if delay != "0"][:4] == ["100", "200", "400", "800"]
    limit_descriptors(server.pid, 100)
    assert server.connect().worker() != worker


@pytest.mark.parametrize("stop", [lambda pid: os.kill(pid, signal.SIGTERM),
                                  lambda pid: os.killpg(pid, signal.SIGINT)])
def test_shutdown_finishes_what_has_begun_and_closes_the_rest(httpd, stop):
    server = httpd("-g", 60_000)
    idle, busy = server.connect(), server.connect()
    worker = idle.worker()
    busy.send(get("/") + get("/echo?last")[:-2]).reply()
    stop(server.pid)
    assert idle.rest() == b""
    eventually(server.refuses_connections)
    reply = busy.send(b"\r\n").reply()
    assert (reply.body, reply.headers["Connection"], busy.rest()) == (b"last\n", "close", b"")
    busy.close()
    assert server.wait() == 0 and not is_alive(worker)


def test_a_client_cannot_hold_up_shutdown(httpd):
    server = httpd("-g", 100, "-r", 60_000)
    stubborn = server.connect()
    stubborn.send(get("/") + b"GET /").reply()
    assert server.stop() == 0


def test_a_stuck_worker_is_killed_at_shutdown(httpd):
    server = httpd("-g", 1)
    worker = server.connect().worker()
    os.kill(worker, signal.SIGSTOP)
    assert server.stop() == 1 and not is_alive(worker)
    assert f"worker {worker} was killed by signal 9" in server.errors.read_text()


def test_workers_do_not_outlive_the_watchdog(httpd):
    server = httpd("-p", 2)
    workers = server.workers(2)
    server.process.kill()
    server.wait()
    eventually(lambda: not any(map(is_alive, workers)))


def test_mistakes_on_the_command_line_are_named(httpd, tmp_path):
    taken = httpd().port
    for command, message in [
            ("14_servers/httpd -b 0 -p 0", '"0" is not a number from 1 to 1024'),
            ("14_servers/httpd -b 0 -t 8", '"8" is not MIN:MAX'),
            ("14_servers/httpd -b 0 -t 8:4", '"4" is not a number from 8'),
            ("14_servers/httpd -b 0 -r 5s", '"5s" is not a number'),
            ("14_servers/httpd -b 70000", '"70000" is not a number from 0 to 65535'),
            ("14_servers/httpd -b localhost:0", '"localhost" is not an IP address'),
            (f"14_servers/httpd -b {taken}", f"127.0.0.1:{taken}: Address already in use"),
            ("14_servers/httpd -b 0 -l no/such", '"no/such/access.log": No such file'),
            ("14_servers/httpd -b 0 extra", '"extra" is not an option'),
            ("14_servers/httpd -z", "usage: httpd"),
            ("14_servers/proxy -b 0", "name one server"),
            ("14_servers/lookup weft.test", "name a DNS server with -s"),
            ("15_architectures/serve fibers", '"fibers" is not an architecture')]:
        program, *arguments = command.split()
        done = subprocess.run([STEPS / program, *arguments], capture_output=True, text=True,
                              cwd=tmp_path, timeout=PATIENCE)
        assert (done.returncode, done.stdout) == (1, "") and message in done.stderr, command
