"""Running the programs that CMake built, and servers on loopback."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def run():
    """run(NAME, ARGUMENT...) runs one of this folder's programs to its end."""
    def run_program(name, *arguments, **options):
        program = Path(os.environ["WEFT_PROGRAMS"]) / name
        return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True,
                              timeout=120, **options)
    return run_program


@pytest.fixture
def serve(tmp_path):
    """serve(COMMAND, **ENVIRONMENT) starts a server, with a free port in place of {port}, and
    returns the port once it listens. `serve.stop()`, or the test's end, stops them all."""
    servers = Servers(tmp_path)
    yield servers
    servers.stop()


class Servers:
    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "servers.log"
        self.started = []

    def __call__(self, command, **environment):
        with socket.socket() as reserved, self.log.open("a") as log:
            # Bound but not listening: the server may share the port, and nobody else gets it.
            reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            reserved.bind(("127.0.0.1", 0))
            port = reserved.getsockname()[1]
            self.started.append(subprocess.Popen(
                [str(word).replace("{port}", str(port)) for word in command], cwd=self.folder,
                stdout=log, stderr=log, env=os.environ | environment))
            self.wait_for(lambda: f" 0100007F:{port:04X} 00000000:0000 0A " in
                          Path("/proc/net/tcp").read_text())
        return port

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.02)

    def processes(self):
        """Daemons leave their parent and its group, but all still write to our log."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "fd/2") == str(self.log.resolve()):
                    found.append(int(process.name))
        return found

    def stop(self):
        def kill_all():
            found = self.processes()
            for pid in found:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return not found
        self.wait_for(kill_all)
        for process in self.started:
            process.wait()
