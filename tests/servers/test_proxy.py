"""The step 14 proxy, between a client and a server that the test plays."""

import random
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from wire import PATIENCE, Peer, descriptors, eventually


@pytest.fixture
def tunnel(start):
    """tunnel(OPTION...) gives a proxy, and the client's and the server's ends of a connection."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)

        def open_tunnel(*options):
            proxy = start("14_servers/proxy", "-g", 100, *options, listener.getsockname()[1])
            client = proxy.connect()
            server = Peer(listener.accept()[0])
            assert client.send(b"?") and server.take(1) == b"?"
            return proxy, client, server

        yield open_tunnel


def test_both_directions_carry_megabytes_at_once(tunnel):
    _, client, server = tunnel()
    up, down = (random.Random(seed).randbytes(8 << 20) for seed in (1, 2))
    with ThreadPoolExecutor(4) as pool:
        for peer, data in [(client, up), (server, down)]:
            pool.submit(lambda p, d: p.send(d).socket.shutdown(socket.SHUT_WR), peer, data)
        assert list(pool.map(Peer.rest, [server, client])) == [up, down]


@pytest.mark.parametrize("first", [0, 1])
def test_a_half_closed_connection_still_carries_the_answer(tunnel, first):
    proxy, *ends = tunnel()
    held = descriptors(proxy.pid)
    asker, answerer = ends[first], ends[1 - first]
    asker.send(b"question").socket.shutdown(socket.SHUT_WR)
    assert answerer.rest() == b"question"
    answerer.send(b"answer").close()
    assert asker.rest() == b"answer"
    eventually(lambda: descriptors(proxy.pid) == held - 2)


@pytest.mark.parametrize("first", [0, 1])
def test_a_reset_is_not_passed_on_as_a_proper_end(tunnel, first):
    _, *ends = tunnel()
    ends[first].send(b"half of it").reset()
    with pytest.raises(ConnectionResetError):
        ends[1 - first].rest()


@pytest.mark.parametrize("first", [0, 1])
def test_a_reply_before_the_end_of_an_upload_arrives(tunnel, first):
    proxy, *ends = tunnel()
    uploader, refuser = ends[first], ends[1 - first]
    reply = b"too large " * 4000
    uploader.fill(bytes(1 << 16))
    proxy.process.send_signal(signal.SIGSTOP)  # so that it finds the reply and the reset together
    eventually(lambda: "T (stopped)" in Path(f"/proc/{proxy.pid}/status").read_text())
    refuser.send(reply)
    eventually(lambda: refuser.backlog() == 0)
    refuser.close()
    proxy.process.send_signal(signal.SIGCONT)
    assert uploader.take(len(reply)) == reply
    with pytest.raises(ConnectionResetError):
        uploader.rest()


def test_what_came_before_a_reset_reaches_a_reader_that_is_late(tunnel):
    _, client, server = tunnel()
    server.send(bytes(1 << 20))
    eventually(lambda: server.backlog() == 0)
    server.reset()
    time.sleep(0.1)
    assert client.take(1 << 20)


def test_a_reader_too_slow_to_wake_the_writer_is_not_silent(tunnel):
    _, client, server = tunnel("-k", 1000)
    sent = server.fill(bytes(1 << 16))
    server.close()
    for _ in range(60):
        time.sleep(0.05)
        sent -= len(client.socket.recv(16 << 10))
    assert len(client.rest()) == sent


def test_a_slow_reader_slows_the_writer_and_not_the_other_direction(tunnel):
    _, client, server = tunnel()
    sent = server.fill(bytes(1 << 16))
    assert client.send(b"still") and server.take(5) == b"still"
    server.close()
    assert len(client.rest()) == sent


def test_only_silence_in_both_directions_ends_a_connection(tunnel):
    _, client, server = tunnel("-k", 1000)
    for _ in range(25):
        time.sleep(0.05)
        assert server.send(b".") and client.take(1) == b"."
    with pytest.raises(ConnectionResetError):
        client.rest()


def test_shutdown_lets_a_connection_finish(tunnel):
    proxy, client, server = tunnel("-g", 60_000)
    proxy.process.terminate()
    eventually(proxy.refuses_connections)
    server.send(b"all of it").close()
    assert client.rest() == b"all of it"


def test_shutdown_resets_a_connection_that_does_not(tunnel):
    proxy, client, _ = tunnel()
    assert proxy.stop() == 0
    with pytest.raises(ConnectionResetError):
        client.rest()


def test_a_server_that_refuses_is_logged(start):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        proxy = start("14_servers/proxy", unused.getsockname()[1])
        with pytest.raises(ConnectionResetError):
            proxy.connect().rest()
    assert "Connection refused" in proxy.errors.read_text()
