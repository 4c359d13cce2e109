"""`weft cc` and `weft c++`: the compiler, building a POSIX threads program to run on Weft."""

import fcntl
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from weft.errors import WeftError

HERE = Path(__file__).resolve().parent
LIBRARY = "libweft-posix.a"
HELP = """usage: weft {name} [the compiler's own arguments]

Compiles and links a POSIX threads program so that its threads are Weft's, and a switch may fall at
any of its loads, stores and thread calls. `weft explore` then tries many schedules on it.

  weft {name} -g SOURCE... -o PROGRAM

{variable} names another compiler than {default}; gcc and clang both work."""

# With exceptions, C's cleanup handlers run when pthread_exit unwinds. Fortified calls would go
# round the library.
COMPILING = ["-pthread", "-fexceptions", "-fstack-clash-protection", "-ffunction-sections",
             "-fno-lto", "-U_FORTIFY_SOURCE"]
FOR_GCC = [f"-specs={HERE / 'gcc.specs'}", "-fsanitize-coverage=trace-pc", "-Wno-tsan",
           "--param=tsan-distinguish-volatile=1", "--param=tsan-instrument-func-entry-exit=0"]
FOR_CLANG = ["-fsanitize=thread", "-fno-sanitize-link-runtime", "-Qunused-arguments",
             "-fsanitize-coverage=bb,no-prune,trace-pc", "-fno-sanitize-thread-func-entry-exit",
             "-mllvm", "-tsan-instrument-read-before-write", "-mllvm", "-tsan-distinguish-volatile"]
# Each shared library, and each call that is bound late, makes every schedule's fork slower.
LINKING = {"cc": ["-static-libgcc", "-Wl,-Bstatic,-lstdc++,-Bdynamic,--as-needed,-lm"],
           "c++": ["-Wl,--defsym=weft_is_cxx=weft_library_code"]}
NO_PROGRAM = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-shared", "-r"}

# What is still left to libc after linking, and would act on the OS's thread or block it.
UNMODELLED = re.compile(r"(pthread|sem|thrd|mtx|cnd|tss|mq|GOMP|__kmpc)_\w+|call_once|clone|"
                        r"p?select|sig(wait|suspend)|flockfile|semop|msgrcv|swapcontext")
HARMLESS = re.compile(r"pthread_(attr_\w+|\w+attr_(init|destroy|get\w+|settype|setclock)|equal|"
                      r"(mutex|rwlock)_init|spin_destroy|sigmask|atfork|[gs]etconcurrency)")
RUNTIMES_OWN = re.compile(r"::get_global\(\)|^(std::|guard variable|_TLS_|\$|\.)")


def find_library(build: Path | None = None) -> Path:
    """The installed one. A checkout builds it, if it is missing or older than its sources."""
    if given := os.environ.get("WEFT_POSIX_LIBRARY"):
        return Path(given)
    checkout = HERE.parents[2]
    if not (checkout / "src/weft/weft.hpp").exists():
        for prefix in HERE.parents[:5]:
            for found in (*prefix.glob(f"lib*/{LIBRARY}"), *prefix.glob(f"lib/*/{LIBRARY}")):
                return found
        raise WeftError(f"cannot find {LIBRARY}, which `make install` provides; "
                        "WEFT_POSIX_LIBRARY may say where it is")
    build = (build or Path(os.environ.get("WEFT_BUILD_DIR", checkout / "build"))).resolve()
    library = build / "src" / LIBRARY
    build.mkdir(parents=True, exist_ok=True)
    with open(build / "posix.lock", "w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        newest = max(source.stat().st_mtime for source in checkout.glob("src/weft/*/*.?pp"))
        if not library.exists() or library.stat().st_mtime < newest:
            print(f"weft: building {library}", file=sys.stderr)
            settings = {name: value for name, value in os.environ.items()  # not the caller's make's
                        if not re.fullmatch(r"MAKE\w+|MFLAGS|CC|CXX|\w+FLAGS", name)}
            made = subprocess.run(["make", "-C", checkout, f"BUILD={build}", "posix"], env=settings,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            if made.returncode != 0:
                sys.stderr.write(made.stdout)
                raise WeftError(f"`make posix` failed in {checkout}")
            library.touch()
    return library


def symbols_of(file: str | Path) -> set[tuple[str, str]]:
    """Each name, with "TLS" if it is a thread_local variable, or else nm's letter for it."""
    table = subprocess.run(["nm", "--demangle", "--format=sysv", "--", file],
                           capture_output=True, errors="replace").stdout
    rows = re.findall(r"^(.+?)(?:@\S+)? *\|[ \w]*\| *(\S) *\| *(\w*)\|", table, re.MULTILINE)
    return {(name, "TLS" if kind == "TLS" else letter) for name, letter, kind in rows}


def unmodelled_parts(program: str, library: Path) -> list[str]:
    """The names of what a linked program uses and Weft cannot model."""
    found = []
    for name, kind in sorted(symbols_of(program) - symbols_of(library)):
        if kind == "TLS" and not RUNTIMES_OWN.search(name):
            found.append(f"the thread_local variable {name} (use pthread_key_create)")
        elif kind == "U" and UNMODELLED.fullmatch(name) and not HARMLESS.fullmatch(name):
            found.append(name)
    return found


def output_of(arguments: list[str]) -> str:
    """The file that the compiler will link."""
    named = [after if word == "-o" else word[2:]
             for word, after in zip(arguments, [*arguments[1:], ""]) if word.startswith("-o")]
    return named[-1] if named else "a.out"


def build(name: str, variable: str, default: str, arguments: list[str]) -> int:
    """Runs the compiler, and refuses what it made if that could not run properly."""
    if arguments in ([], ["-h"], ["--help"]):
        print(HELP.format(name=name, variable=variable, default=default))
        return 0 if arguments else 2
    compiler = shlex.split(os.environ.get(variable, ""))
    if not compiler or any(Path(word).name == "weft" for word in compiler):  # make CC="weft cc"
        compiler = [default]
    if not shutil.which(compiler[0]):
        raise WeftError(f"{compiler[0]} is not installed")
    if all(word.startswith("-") and word != "-" for word in arguments):  # such as --version
        return subprocess.call([*compiler, *arguments])
    for word in arguments:
        if re.match(r"-static(-pie)?$|-fsanitize=.*(address|thread|memory|leak)", word):
            raise WeftError(f"`weft {name}` cannot build with {word}")

    # With gcc's DWARF 5, some releases of addr2line put a header's lines in the wrong file.
    version = subprocess.run([*compiler, "--version"], capture_output=True).stdout
    command = [*compiler, "-gdwarf-4", *(word for word in arguments if word != "-s"), *COMPILING,
               *(FOR_CLANG if b"clang" in version else FOR_GCC)]
    if NO_PROGRAM.intersection(arguments):
        return subprocess.call(command)
    library = find_library()
    if status := subprocess.call([
            *command, "-Wl,--whole-archive", "-Xlinker", library, "-Wl,--no-whole-archive",
            "-T", HERE / "library_code.ld", "-Wl,-z,now,--build-id", *LINKING[name]]):
        return status
    program = output_of(arguments)
    if os.path.isfile(program) and (parts := unmodelled_parts(program, library)):
        os.unlink(program)
        raise WeftError(f"cannot model {', '.join(parts)}; {program} is not built")
    return 0


def cc(arguments: list[str]) -> int:
    """`weft cc`."""
    return build("cc", "CC", "gcc", arguments)


def cxx(arguments: list[str]) -> int:
    """`weft c++`."""
    return build("c++", "CXX", "g++", arguments)
