"""Compiles a learner's kernel, and links programs with it or with Weft."""

import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from course.grader import ROOT
from course.grader.answer import read_answer
from course.grader.borrowing import borrowed_file, included_files
from course.grader.exercise import find_exercise
from course.grader.splice import line_marker, spliced
from course.grader.toolchain import BuildError, Toolchain
from course.project import HANDOUT
from course.project.kernel import EXERCISE_SWITCH, OWN_SWITCH, Kernel
from course.project.milestones import MILESTONES, Milestone

GAVE_UP = 86  # the exit status of a program whose last line says why it cannot go on
FUNCTIONS = [function for milestone in MILESTONES for function in milestone.functions]
BORROWED_THREADS = {"makecontext", "swapcontext", "pthread_create", "thrd_create", "clone"}

OPTIONS = ("-g", "-Wall", "-Werror=return-type", "-fstack-clash-protection", "-U_FORTIFY_SOURCE",
           "-Wa,--noexecstack", f"-I{HANDOUT}", f"-I{ROOT}/src/weft/compat/include")
LANGUAGES = {
    ".c": ("-xc", "-std=gnu17", "-D_GNU_SOURCE=", "-Werror=implicit-function-declaration"),
    ".cpp": ("-std=gnu++20",),
    ".S": (),
}


class Unfit(BuildError):
    """The kernel compiles, but cannot be used. The message is a diagnosis."""


@dataclass(frozen=True)
class Compiled:
    """A kernel's object files. In them, a function that it lacks says so and ends the program."""

    objects: list[Path]
    defined: set[str]
    warnings: str

    def has_begun(self, milestone: Milestone) -> bool:
        """Whether it defines any of that one's functions."""
        return not self.defined.isdisjoint(milestone.functions)


@dataclass(frozen=True)
class Builder:
    """What it makes goes in the folder that each method is given."""

    toolchain: Toolchain

    def objects_of(self, *targets: str) -> list[Path]:
        """Those of some targets of the grader's CMake project."""
        return [part.object for parts in self.toolchain.parts(*targets) for part in parts]

    @cached_property
    def trace_calls(self) -> list[Path]:
        """What kernel_trace.h needs."""
        return self.objects_of("kernel_trace", "trace")

    @cached_property
    def checks(self) -> list[Path]:
        """All of them, with their `main`."""
        return self.objects_of("kernel_checks", "harness")

    @cached_property
    def weft(self) -> list[Path]:
        """Weft, as far as st.h."""
        return self.objects_of("compat")

    def compile(self, source: Path, output: Path, *options: str) -> str:
        """One file, in the language that its name says. Returns the warnings."""
        return self.toolchain.run(*self.toolchain.compiler, *LANGUAGES[source.suffix], *OPTIONS,
                                  *options, "-c", source.resolve(), "-o", output)

    def switch_text(self, switch: Path) -> str:
        """An answer to exercise 01 counts on the file round it, as it did in the exercise."""
        if switch.name == EXERCISE_SWITCH:
            return spliced(find_exercise("01", self.toolchain.machine), switch)
        return f"{line_marker(1, switch)}\n{read_answer(switch)}\n"

    def stand_ins(self, defined: set[str], folder: Path) -> Path:
        """An object file with each of the project's functions that is not `defined`."""
        source = folder / "not_defined.c"
        source.write_text("#include <stdio.h>\n#include <unistd.h>\n" + "".join(
            f'void {name}(void) {{ dprintf(2, "\\n{name} is not defined yet\\n"); '
            f"_exit({GAVE_UP}); }}\n" for name in FUNCTIONS if name not in defined), "utf-8")
        self.compile(source, source.with_suffix(".o"))
        return source.with_suffix(".o")

    def compile_kernel(self, kernel: Kernel, level: str, folder: Path) -> Compiled:
        """Raises BuildError if it is no kernel that could be graded."""
        objects = [folder / "kernel.o"]
        rule = folder / "kernel.d"
        warnings = self.compile(kernel.source, objects[0], level, "-MD", f"-MF{rule}")
        if borrowed := borrowed_file(included_files(rule)):
            raise Unfit(borrowed)
        if kernel.switch:
            (folder / "switch.S").write_text(self.switch_text(kernel.switch), "utf-8")
            objects.append(folder / "switch.o")
            warnings += self.compile(folder / "switch.S", objects[1],
                                     f"-I{kernel.switch.resolve().parent}")
        defined = symbols(objects, "--defined-only")
        refuse_if_unfit(defined, symbols(objects, "--undefined-only") - defined)
        return Compiled([*objects, self.stand_ins(defined, folder), *self.trace_calls], defined,
                        warnings)

    def link_checks(self, kernel: list[Path], program: Path) -> None:
        """With the harness in front of the functions of libc that it watches."""
        wrapped = ",".join(f"--wrap={name}" for name in ("main", "syscall", "munmap", "free"))
        self.toolchain.link([*self.checks, *kernel], program, f"-Wl,{wrapped}")

    def link_program(self, name: str, kernel: list[Path], level: str, folder: Path) -> Path:
        """One of those in steps/project/programs."""
        program = folder / name
        self.compile(HANDOUT / f"programs/{name}.c", program.with_suffix(".o"), level)
        self.toolchain.link([program.with_suffix(".o"), *kernel], program)
        return program


def symbols(objects: list[Path], option: str) -> set[str]:
    """What `nm` lists. A C++ function's name has its parameters after it."""
    listing = subprocess.check_output(["nm", "--demangle", "--extern-only", option, *objects],
                                      text=True, errors="replace")
    return set(re.findall(r"^[0-9a-f ]+ \w (.*)", listing, re.MULTILINE))


def refuse_if_unfit(defined: set[str], needed: set[str]) -> None:
    """For the mistakes of which the linker would say nothing, or nothing helpful."""
    if "main" in defined:
        raise Unfit("it defines main, but a kernel is a library: each program brings its own")
    if borrowed := sorted(needed & BORROWED_THREADS):
        raise Unfit(f"it calls {borrowed[0]}, but the project is to use a switch of your own")
    for name in FUNCTIONS:
        if any(symbol.startswith(f"{name}(") for symbol in defined):
            raise Unfit(f"{name} is a C++ function: include <st.h>, and take its parameters as "
                        "they are there")
    if any(symbol.startswith("weft_switch(") for symbol in needed):
        raise Unfit('weft_switch is declared as a C++ function: it needs extern "C"')
    if "weft_switch" in needed:
        raise Unfit(f"there is no weft_switch: put {EXERCISE_SWITCH}, your answer to exercise 01, "
                    f"beside the kernel, or define it in a {OWN_SWITCH}")
