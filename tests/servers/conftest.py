import contextlib
import os
import signal
import subprocess

import pytest
from wire import PATIENCE, STEPS, Peer, children, eventually


class Program:
    """A server in a process group of its own, listening on a free port."""

    def __init__(self, command, errors, **options):
        self.errors = errors
        with errors.open("w") as stream:
            self.process = subprocess.Popen(
                [command[0], "-b", "0", *map(str, command[1:])], stdout=subprocess.PIPE,
                stderr=stream, text=True, start_new_session=True, **options)
        self.pid = self.process.pid
        line = self.process.stdout.readline()
        assert line.startswith("listening on 127.0.0.1:"), errors.read_text()
        self.port = int(line.rpartition(":")[2])

    def connect(self):
        return Peer.connect(self.port)

    def workers(self, count):
        return eventually(lambda: len(found := children(self.pid)) == count and found)

    def refuses_connections(self):
        try:
            self.connect()
        except ConnectionError:
            return True
        return False

    def stop(self):
        self.process.terminate()
        return self.wait()

    def wait(self):
        return self.process.wait(PATIENCE)


@pytest.fixture
def start(tmp_path):
    """start("14_servers/httpd", ARGUMENT...). Unless the test ends it, it must stop cleanly."""
    programs = []

    def start_one(path, *arguments, **options):
        errors = tmp_path / f"errors{len(programs)}"
        programs.append(Program([STEPS / path, *arguments], errors, **options))
        return programs[-1]

    yield start_one
    try:
        for program in programs:
            if program.process.returncode is None:
                assert program.stop() == 0, program.errors.read_text()
    finally:
        for program in programs:
            program.process.stdout.close()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)


@pytest.fixture
def httpd(start):
    return lambda *arguments, **options: start("14_servers/httpd", *arguments, **options)
