"""Programs run on a learner's kernel: the tour with its pictures, and the server."""

import re
import subprocess

import pytest
from kernel_mistakes import MISTAKES
from kernel_variants import write_kernel

from course.project.milestones import MILESTONES
from course.step import WEFT

pytest_plugins = ["kernel_fixtures"]


@pytest.mark.parametrize("milestone", MILESTONES, ids=lambda each: each.number)
def test_tour_runs_and_is_traced(make, mine, toolchain, build_dir, milestone):
    write_kernel(mine, toolchain.machine)
    assert make("my-run-kernel", f"MILESTONE={milestone.number}")[0]
    dump = subprocess.check_output([*WEFT, "dump", build_dir / "mine/kernel/tour.trace"], text=True)
    assert ["wasp", "wasp", "clang", "mutex", "reader", "client"][milestone.number - 1] in dump


def test_pictures_and_gdb(make, mine, toolchain, build_dir):
    write_kernel(mine, toolchain.machine)
    for verb, name, has in (("plot", "my-kernel.png", b"PNG"),
                            ("view", "my-kernel.html", b"<script"),
                            ("xray", "my-kernel-xray.html", b"Switch 1: main")):
        (build_dir / "plots" / name).unlink(missing_ok=True)
        assert make(f"my-{verb}-kernel", "MILESTONE=4")[0]
        assert has in (build_dir / "plots" / name).read_bytes()
    typed = "weft threads\nweft break-switch 5\ncontinue\nweft threads\nweft bt 3\n"
    output = make("my-gdb-kernel", "MILESTONE=4", typed=typed)[1]
    assert re.search(r"\* +1 +main", output.partition("idle")[0])
    assert "idle -> ann" in output and re.search(r"\* +0 +idle", output)
    assert "in st_mutex_lock" in output
    assert "\npass\n" in make("my-gdb-kernel", "CHECK=3.2", typed="continue\n")[1]


def test_server_under_wrk(make, mine, toolchain):
    write_kernel(mine, toolchain.machine)
    passed, output = make("wrk-kernel", "FOR=1")
    assert passed and "Requests/sec" in output
    [mistake] = [each for each in MISTAKES if each.name == "unmaps_own_stack"]
    write_kernel(mine, toolchain.machine, (*mistake.edits, "count = read(", "count = 0 * read("))
    passed, output = make("wrk-kernel", "FOR=1")
    assert not passed and "the server ended under load: Segmentation fault" in output
