"""Compiles programs over the kernel, and keeps everything that it can use again."""

import fcntl
import functools
import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course.symbols import is_assembly, read_source
from weft.errors import WeftError
from course.grader import ROOT
from course.grader.limits import run_limited

KERNEL = ROOT / "src/weft"
HARNESS = Path(__file__).resolve().parent / "harness"
SEARCHED = (HARNESS, KERNEL / "compat/include", ROOT)
FLAGS = ("-std=c++20", "-g", "-Wall", "-Wno-unused", "-Werror=return-type",
         "-fstack-clash-protection", "-U_FORTIFY_SOURCE")


class BuildError(WeftError):
    """The compiler or the linker refused. The message is what it said."""


def layers_up_to(last: str) -> list[list[Path]]:
    """The C++ files of each layer of the kernel, as far as `last`."""
    listed = re.findall(r"set\(WEFT_LAYERS ([a-z\s]+)", read_source(ROOT / "src/CMakeLists.txt"))
    names = [*listed[0].split(), "hooks"]
    return [sorted((KERNEL / name).glob("*.cpp")) for name in names[:names.index(last) + 1]]


def include_name(path: Path) -> str:
    """What goes between the brackets of an #include of this file of the project."""
    if KERNEL in path.parents:
        return f"weft/{path.relative_to(KERNEL)}"
    return str(path.relative_to(ROOT))


@functools.cache
def included_by(path: Path) -> list[Path]:
    """The files of the project that this one names in an #include."""
    names = re.findall(r'^#include [<"](.+?)[>"]', read_source(path), re.MULTILINE)
    guesses = [KERNEL / name.removeprefix("weft/") for name in names if name.startswith("weft/")]
    guesses += [folder / name for name in names for folder in (path.parent, *SEARCHED)]
    return [guess.resolve() for guess in guesses if guess.is_file()]


def inputs_of(files: Iterable[Path]) -> set[Path]:
    """The files, and all of the project that they include."""
    found = set(files)
    waiting = list(found)
    while waiting:
        new = set(included_by(waiting.pop())) - found
        found |= new
        waiting += new
    return found


class Toolchain:
    """The compiler that CXX names, and the emulator that WEFT_EMULATOR names, if any."""

    def __init__(self, build: Path) -> None:
        self.compiler = shlex.split(os.environ.get("CXX") or "g++")
        self.emulator = shlex.split(os.environ.get("WEFT_EMULATOR", ""))
        for command in (self.compiler, self.emulator):
            if command and not shutil.which(command[0]):
                raise WeftError(f"{command[0]} is not installed")
        self.machine = self.ask("-dumpmachine").partition("-")[0]
        self.switch = ROOT / "asm" / f"switch_{self.machine}.S"
        if not self.switch.exists():
            raise WeftError(f"{self.compiler[0]} compiles for neither x86_64 nor aarch64")
        identity = repr((self.compiler, self.ask("--version"), FLAGS, ROOT))
        self.cache = build.resolve() / "practice" / digest([os.fsencode(identity)])

    def ask(self, option: str) -> str:
        """What the compiler says about itself."""
        return subprocess.run([*self.compiler, option], capture_output=True, text=True).stdout

    def run(self, *arguments: object) -> str:
        """Runs the compiler, and returns its warnings."""
        ending = run_limited([*self.compiler, *arguments], 120, 1 << 28,
                             os.environ | {"LC_ALL": "C"})
        if ending.status != 0:
            raise BuildError("the compiler did not finish" if ending.timed_out else ending.output)
        return ending.output

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        """The file `name` in the cache. Of several graders that want it, one makes it."""
        path = self.cache / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(f"{path}.lock", "w", encoding="utf-8") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not os.path.exists(path):
                    draft = Path(f"{path}.part")
                    draft.unlink(missing_ok=True)
                    make(draft)
                    draft.replace(path)
        return path

    def standard_headers(self, level: str) -> Path:
        """A header that has been compiled in advance for this level, such as -O2."""
        text = (HARNESS / "standard.hpp").read_bytes()
        name = f"standard{level}-{digest([text])}.hpp"
        header = self.cached(name, lambda draft: draft.write_bytes(text))
        self.cached(f"{name}.gch",
                    lambda draft: self.run(*FLAGS, level, "-xc++-header", header, "-o", draft))
        return header

    def compile(self, files: Sequence[Path], level: str, output: Path,
                overlay: Path | None = None) -> str:
        """Compiles the files as one. Those that `overlay` has a copy of are taken from there."""
        link = self.cached("include/weft", lambda draft: draft.symlink_to(KERNEL))
        if is_assembly(files[0]):
            source = overlay / include_name(files[0]) if overlay else files[0]
            return self.run("-g", "-c", source, "-o", output)
        unit = output.with_suffix(".cpp")
        unit.write_text("".join(f"#include <{include_name(file)}>\n" if ROOT in file.parents
                                else f'#include "{file}"\n' for file in files), encoding="utf-8")
        folders = [*([overlay] if overlay else []), link.parent, *SEARCHED]
        return self.run(*FLAGS, level, "-include", self.standard_headers(level),
                        f"-fdebug-prefix-map={link}={KERNEL}",
                        *(f"-I{folder}" for folder in folders), "-c", unit, "-o", output)

    def object_of(self, files: Sequence[Path], level: str = "-O0") -> Path:
        """The files compiled as one, now or whenever they last changed."""
        inputs = sorted(inputs_of(files))
        key = digest([*map(os.fsencode, files), *(path.read_bytes() for path in inputs)])
        return self.cached(f"{files[0].stem}{level}-{key}.o",
                           lambda draft: self.compile(files, level, draft))

    def objects_of(self, units: Iterable[Sequence[Path]]) -> list[Path]:
        """`object_of` each, on every core."""
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return list(pool.map(self.object_of, filter(None, units)))

    def link(self, objects: Sequence[Path], program: Path, *options: str) -> None:
        """At fixed addresses, so that one in a crash can be looked up as it is."""
        program.parent.mkdir(parents=True, exist_ok=True)
        self.run("-no-pie", *options, *objects, "-pthread", "-ldl", "-o", program)

    def program(self, source: Path, layer: str, level: str = "-O0") -> Path:
        """One file linked with the kernel, as far as `layer`."""
        objects = [self.object_of([source], level),
                   *self.objects_of([[self.switch], *layers_up_to(layer)])]
        return self.cached(f"{digest(map(os.fsencode, objects))}/{source.parent.name}",
                           lambda draft: self.link(objects, draft))


def digest(parts: Iterable[bytes]) -> str:
    """A short name that changes when any of the parts does."""
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
