"""Steps 01 to 05, which touch the machine, print on aarch64 what their lessons show."""

import subprocess

import pytest

from course import markup
from course.step import ROOT
from course.transcripts import agrees, exchanges

NUMBERS = ["01", "02", "03", "04", "05"]


@pytest.fixture(scope="module")
def cross_build(tmp_path_factory):
    build = tmp_path_factory.mktemp("aarch64")
    subprocess.run(["cmake", "-S", ROOT, "-B", build, "-G", "Ninja", "-DWEFT_TESTS=OFF",
                    "-DWEFT_STEP_TWINS=ON", "-DCMAKE_SYSTEM_NAME=Linux",
                    "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
                    "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc",
                    "-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++"], check=True)
    subprocess.run(["cmake", "--build", build, "-j2", "--target",
                    *(f"step{number}_all" for number in NUMBERS)], check=True)
    return build


def emulate(build, program, *arguments):
    [path] = build.glob(f"steps/*/{program}")
    return subprocess.run(["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", path, *arguments],
                          check=True, capture_output=True, text=True, timeout=60).stdout


@pytest.mark.parametrize("suffix", ["", "_O2"])
@pytest.mark.parametrize("number", NUMBERS)
def test_output(cross_build, number, suffix):
    [lesson] = ROOT.glob(f"steps/{number}_*/README.md")
    shown, options = next(
        (exchange.output, set(block.request.split()))
        for block in markup.parse(lesson.read_text("utf-8")).blocks if block.kind == "run"
        for exchange in exchanges(block.body) if exchange.typed == f"$ make run-{number}")
    output = emulate(cross_build, f"step{number}{suffix}")
    assert agrees(shown, output.splitlines(), options), output


def test_other_programs(cross_build):
    assert "scrambled" in emulate(cross_build, "step04_glibc", "peek")
    assert "swapcontext" in emulate(cross_build, "step04_glibc", "time")
    assert "robbed" in emulate(cross_build, "step05_arrays")
