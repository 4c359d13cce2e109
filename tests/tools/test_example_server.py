"""Every view of a real server's trace, the page in Chromium included."""

import json
import os
import signal
import socket
import subprocess
from pathlib import Path

from page_driver import Page
from selenium.webdriver import Keys
from test_real_programs import wait_for

import weft
from weft import plot
from weft.trace.format import Kind


def serve_under_load(server, programs, logs):
    """Run Debian's example server with two workers, and give wrk a second against it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = "127.0.0.1:%d" % probe.getsockname()[1]
    subprocess.run([server, "-l", logs, "-b", address, "-p", "2"], check=True,
                   env=programs.environment(size="1M"))
    pid_file = logs / "pid"
    wait_for(lambda: pid_file.exists() and pid_file.read_text().endswith("\n"))
    try:
        wait_for(lambda: (logs / "errors").read_text().count("): starting") == 2)
        subprocess.run(["wrk", "-t1", "-c20", "-d1s", f"http://{address}/"], check=True)
    finally:
        os.kill(int(pid_file.read_text()), signal.SIGTERM)
    wait_for(lambda: not any(file.live for file in weft.load(programs.path).files))


def test_debians_example_server_reads_in_every_view(programs, weft_command, chromium, tmp_path):
    examples, server = Path("/usr/share/doc/libst-dev/examples"), tmp_path / "server"
    include = Path(os.environ["WEFT_SOURCE_DIR"]) / "src/weft/compat/include"
    subprocess.run(["cc", "-g", "-w", "-DLINUX", f"-I{include}", examples / "server.c",
                    examples / "error.c", os.environ["WEFT_LIBRARY"], "-lstdc++", "-o", server],
                   check=True)
    serve_under_load(server, programs, tmp_path)
    trace = programs.path

    run = weft.load(trace)
    workers = [process for process in run.processes if len(process.where(Kind.WAKE)) > 20]
    assert len(workers) == 2
    assert "server.c:" in weft_command("dump", trace, "--processes", workers[0].number).out
    report = json.loads(weft_command("report", trace, "--format", "json", "--hog", "5s").out)
    assert not any(process["findings"] for process in report["processes"])
    for kind in plot.KINDS:
        weft_command("plot", trace, "-o", tmp_path / "p.svg", "--kind", kind)
        assert all(f"process {w.number}" in (tmp_path / "p.svg").read_text() for w in workers)
    weft_command("export", trace, "-o", tmp_path / "e.json")
    events = json.loads((tmp_path / "e.json").read_text())["traceEvents"]
    assert {w.number + 1 for w in workers} <= {e["pid"] for e in events if e["ph"] == "f"}
    weft_command("view", trace, "-o", tmp_path / "v.html")
    page = Page.open(chromium, tmp_path / "v.html")
    page.choose_process(run.processes.index(workers[1]))
    page.press("/", "is ready", Keys.ENTER)
    assert "is ready, so idle wakes" in page["sentence"].text and page["run-queue"].text
    assert chromium.get_log("browser") == []
