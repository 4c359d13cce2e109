"""The step 14 DNS client, against a server that the test plays on loopback."""

import contextlib
import ipaddress
import random
import socket
import struct
import subprocess

import pytest
from wire import PATIENCE, STEPS, Peer

A, CNAME, AAAA = 1, 5, 28
TRUNCATED = 0x200
RIGHT, WRONG = "192.0.2.1", "192.0.2.66"


def encode(name):
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0"


def record(name, kind, value):
    data = encode(value) if kind == CNAME else ipaddress.ip_address(value).packed
    return encode(name) + struct.pack("!HHIH", kind, 1, 60, len(data)) + data


def reply(query, *records, flags=0, question=None):
    header = query[:2] + struct.pack("!5H", 0x8180 | flags, 1, len(records), 0, 0)
    return header + (question or query[12:]) + b"".join(records)


def address(query, value=RIGHT, **changes):
    return reply(query, record("weft.test", A, value), **changes)


class NameServer:
    """Listens for UDP and TCP on one port, and runs `lookup` against itself."""

    def __init__(self):
        while True:
            self.tcp = socket.create_server(("127.0.0.1", 0))
            self.udp = socket.socket(type=socket.SOCK_DGRAM)
            with contextlib.suppress(OSError):
                self.udp.bind(self.tcp.getsockname())
                break
        self.tcp.settimeout(PATIENCE)
        self.udp.settimeout(PATIENCE)

    def run(self, *arguments):
        self.process = subprocess.Popen(
            [STEPS / "14_servers/lookup", "-s", str(self.udp.getsockname()[1]), "-r", "60000",
             *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def receive(self):
        query, self.client = self.udp.recvfrom(512)
        return query

    def ask(self, *options):
        self.run(*options, "weft.test")
        return self.receive()

    def send(self, *datagrams):
        for datagram in datagrams:
            self.udp.sendto(datagram, self.client)
        return self

    def outcome(self):
        output = self.process.communicate(timeout=PATIENCE)[0]
        return self.process.returncode, output


@pytest.fixture
def dns():
    server = NameServer()
    with server.tcp, server.udp:
        yield server
    server.process.kill()


FOUND = (0, f'"weft.test" {RIGHT}\n')


def failed(reason):
    return 1, f'lookup: "weft.test": {reason}\n'


def test_all_queries_go_out_before_any_reply_and_each_gets_its_own(dns):
    names = [f"n{n}.test" for n in range(50)]
    dns.run(*names)
    queries = [dns.udp.recvfrom(512) for _ in names]
    assert len({query[:2] for query, _ in queries}) > 40
    for query, client in reversed(queries):
        n = int(query[14:13 + query[12]])
        dns.udp.sendto(reply(query, record(names[n], A, f"192.0.2.{n}")), client)
    assert dns.outcome() == (0, "".join(f'"n{n}.test" 192.0.2.{n}\n' for n in range(50)))


def test_datagrams_that_are_not_the_reply_are_ignored(dns):
    query = dns.ask()
    forged = address(query, WRONG)
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.bind(("127.0.0.1", 0))
        stranger.sendto(forged, dns.client)
    rng = random.Random(1)
    dns.send(bytes([forged[0] ^ 1]) + forged[1:],
             address(query, WRONG, question=encode("other.test") + query[-4:]),
             address(query, WRONG, question=query[12:-4] + struct.pack("!HH", AAAA, 1)),
             address(query, WRONG, question=query[12:-4] + struct.pack("!HH", A, 3)),
             address(query, WRONG, question=b"\xc0\x0c" + query[-4:]),  # A name that loops.
             forged[:2] + b"\x01" + forged[3:],  # Not marked as a reply.
             forged[:-6] + b"\0\3abc",  # An address of three bytes.
             *(forged[:size] for size in range(len(forged))),
             *(forged[:len(query)] + rng.randbytes(30) for _ in range(20)))
    right = address(query, question=encode("WEFT.Test") + query[-4:])
    assert dns.send(right).outcome() == FOUND


def test_aliases_are_followed_and_other_names_are_not_believed(dns):
    answer = reply(dns.ask(), record("other.test", A, WRONG), record("b.test", A, RIGHT),
                   record("a.test", CNAME, "b.test"), record("weft.test", CNAME, "a.test"))
    assert dns.send(answer).outcome() == FOUND


def test_ipv6_addresses(dns):
    answer = reply(dns.ask("-6"), record("weft.test", AAAA, "2001:db8::1"),
                   record("weft.test", A, WRONG), record("weft.test", AAAA, "2001:db8::2"))
    assert dns.send(answer).outcome() == (0, '"weft.test" 2001:db8::1\n"weft.test" 2001:db8::2\n')


@pytest.mark.parametrize("records, flags, reason", [
    ([], 3, "no such name"), ([], 2, "the server failed with code 2"), ([], 0, "no address"),
    ([record("weft.test", CNAME, "weft.test")], 0, "too many aliases")])
def test_failures_are_named(dns, records, flags, reason):
    assert dns.send(reply(dns.ask(), *records, flags=flags)).outcome() == failed(reason)


@pytest.mark.parametrize("spoil, outcome", [
    (lambda framed: framed, FOUND), (lambda framed: framed[:-1], failed("Bad message")),
    (lambda framed: framed[:2] + bytes([framed[2] ^ 1]) + framed[3:], failed("Bad message"))])
def test_a_truncated_reply_is_asked_for_again_over_tcp(dns, spoil, outcome):
    query = dns.ask()
    dns.send(address(query, WRONG, flags=TRUNCATED)[:-2])
    client = Peer(dns.tcp.accept()[0])
    assert client.take(2 + len(query)) == struct.pack("!H", len(query)) + query
    client.send(spoil(struct.pack("!H", len(address(query))) + address(query))).close()
    assert dns.outcome() == outcome


def test_three_tries_and_then_it_gives_up(dns):
    query = dns.ask("-r", "50")
    assert [dns.receive(), dns.receive()] == [query, query]
    assert dns.outcome() == failed("no reply")


def test_bad_names_are_refused(dns):
    dns.run("", "a..b", "x" * 64 + ".test")
    status, output = dns.outcome()
    assert (status, output.count("not a valid name")) == (1, 3)
