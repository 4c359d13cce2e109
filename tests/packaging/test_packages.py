"""Weft does its main job from outside the checkout, however it got there."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

SOURCE = Path(os.environ["WEFT_SOURCE_DIR"])
BUILD = Path(os.environ["WEFT_BUILD_DIR"])
CONSUMER = Path(__file__).parent / "consumer"
OUTSIDE = {name: value for name, value in os.environ.items()
           if name != "PYTHONPATH" and not name.startswith("WEFT_")}


def run(*command, cwd=None, **environment):
    done = subprocess.run([str(word) for word in command], env=OUTSIDE | environment, cwd=cwd,
                          capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def runs_and_traces(program, weft):
    trace = program.with_suffix(".trace")
    assert run(program, WEFT_TRACE=str(trace)) == "42\n"
    assert "worker" in run(weft, "dump", trace)
    return trace


def compile_with_pkg_config(prefix, source, folder, package="weft"):
    flags = run("pkg-config", "--cflags", "--libs", package,
                PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    compiler = ["cc"] if source.endswith(".c") else ["c++", "-std=c++20"]
    program = folder / Path(source).stem
    run(*compiler, "-g", CONSUMER / source, "-o", program, *shlex.split(flags))
    return program


def needs_a_checkout(paths):
    return [path for path in paths if {"course", "grader"} & set(Path(path).parts)]


def does_its_job(prefix, folder):
    assert needs_a_checkout(path.relative_to(prefix) for path in prefix.rglob("*")) == []
    weft = prefix / "bin/weft"
    runs_and_traces(compile_with_pkg_config(prefix, "hooked.cpp", folder, "weft-hooks"), weft)
    runs_and_traces(compile_with_pkg_config(prefix, "native.cpp", folder), weft)
    program = compile_with_pkg_config(prefix, "on_st.c", folder)
    run(weft, "plot", runs_and_traces(program, weft), "-o", folder / "timeline.png")
    assert (folder / "timeline.png").read_bytes().startswith(b"\x89PNG")
    threads = run(weft, "gdb", "-batch", "-ex", "break on_st.c:7", "-ex", "run",
                  "-ex", "weft threads", program)
    assert re.search(r"main .*join", threads) and re.search(r"worker +running", threads), threads


def build_consumer(folder, *options):
    run("cmake", "-S", CONSUMER, "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it is installed, to a name with a space."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "my prefix")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "-B", folder, cwd=BUILD)
    return folder


def test_install_does_its_job(prefix, tmp_path):
    does_its_job(prefix, tmp_path)


def test_install_leaves_other_packages_headers_alone(prefix):
    assert [path.name for path in (prefix / "include").iterdir()] == ["weft"]


def test_install_answers_a_quiz(prefix, tmp_path):
    question = run(prefix / "bin/weft", "quiz", "--seed", "1", cwd=tmp_path)
    assert run(prefix / "bin/weft", "quiz", "--seed", "1", "--answer", cwd=tmp_path) != question


def test_install_explores_a_posix_program(prefix, tmp_path):
    weft, program = prefix / "bin/weft", tmp_path / "program"
    run(weft, "cc", Path(__file__).parents[1] / "posix/programs/lost_update.c", "-o", program)
    assert "is PREEMPTED" in run(weft, "explore", "--runs", "100", program, "bug", "1", "quietly")


def test_install_has_a_soname_and_exports_only_the_api(prefix):
    assert "[libweft.so.0.1]" in run("readelf", "-d", prefix / "lib/libweft.so")
    names = run("nm", "-DCj", "--defined-only", prefix / "lib/libweft.so").splitlines()
    assert "st_init" in names
    ours = re.compile(r"((typeinfo|vtable|guard variable) for )?(st_|co_|weft_|weft::)")
    private = re.compile(r"Slab|weft::Epoll|trace::File|checkers|at_shutdown")
    assert [name for name in names if not ours.match(name) or private.search(name)] == []


def test_find_package(prefix, tmp_path):
    build_consumer(tmp_path / "all", f"-DCMAKE_PREFIX_PATH={prefix}")
    build_consumer(tmp_path / "c", f"-DCMAKE_PREFIX_PATH={prefix}", "-DONLY_C=ON")
    for program in "all/on_st", "all/native", "all/hooked", "c/on_st":
        runs_and_traces(tmp_path / program, prefix / "bin/weft")


def test_deb(packages, tmp_path):
    [deb] = packages.glob("*.deb")
    assert "python3-matplotlib" in run("dpkg-deb", "--field", deb, "Depends")
    run("dpkg-deb", "--extract", deb, tmp_path)
    does_its_job(tmp_path / "usr", tmp_path)


def test_tarball(packages, tmp_path):
    [tarball] = packages.glob("*.tar.gz")
    run("tar", "-xf", tarball, "-C", tmp_path)
    does_its_job(tmp_path / tarball.name.removesuffix(".tar.gz"), tmp_path)


def test_the_wheel_holds_the_weft_package_alone_and_runs(tmp_path):
    tools = shutil.copytree(SOURCE / "tools", tmp_path / "tools",
                            ignore=shutil.ignore_patterns("__pycache__"))
    files = {str(path.relative_to(tools)) for path in tools.glob("weft/**/*") if path.is_file()}
    # Not through pip, which would download its own setuptools.
    run(sys.executable, "-c", "from setuptools.build_meta import build_wheel; build_wheel('..')",
        cwd=tools)
    [wheel] = tmp_path.glob("weft-*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == files and needs_a_checkout(packed) == []
    run(sys.executable, "-m", "weft", "view", SOURCE / "tests/tools/released/format-1.trace",
        "-o", "page.html", cwd=tmp_path, PYTHONPATH=str(wheel))
    assert "class Timeline" in (tmp_path / "page.html").read_text()


def test_fetch_content_builds_the_library_alone(prefix, tmp_path):
    # Without steps/, tests/ and tools/, any use of them would fail.
    repository = tmp_path / "repository"
    for folder in "asm", "src":
        shutil.copytree(SOURCE / folder, repository / folder)
    shutil.copy(SOURCE / "CMakeLists.txt", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "Weft"]:
        run(*git, *command)
    build_consumer(tmp_path / "all", f"-DWEFT_URL=file://{repository}")
    build_consumer(tmp_path / "c", f"-DWEFT_URL=file://{repository}", "-DONLY_C=ON")
    for program in "all/on_st", "all/native", "all/hooked", "c/on_st":
        runs_and_traces(tmp_path / program, prefix / "bin/weft")
