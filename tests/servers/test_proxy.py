"""The step 14 proxy, between a client and a server that the test plays."""

import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor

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
