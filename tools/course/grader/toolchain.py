"""Drives the CMake project beside this file, and compiles a learner's code as that would."""

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from course.grader.limits import run_limited
from weft.errors import WeftError

PROJECT = Path(__file__).resolve().parent
COMPILER_SECONDS = 120


class BuildError(WeftError):
    """CMake, the compiler or the linker refused. The message is what it said."""


@dataclass(frozen=True)
class Part:
    """An object file that the project has built."""

    object: Path
    source: Path
    command: list[str]  # all but the source and the object


class Toolchain:
    """The compiler that CXX names, and the emulator that WEFT_EMULATOR names, if any."""

    def __init__(self, build: Path) -> None:
        self.compiler = shlex.split(os.environ.get("CXX") or "g++")
        self.emulator = shlex.split(os.environ.get("WEFT_EMULATOR", ""))
        for command in (self.compiler, self.emulator, ["cmake"], ["ninja"]):
            if command and not shutil.which(command[0]):
                raise WeftError(f"{command[0]} is not installed")
        self.machine = self.ask("-dumpmachine").partition("-")[0]
        if self.machine not in ("x86_64", "aarch64"):
            raise WeftError(f"{self.compiler[0]} compiles for neither x86_64 nor aarch64")
        identity = repr((self.compiler, self.ask("--version"), PROJECT))
        self.folder = (build / "practice").resolve() / digest([os.fsencode(identity)])

    def ask(self, option: str) -> str:
        """What the compiler says about itself."""
        return subprocess.run([*self.compiler, option], capture_output=True, text=True).stdout

    def ninja(self, *arguments: object) -> str:
        """Runs Ninja, and CMake first if need be. Graders that share the folder take turns."""
        self.folder.mkdir(parents=True, exist_ok=True)
        compiler = ";".join(self.compiler)
        configure = ["cmake", "-S", PROJECT, "-B", self.folder, "-G", "Ninja",
                     f"-DCMAKE_CXX_COMPILER={compiler}", f"-DCMAKE_ASM_COMPILER={compiler}",
                     "-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_SYSTEM_PROCESSOR={self.machine}",
                     "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_FLAGS="]
        with open(self.folder / "lock", "w", encoding="utf-8") as lock:
            def succeed(command: Sequence[object]) -> str:
                # It holds the lock too, in case it outlives us.
                ran = subprocess.run(list(map(str, command)), cwd=self.folder, text=True,
                                     capture_output=True, pass_fds=[lock.fileno()])
                if ran.returncode != 0:
                    raise BuildError(ran.stdout + ran.stderr)
                return ran.stdout

            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (self.folder / "build.ninja").exists():
                succeed(configure)
            return succeed(["ninja", *arguments])

    def layers(self) -> list[str]:
        """Those that a program can be linked as far as, in order."""
        self.ninja("build.ninja")
        return (self.folder / "layers.txt").read_text(encoding="utf-8").split()

    def parts(self, *targets: str) -> list[list[Part]]:
        """Builds the targets, and returns the objects of each."""
        self.ninja(*targets)
        known = {}
        for entry in json.loads((self.folder / "compile_commands.json").read_bytes()):
            *command, _, output, _, source = shlex.split(entry["command"])  # ... -o X -c Y
            known[self.folder / output] = Part(self.folder / output, Path(source), command)
        listings = [(self.folder / f"{target}.objects").read_text("utf-8") for target in targets]
        return [[known[Path(line)] for line in listing.splitlines()] for listing in listings]

    def inputs_of(self, parts: Sequence[Part]) -> dict[Path, set[Path]]:
        """For each part's source: itself and all that it includes, as the compiler reported."""
        names = [part.object.relative_to(self.folder) for part in parts]
        reports = self.ninja("-t", "deps", *names).split("\n\n")
        return {part.source: {part.source, *map(Path, re.findall(r"^    (.*)", report, re.M))}
                for part, report in zip(parts, reports)}

    def run(self, *command: object, seconds: float = COMPILER_SECONDS) -> str:
        """Runs the compiler on what may be a learner's code, and returns its warnings."""
        ending = run_limited(command, seconds, 1 << 28, os.environ | {"LC_ALL": "C"})
        if ending.status != 0:
            raise BuildError("the compiler did not finish" if ending.timed_out else ending.output)
        return ending.output

    def compile(self, model: Part, source: Path, output: Path, *options: str,
                searched_first: Iterable[Path] = (), seconds: float = COMPILER_SECONDS) -> str:
        """Compiles `source` as `model` was."""
        flags = model.command[len(self.compiler):]
        return self.run(*self.compiler, *(f"-I{folder}" for folder in searched_first), *flags,
                        *options, "-c", source, "-o", output, seconds=seconds)

    def link(self, objects: Iterable[Path], program: Path, *options: str) -> None:
        """At fixed addresses, so that one in a crash can be looked up as it is."""
        self.run(*self.compiler, "-no-pie", *options, *objects, "-pthread", "-ldl", "-o", program)

    def build_program(self, source: Path, layer: str, level: str, program: Path) -> None:
        """Links one file with the kernel, as far as `layer`."""
        [model], kernel = self.parts(f"model{level}", layer)
        compiled = program.with_suffix(".o")
        self.compile(model, source, compiled)
        self.link([compiled, *(part.object for part in kernel)], program)


def digest(parts: Iterable[bytes]) -> str:
    """A short name that changes when any of the parts does."""
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
