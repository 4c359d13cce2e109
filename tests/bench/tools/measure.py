"""Times the trace tools on real traces. Usage: measure.py WORKLOADS_PROGRAM

Each figure is the best of three whole runs of the command, start-up included.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
WEFT = TESTS.parent / "tools" / "bin" / "weft"
sys.path += [str(TESTS), str(TESTS / "tools")]

# Steps, then zooms and pans, timing the script's work and the canvas's painting for each frame.
FRAMES = """
    const worst = (act) => {
      const times = [];
      for (let frame = 0; frame < 40; frame++) {
        const start = performance.now();
        act(frame);
        timeline.draw();
        timeline.pen.getImageData(0, 0, 1, 1);
        times.push(performance.now() - start);
      }
      times.sort((a, b) => a - b);
      return `median ${times[20].toFixed(0)} ms, p90 ${times[36].toFixed(0)} ms`;
    };
    goTo(model.seek(model.length >> 1, 1));
    const whole = worst(() => step(1));
    const zooming = worst(() => zoom(1.25));
    return {"step, all in view": whole, "zoom": zooming, "step, zoomed in": worst(() => step(1))};
"""


def record(program, folder, workload, events):
    trace = folder / "trace"
    subprocess.run([program, workload, str(events)], check=True,
                   env={"WEFT_TRACE": trace, "WEFT_TRACE_SIZE": "512M"})
    with trace.open("rb") as file:
        written = int.from_bytes(file.read(40)[32:], "little")
    print(f"\n{workload}, {written:,} events", flush=True)
    return trace


def measure(label, *arguments, lines=None):
    """With `lines`, stop reading after that many, as `| head` does."""
    runs = []
    for _ in range(3):
        start = time.monotonic()
        process = subprocess.Popen([WEFT, *arguments], stdout=subprocess.PIPE)
        for number, _ in enumerate(process.stdout, 1):
            if number == lines:
                break
        process.stdout.close()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"weft {label} failed")
        runs.append((time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    wall, cpu, kibibytes = min(runs)
    print(f"  {label:<18}{wall:6.2f} s {cpu:6.2f} s of CPU {kibibytes >> 10:6} MiB", flush=True)


def measure_page(path):
    from browser import start_chromium
    from page_driver import Page

    with start_chromium(path.parent / "profile") as driver:
        start = time.monotonic()
        page = Page.open(driver, path)
        print(f"  page of {path.stat().st_size / 2**20:.0f} MiB opens in "
              f"{time.monotonic() - start:.1f} s")
        for action, frames in page.run(FRAMES).items():
            print(f"  {action:<18} {frames} a frame", flush=True)


def main(program, folder):
    picture, page = folder / "out.png", folder / "out.html"
    measure("plot", "plot", record(program, folder, "server", 100), "-o", picture)
    for workload, events in (("server", 10**6), ("server", 10**7), ("yields", 10**7),
                             ("churn", 10**7)):
        trace = record(program, folder, workload, events)
        measure("plot", "plot", trace, "-o", picture)
        measure("report", "report", trace)
        measure("dump | head", "dump", trace, lines=10)
        if events == 10**7:
            measure("view of 500,000", "view", trace, "-o", page, "--to", "499999")
            measure_page(page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
