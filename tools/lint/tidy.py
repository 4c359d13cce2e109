"""Runs clang-tidy once on each file named on standard input. Usage: tidy.py BUILD JOBS

CMake's own list of commands will not do: it has most files twice, and lacks those that the tests
and the grader compile for themselves.
"""

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

build, jobs = Path(sys.argv[1]).resolve(), int(sys.argv[2])
known = {Path(entry["file"]): entry["command"]
         for entry in json.loads((build / "compile_commands.json").read_text("utf-8"))}
INCLUDES = ["src", "src/weft/compat/include", ".", "tests", "tools/course/grader/harness",
            "tools/course/project/harness", "steps/project"]
# As under tests/, following every path would take half a minute a file.
GRADERS_TESTS = ("checks.cpp", "held_back.cpp")


def tidy(name):
    path = Path(name).resolve()
    command = shlex.split(known.get(path, ""))
    flags = ["-std=c++20"] if path.suffix == ".cpp" else []
    flags += [word for word in command if word.startswith(("-I", "-D", "-m", "-std"))]
    flags += [f"-I{folder}" for folder in INCLUDES]
    options = ["--checks=-clang-analyzer-*"] if path.name in GRADERS_TESTS else []
    done = subprocess.run(["clang-tidy", "--quiet", *options, path, "--", *flags],
                          capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


names = sys.stdin.read().split("\0")[:-1]
with ThreadPoolExecutor(jobs) as pool:
    passed = list(pool.map(tidy, names))
print(f"clang-tidy: {sum(passed)} of {len(names)} files are clean")
sys.exit(not names or not all(passed))
