"""Runs clang-tidy on each file named on standard input. Usage: tidy.py BUILD JOBS

CMake's own list of commands will not do: it has most files twice, and lacks those that the tests
and the grader compile for themselves.

Most checks spend their time in the standard headers, so files that are compiled together are
checked together. The analyzer looks only at the file that it is given, so it gets each by itself.
"""

import json
import re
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
GRADERS_TESTS = ("checks.c", "checks.cpp", "held_back.cpp")
# A step's main() has more paths than any budget covers. The kernel gets the default, 225,000.
SHORT_SEARCH = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=40000"]
ANALYZER, NO_ANALYZER = "-*,clang-analyzer-*", "-clang-analyzer-*"


def tidy(path, checks):
    command = shlex.split(known.get(path, ""))
    flags = ["-std=c++20"] if path.suffix != ".c" else []
    flags += [word for word in command if word.startswith(("-I", "-D", "-m", "-std"))]
    flags += [f"-I{folder}" for folder in INCLUDES]
    flags += [] if is_under("src", path) else SHORT_SEARCH
    # A build folder may be outside the tree, where clang-tidy would find no settings.
    options = ["--config-file=.clang-tidy"] if path.is_relative_to(build) else []
    done = subprocess.run(["clang-tidy", "--quiet", f"--checks={checks}", *options, path, "--",
                           *flags], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def is_under(folder, path):
    return path.is_relative_to(Path(folder).resolve())


def is_analyzed(path):
    return path.name not in GRADERS_TESTS and not is_under("tests", path)


def included_by(path):
    names = re.findall(r'^#include "(.*\.c(?:pp)?)"', path.read_text("utf-8"), re.MULTILINE)
    return {(path.parent / name).resolve() for name in names}


def runs_for(files):
    """Each file to give clang-tidy, and what to add to its list of checks."""
    alone = files - {each for file in files for each in included_by(file)}
    units = {path: included_by(path) for path in known if path.parent.name == "Unity"}
    for unit in sorted(units, key=lambda unit: -len(units[unit])):
        if len(alone & units[unit]) > 1:
            alone -= units[unit]
            yield unit, NO_ANALYZER + ",-bugprone-suspicious-include"
    for file in sorted(files):
        if file in alone:
            yield file, "" if is_analyzed(file) else NO_ANALYZER
        elif is_analyzed(file):
            yield file, ANALYZER


files = {Path(name).resolve() for name in sys.stdin.read().split("\0")[:-1]}
with ThreadPoolExecutor(jobs) as pool:
    passed = list(pool.map(lambda run: tidy(*run), runs_for(files)))
print(f"clang-tidy: {sum(passed)} of {len(passed)} runs over {len(files)} files are clean")
sys.exit(not files or not all(passed))
