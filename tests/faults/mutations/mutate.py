"""Shows that the tests can fail. For each entry of table.toml it takes one protection out of a copy
of the kernel, and requires the named test to fail there, having passed on an unchanged copy."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]


@dataclass(frozen=True)
class Mutation:
    name: str
    file: str
    edits: list[list[str]]
    test: str
    program: str = "faults"
    machine: str = ""


class Copy:
    """The kernel's source in a folder of its own, where mutant/CMakeLists.txt builds it."""

    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder, self.options = folder, options
        for part in ("src", "asm", "steps/14_servers"):
            shutil.copytree(ROOT / part, folder / part)
        self.succeed("cmake", "-S", str(HERE / "mutant"), "-B", ".", "-G", "Ninja",
                     f"-DLINKS={options.links.resolve()}", "-DCMAKE_BUILD_TYPE=None",
                     f"-DCMAKE_CXX_COMPILER={options.compiler}", "-DCMAKE_SYSTEM_NAME=Linux",
                     f"-DCMAKE_SYSTEM_PROCESSOR={options.machine}")

    def succeed(self, *command: str) -> None:
        subprocess.run(command, cwd=self.folder, check=True, text=True, stdout=subprocess.PIPE)

    @contextmanager
    def mutated(self, mutation: Mutation) -> Iterator[None]:
        path = self.folder / mutation.file
        text = original = path.read_text()
        for old, new in mutation.edits:
            if text.count(old) != 1:
                raise LookupError(f"{mutation.file} has {old!r} {text.count(old)} times, not once")
            text = text.replace(old, new)
        path.write_text(text)
        try:
            yield
        finally:
            path.write_text(original)

    def build(self, *mutations: Mutation) -> None:
        if programs := {mutation.program for mutation in mutations} - {""}:
            self.succeed("ninja", *programs)

    def run(self, mutation: Mutation, seconds: int) -> "subprocess.CompletedProcess[str]":
        if "::" in mutation.test:
            command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider",
                       f"--basetemp={tempfile.mkdtemp(dir=self.folder)}",
                       str(ROOT / "tests" / mutation.test)]
        else:
            command = [*shlex.split(self.options.emulator), f"./{mutation.program}",
                       f"--gtest_filter={mutation.test}", "--gtest_fail_fast"]
        settings = {"WEFT_PROGRAMS": str(self.folder), "WEFT_SOURCE_DIR": str(self.folder),
                    "WEFT_BUILD_DIR": str(self.folder / "built"),
                    "CC": self.options.compiler, "WEFT_TEST_SECONDS": str(seconds)}
        return subprocess.run(command, cwd=self.folder, env=os.environ | settings, text=True,
                              errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def verdict(mutation: Mutation, original: Copy, spares: SimpleQueue[Copy]) -> str:
    """"caught", or what is wrong."""
    control = original.run(mutation, seconds=60)
    if control.returncode != 0:
        return f"{mutation.test} fails with no mutation:\n{control.stdout}"
    mutant = spares.get()
    try:
        with mutant.mutated(mutation):
            mutant.build(mutation)
            status = mutant.run(mutation, seconds=5).returncode
        caught = status == 1 or status < 0  # a signal: it crashed, or hung until its alarm
        return "caught" if caught else f"NOT CAUGHT by {mutation.test}"
    except (LookupError, FileNotFoundError) as error:
        return f"the table is out of date: {error}"
    except subprocess.CalledProcessError as error:
        return f"the table is out of date, for this does not build:\n{error.stdout}"
    finally:
        spares.put(mutant)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("links", type=Path, help="the folder with each program's .link file")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--machine", default=os.uname().machine)
    parser.add_argument("--emulator", default="")
    parser.add_argument("--only", nargs="+", default=[""], help="words from the names to try")
    options = parser.parse_args()

    table = tomllib.loads((HERE / "table.toml").read_text())
    mutations = [Mutation(name, **entry) for name, entry in table.items()
                 if entry.get("machine", options.machine) == options.machine
                 and any(word in name for word in options.only)]
    # Undoing an edit costs a compile too. So those of a layer go together, and headers go last.
    mutations.sort(key=lambda each: (each.file.endswith(".hpp"), each.file))
    workers = os.cpu_count() or 1
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(workers) as pool:
        original, *others = pool.map(lambda number: Copy(Path(scratch, str(number)), options),
                                     range(1 + workers))
        original.build(*mutations)
        spares: SimpleQueue[Copy] = SimpleQueue()
        for copy in others:
            spares.put(copy)
        verdicts = pool.map(lambda each: verdict(each, original, spares), mutations)
        caught = 0
        for mutation, text in zip(mutations, verdicts):
            print(f"{mutation.name}: {text}", flush=True)
            caught += text == "caught"
    print(f"{caught} of {len(mutations)} mutations caught")
    return 0 if 0 < caught == len(mutations) else 1


if __name__ == "__main__":
    sys.exit(main())
