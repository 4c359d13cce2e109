"""What the step 14 server says to one client."""

import http.client
import random
import re
import socket
import time

import pytest
from wire import descriptors, eventually, frozen, get, post

CHUNKED = get("/echo", "Transfer-Encoding: chunked", method="POST")


def test_a_stock_client_keeps_its_connection(httpd):
    client = http.client.HTTPConnection("127.0.0.1", httpd().port)
    ports = set()
    for method, target, body, status, expected in [
            ("GET", "/", None, 200, b"Hello from Weft\n"),
            ("HEAD", "/", None, 200, b""),
            ("GET", "/echo?<b>", None, 200, b"<b>\n"),
            ("GET", "http://test/echo?absolute", None, 200, b"absolute\n"),
            ("POST", "/echo", b"\0\xff", 200, b"\0\xff"),
            ("POST", "/echo", iter([b"in ", b"chunks"]), 200, b"in chunks"),
            ("GET", "/../etc/passwd", None, 404, b"Not Found\n"),
            ("DELETE", "/", None, 501, b"Not Implemented\n")]:
        client.request(method, target, body)
        reply = client.getresponse()
        assert (reply.status, reply.read()) == (status, expected)
        assert reply.getheader("Content-Type") == "text/plain"
        ports.add(client.sock.getsockname())
    assert len(ports) == 1


@pytest.mark.parametrize("seed", range(3))
def test_pipelined_requests_are_answered_in_order_however_they_are_cut(httpd, seed):
    rng = random.Random(seed)
    bodies = [rng.choice([b"", get("/hidden"), rng.randbytes(3000)]) for _ in range(20)]
    stream = b"".join(post(body) + get(f"/echo?{n}") for n, body in enumerate(bodies))
    client = httpd().connect()
    while stream:
        size = rng.choice([1, 2, 7, 60, 5000])
        client.send(stream[:size])
        stream = stream[size:]
        time.sleep(0.001)
    client.socket.shutdown(socket.SHUT_WR)
    for n, body in enumerate(bodies):
        assert (client.reply().body, client.reply().body) == (body, b"%d\n" % n)
    assert client.rest() == b""


@pytest.mark.parametrize("request_bytes", [
    b"GET / HTTP/1.0\r\n\r\n", get("/", "Connection: close"),
    get("/", "Connection: upgrade", "Upgrade: websocket")])
def test_nothing_is_answered_after_a_last_request(httpd, request_bytes):
    client = httpd().connect().send(request_bytes + get("/"))
    reply = client.reply()
    assert (reply.status, reply.headers["Connection"], client.rest()) == (200, "close", b"")


def test_bad_requests_are_refused_and_end_the_connection(httpd):
    server = httpd()
    for request, status in [
            (b"\x16\x03\x01\x02\x00", 400),
            (get("/a\0b"), 400),
            (get("/", "No colon here"), 400),
            (get("/", "Content-Length: -1"), 400),
            (get("/", "Content-Length: 1", "Content-Length: 2"), 400),
            (get("/", "Content-Length: 1", "Transfer-Encoding: chunked"), 400),
            (get("/", "Transfer-Encoding: gzip"), 400),
            (CHUNKED + b"xyz\r\n", 400),
            (b"GET / HTTP/2.0\r\n\r\n", 505),
            (get("/" + "a" * 9000), 431),
            (get("/", *["A: b"] * 2000), 431),
            (b"\r\n" * 5000, 431),
            (get("/echo", "Content-Length: 1000000000", method="POST"), 413),
            (post(b"a" * 300_000), 413),
            (CHUNKED + b"1\r\na\r\n" * 20_000, 413)]:
        client = server.connect().send(get("/") + request + get("/"))
        assert (client.reply().status, client.reply().status) == (200, status), request[:80]
        assert client.rest() == b""


def test_the_size_limits_are_exact_and_count_each_request_alone(httpd):
    server = httpd()
    head = 8192 - len(get("/echo?"))
    body = 65536 - (len(post(bytes(10_000))) - 10_000)
    for make, size, refusal in [(lambda n: get("/echo?" + "a" * n), head, 431),
                                (lambda n: post(bytes(n)), body, 413)]:
        client = server.connect()
        statuses = [client.send(make(n)).reply().status for n in (size, size, size + 1)]
        assert statuses == [200, 200, refusal]


@pytest.mark.parametrize("opening", [b"GET / HTTP/1.1\r\nSlow: ", post(bytes(9000))[:-9000]])
def test_a_client_that_drips_is_cut_off_while_others_are_served(httpd, opening):
    server = httpd("-r", 700)
    slow = server.connect().send(opening)
    assert server.connect().ask("/echo?quick") == b"quick\n"
    eventually(lambda: not slow.send(b"a").is_silent(0.02))
    assert (slow.reply().status, slow.rest()) == (408, b"")


def test_silent_and_idle_clients_are_dropped_without_a_reply(httpd):
    assert httpd("-r", 100).connect().rest() == b""
    idle = httpd("-k", 100).connect()
    idle.ask("/")
    assert idle.rest() == b""


def test_a_client_that_never_reads_is_dropped(httpd):
    server = httpd("-r", 500)
    deaf = server.connect()
    worker = deaf.worker()
    held = descriptors(worker)
    try:
        deaf.fill(post(bytes(60_000)))
    except ConnectionError:
        pass  # Dropped already.
    eventually(lambda: descriptors(worker) == held - 1)


def test_a_client_that_never_makes_its_thread_wait_cannot_starve_another(httpd, tmp_path):
    server = httpd("-l", tmp_path)
    greedy, modest = server.connect(), server.connect()
    worker = greedy.worker()
    modest.ask("/")
    with frozen(worker):
        greedy.send(get("/greedy") * 8000)  # Tens of milliseconds of work.
        modest.send(get("/modest"))
    assert {greedy.reply().status for _ in range(8000)} == {modest.reply().status} == {404}
    assert server.stop() == 0
    served = re.findall("greedy|modest", (tmp_path / "access.log").read_text())
    assert served.index("modest") < 4000


def test_a_client_cannot_forge_a_line_or_a_field_of_the_log(httpd, tmp_path):
    server = httpd("-l", tmp_path / "new logs")
    targets = ['/"200"\\', "/%0d%0aforged", "/a\x1b[2J", "/a\nforged", "/\xff\x9b", "/a\tb"]
    for target in targets:
        server.connect().send(get(target)).reply()
    assert server.stop() == 0
    lines = (tmp_path / "new logs/access.log").read_bytes().decode("ascii").splitlines()
    assert len(lines) == len(targets)
    for line in lines:
        assert re.fullmatch(r'\S+Z \d+ 127\.0\.0\.1:\d+ (GET|-) "[ !#-~]*" \d{3}', line)
    assert r'GET "/\x22200\x22\x5c" 404' in lines[0]


def test_a_full_disk_is_reported_once_and_stops_nothing(httpd, tmp_path):
    (tmp_path / "access.log").symlink_to("/dev/full")
    client = httpd("-l", tmp_path).connect()
    for _ in range(3):
        client.ask("/")
    assert (tmp_path / "error.log").read_text().count("cannot write to access.log") == 1
