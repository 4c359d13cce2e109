"""A trace from a release opens, whole, in every later one. Never regenerate the files here.

format-1.trace is step 08 on the virtual clock, without its table of modules.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path


def test_format_1():
    trace = Path(__file__).parent / "released/format-1.trace"
    done = subprocess.run([sys.executable, "-m", "weft", "dump", "--format", "jsonl", trace],
                          capture_output=True, text=True, check=True)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.stderr == ""
    assert len(events) == (trace.stat().st_size - 64) // 32
    assert Counter(event["kind"] for event in events)["switch"] == 18
    assert {"main", "guard", "saver"} <= {event["name"] for event in events}
    assert events[-1]["time_ns"] == 30_000_000
