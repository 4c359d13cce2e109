"""The tools take the trace format from src/weft/trace/format.hpp, and follow it when it grows."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from trace_writer import Writer

from weft.trace.format import Kind, Reason

SOURCE = Path(__file__).resolve().parents[2]
HEADER = SOURCE / "src/weft/trace/format.hpp"
DECLARED = "weft/trace/declared.py"


def generate(header, output):
    subprocess.run(["sh", SOURCE / "tools/generate/trace_format.sh", header, output], check=True)


def test_the_tools_have_the_headers_numbers(tmp_path):
    generate(HEADER, tmp_path / "fresh.py")
    assert (SOURCE / "tools" / DECLARED).read_text() == (tmp_path / "fresh.py").read_text(), \
        "format.hpp has changed; run `make trace-format`"


def test_a_new_reason_and_a_new_kind_need_only_the_header(tmp_path):
    text = HEADER.read_text()
    for enum, name in (("Reason", "latch"), ("Kind", "tick")):
        end = text.index("};", text.index(f"enum class {enum} "))
        text = f"{text[:end]}{name},{text[end:]}"
    (tmp_path / "format.hpp").write_text(text)
    shutil.copytree(SOURCE / "tools/weft", tmp_path / "weft")
    generate(tmp_path / "format.hpp", tmp_path / DECLARED)
    trace = Writer().create(2).park(max(Reason) + 1, 0, to=2).add(max(Kind) + 1, a=7).wait(5000)
    trace.wake(1).switch(1).save(tmp_path / "t")

    def weft(*arguments):
        return subprocess.check_output([sys.executable, "-m", "weft", *arguments, "t"], text=True,
                                       cwd=tmp_path)

    events = weft("dump")
    assert "main #1 waits: latch" in events and "thread #2: tick, detail 0, a 7" in events
    threads = json.loads(weft("report", "--format", "json"))["processes"][0]["threads"]
    assert [thread["waiting_by_reason_ns"] for thread in threads if thread["id"] == 1] == [
        {"latch": 5200}]
    for kind in ("timeline", "states"):
        weft("plot", "--kind", kind, "-o", "p.svg")
        assert ">parked<" in (tmp_path / "p.svg").read_text()
