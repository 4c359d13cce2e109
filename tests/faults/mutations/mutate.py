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
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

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
    """The kernel's source in a folder of its own, and programs linked with it."""

    def __init__(self, folder: Path, options: argparse.Namespace, source: Path) -> None:
        self.folder, self.options = folder, options
        for part in ("src", "asm"):
            shutil.copytree(source / part, folder / part)

    def mutate(self, mutation: Mutation) -> None:
        path = self.folder / mutation.file
        text = path.read_text()
        for old, new in mutation.edits:
            if text.count(old) != 1:
                raise LookupError(f"{mutation.file} has {old!r} {text.count(old)} times, not once")
            text = text.replace(old, new)
        path.write_text(text)

    def compiler(self, *arguments: str) -> None:
        subprocess.run([self.options.compiler, *arguments], cwd=self.folder, check=True)

    def build(self, programs: set[str]) -> None:
        sources = sorted(path for path in self.folder.glob("src/weft/*/*.cpp")
                         if path.parent.name != "hooks")
        (self.folder / "all.cpp").write_text("".join(f'#include "{path}"\n' for path in sources))
        switch = f"switch_{self.options.machine}"
        self.compiler("-std=c++20", "-w", "-Isrc", "-Isrc/weft/compat/include", "-c", "all.cpp",
                      f"asm/{switch}.S")
        for program in programs:
            rest = (self.options.links / f"{program}.link").read_text().splitlines()
            # The kernel goes first, so that its copy of an inline function is the one kept.
            self.compiler("-o", program, "all.o", f"{switch}.o", *filter(None, rest),
                          "-Wl,--no-warn-execstack")

    def run(self, mutation: Mutation, seconds: int) -> "subprocess.CompletedProcess[str]":
        if "::" in mutation.test:
            command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider",
                       f"--basetemp={tempfile.mkdtemp(dir=self.folder)}",
                       str(ROOT / "tests" / mutation.test)]
        else:
            command = [*shlex.split(self.options.emulator), f"./{mutation.program}",
                       f"--gtest_filter={mutation.test}", "--gtest_fail_fast"]
        settings = {"WEFT_PROGRAMS": str(self.folder), "WEFT_SOURCE_DIR": str(self.folder),
                    "CC": self.options.compiler, "WEFT_TEST_SECONDS": str(seconds)}
        return subprocess.run(command, cwd=self.folder, env=os.environ | settings, text=True,
                              errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def verdict(mutation: Mutation, original: Copy, folder: Path) -> str:
    """"caught", or what is wrong."""
    control = original.run(mutation, seconds=60)
    if control.returncode != 0:
        return f"{mutation.test} fails with no mutation:\n{control.stdout}"
    mutant = Copy(folder, original.options, original.folder)
    try:
        mutant.mutate(mutation)
        mutant.build({mutation.program} - {""})
        caught = mutant.run(mutation, seconds=5).returncode == 1
        return "caught" if caught else f"NOT CAUGHT by {mutation.test}"
    except (LookupError, subprocess.CalledProcessError) as error:
        return f"the table is out of date: {error}"
    finally:
        shutil.rmtree(folder)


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
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        original = Copy(Path(scratch, "original"), options, ROOT)
        original.build({mutation.program for mutation in mutations} - {""})
        verdicts = pool.map(lambda each: verdict(each, original, Path(scratch, each.name)),
                            mutations)
        caught = 0
        for mutation, text in zip(mutations, verdicts):
            print(f"{mutation.name}: {text}", flush=True)
            caught += text == "caught"
    print(f"{caught} of {len(mutations)} mutations caught")
    return 0 if 0 < caught == len(mutations) else 1


if __name__ == "__main__":
    sys.exit(main())
