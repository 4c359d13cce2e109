"""The set-up script, on machines made of a few real programs and some stand-ins."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(os.environ["WEFT_SOURCE_DIR"])
BASICS = "awk dirname env grep head ln mktemp rm sed sh sort uniq xargs echo true".split()
BUILD_TOOLS = "addr2line c++ cmake ninja".split()


class Machine:
    """A PATH. Its apt-get only writes down how it was called, and provides the programs named."""

    def __init__(self, folder):
        self.folder, self.log = folder, folder / "log"
        self.log.touch()
        for name in BASICS:
            (folder / name).symlink_to(shutil.which(name))
        for name in BUILD_TOOLS:
            self.give(name)
        self.give("uname", '[ "$1" = -s ] && echo Linux || echo x86_64')
        self.give("id", "echo 1000")

    def give(self, name, script=""):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def give_apt(self, *provides):
        self.give("apt-cache", "echo Version: 4:14.2.0-1")
        self.give("apt-get", f'echo "$*" >>"{self.log}"; cd "{self.folder}"\n'
                  + "".join(f"ln -sf true {name}\n" for name in provides))

    def installed(self):
        return re.findall(r"^install .*/\* (.*)", self.log.read_text(), re.MULTILINE)

    def run(self, script, *words, **settings):
        return subprocess.run(["sh", SOURCE / "tools/setup" / script, *words], text=True,
                              env={"PATH": str(self.folder), **settings},
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def set_up(self, *words):
        return self.run("setup.sh", *words, PYTHON=sys.executable)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_a_machine_that_has_it_all_is_left_in_peace(machine):
    machine.give_apt()
    machine.give("gdb")
    done = machine.set_up("build", "plot", "gdb")
    assert (done.returncode, done.stdout, machine.log.read_text()) == (0, "", "")


def test_only_what_is_missing_is_installed(machine):
    machine.give_apt("gdb")
    machine.give("sudo", '"$@"')
    assert machine.set_up("build", "plot", "gdb").returncode == 0
    assert machine.installed() == ["gdb"]


@pytest.mark.parametrize("has", ["no apt", "no sudo", "a sudo that refuses"])
def test_what_cannot_be_installed_is_named_with_a_way_round(machine, has):
    if has != "no apt":
        machine.give_apt("gdb")
    if has == "a sudo that refuses":
        machine.give("sudo", "exit 1")
    done = machine.set_up("build", "gdb")
    assert done.returncode == 1
    assert "Debian calls: gdb\n" in done.stdout and "environment.yml" in done.stdout


def test_what_is_optional_stops_nothing_and_asks_for_no_password(machine):
    machine.give_apt()
    machine.give("sudo", f'[ "$1" = -n ] || echo password >>"{machine.log}"; exit 1')
    done = machine.set_up("build", "--optional", "i386")
    assert (done.returncode, machine.log.read_text()) == (0, "")
    assert "Going on without gcc-14-multilib" in done.stdout


def test_root_gets_what_is_optional_by_its_releases_name(machine):
    machine.give_apt()
    machine.give("id", "echo 0")
    assert machine.set_up("build", "--optional", "i386").returncode == 0
    assert machine.installed() == ["gcc-14-multilib"]


def test_another_ctags_will_not_do(machine):
    machine.give("g++")
    machine.give("ctags", "echo Exuberant Ctags 5.9")
    assert "Debian calls: universal-ctags\n" in machine.set_up("exercises").stdout


@pytest.mark.parametrize("system, step", [("Darwin", "Reopen in Container"), ("MINGW64_NT", "wsl")])
def test_another_system_gets_a_next_step(machine, system, step):
    machine.give("uname", f"echo {system}")
    done = machine.set_up("build")
    assert done.returncode == 1 and step in done.stdout


def test_a_misspelt_group_is_an_error(machine):
    done = machine.set_up("build", "plots")
    assert (done.returncode, done.stdout) == (1, "packages.txt has no group plots\n")


@pytest.mark.parametrize("options", ["", "-S"])
def test_the_python_on_the_path_is_chosen_if_it_has_the_modules(machine, options):
    machine.give("python3", f'exec "{sys.executable}" {options} "$@"')  # -S hides all packages
    expected = "/usr/bin/python3" if options else machine.folder / "python3"
    assert machine.run("python.sh").stdout == f"{expected}\n"


@pytest.mark.parametrize("target, groups", [
    ("run-01", "build python"), ("gdb-01", "build gdb"), ("run-14", "build servers python"),
    ("build-01", "build --optional i386"), ("library", "build")])
def test_a_target_asks_for_what_it_uses(target, groups):
    plan = subprocess.check_output(["make", "-n", target], cwd=SOURCE, text=True)
    [asked] = re.findall(r"setup\.sh (.*?) &&", plan)
    assert asked.split() == groups.split()


@pytest.mark.parametrize("environment", [{}, {"PATH": ""}])
@pytest.mark.parametrize("command", ["tools/bin/weft", "steps/practice"])
def test_the_commands_start_with_no_path(command, environment):
    assert "usage:" in subprocess.check_output([SOURCE / command, "-h"], env=environment, text=True)
