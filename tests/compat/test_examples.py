"""The server and proxy that come with State Threads, unmodified, under load."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(os.environ["WEFT_SOURCE_DIR"])
LIBRARIES = Path(os.environ["WEFT_LIBRARIES"])


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """The folder of `server`, linked with libweft.a, and `proxy`, linked with libweft.so."""
    folder = tmp_path_factory.mktemp("examples")
    sources = Path("/usr/share/doc/libst-dev/examples")
    compiler = [os.environ["CC"], *shlex.split(os.environ["CFLAGS"]), "-g", "-w",
                "-I", SOURCE / "src/weft/compat/include"]
    subprocess.run([*compiler, sources / "server.c", sources / "error.c", LIBRARIES / "libweft.a",
                    "-lstdc++", "-o", folder / "server"], check=True)
    subprocess.run([*compiler, sources / "proxy.c", LIBRARIES / "libweft.so",
                    f"-Wl,-rpath,{LIBRARIES}", "-o", folder / "proxy"], check=True)
    return folder


def check_under_load(port):
    report = subprocess.check_output(
        ["wrk", "-t1", "-c16", "-d1s", "--timeout", "30s", "--script",
         Path(__file__).with_name("count_pages.lua"), f"http://127.0.0.1:{port}/"], text=True)
    totals = json.loads(report.splitlines()[-1])
    assert totals["pages"] == totals["replies"] >= 16 and totals["other_errors"] == 0, report
    # This server ends a reply by closing. wrk counts each such end as a read error, on State
    # Threads too, so only one beyond those would be real.
    assert totals["read_errors"] <= totals["replies"], report


@pytest.mark.parametrize("processes", [1, 2])
def test_server_and_proxy_serve_wrk_and_their_traces_plot(examples, serve, tmp_path, processes):
    def traced(name):
        return {"WEFT_TRACE": str(tmp_path / f"{name}.trace"), "WEFT_TRACE_SIZE": "1M"}

    daemon = processes > 1
    server = serve([examples / "server", "-b", "127.0.0.1:{port}",
                    *(["-p", processes, "-l", tmp_path] if daemon else ["-i"])], **traced("server"))
    proxy = serve([examples / "proxy", "-l", "127.0.0.1:{port}", "-r", f"127.0.0.1:{server}",
                   *(["-p", processes] if daemon else ["-X"])], **traced("proxy"))
    check_under_load(server)
    check_under_load(proxy)
    assert len(serve.processes()) == 2 * processes + daemon  # The server has a watchdog.
    serve.stop()

    # wrk ends by dropping its connections, so a reset or a broken pipe is its doing.
    logs = serve.log.read_text() + ((tmp_path / "errors").read_text() if daemon else "")
    expected = "INFO:|starting proxy|super-user|Connection reset by peer|Broken pipe"
    assert [line for line in logs.splitlines() if not re.search(expected, line)] == []

    for name in ("server", "proxy"):
        assert len(list(tmp_path.glob(f"{name}.trace*"))) == processes + daemon
        picture = tmp_path / f"{name}.png"
        subprocess.run([sys.executable, "-m", "weft", "plot", tmp_path / f"{name}.trace",
                        "-o", picture], check=True)
        assert picture.read_bytes().startswith(b"\x89PNG") and picture.stat().st_size > 20_000
