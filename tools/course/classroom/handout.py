"""Writes the tree that students get: the checkout, without what would give answers away."""

import os
import re
import shutil
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from course.grader import ROOT
from course.grader.borrowing import ANSWERS
from course.grader.exercise import all_exercises
from course.symbols import read_source
from weft.errors import WeftError

# Only these are copied, so that git's history and an instructor's own files stay behind.
TOP = ("Makefile", "README.md", "CMakeLists.txt", "setup.cfg", ".gitignore", ".clang-format",
       ".clang-tidy", ".gitattributes", ".devcontainer", ".vscode",
       "asm", "docs", "src", "steps", "tests", "tools")
WITHHELD = (*ANSWERS, "*held_back*", "steps/mine",
            "*/__pycache__", "*/.*_cache", "*/.git", "*~", "*.swp", "*.orig")
PATH = re.compile(r"`((?:steps|tests)/[\w./-]+)`")
LINK = re.compile(r"\[([^\[\]]*)\]\(([^()#:\s]+)(#[^()\s]*)?\)")


def copy_tree(target: Path, private: set[Path]) -> None:
    """All of TOP, but for WITHHELD and the `private` paths."""
    def withheld(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name) in private or any(
            fnmatch(os.path.relpath(Path(folder, name), ROOT), each) for each in WITHHELD)]

    target.mkdir()
    for name in TOP:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, symlinks=True, ignore=withheld)
        else:
            shutil.copy2(ROOT / name, target / name)


def unlink_withheld(tree: Path, page: Path) -> None:
    """Turns a page's links to files that the handout lacks, and its names of them, into words."""
    def mended(mention: re.Match[str], path: Path) -> str:
        is_withheld = (ROOT / path).exists() and not (tree / path).exists()
        is_the_students = path.is_relative_to("steps/mine")
        return (f"{mention[1]} (not in this handout)" if is_withheld and not is_the_students
                else mention[0])

    folder = page.parent.relative_to(tree)
    text = LINK.sub(lambda link: mended(link, folder / link[2]), read_source(page))
    page.write_text(PATH.sub(lambda span: mended(span, Path(span[1])), text), encoding="utf-8")


def write_handout(target: Path, private: list[Path]) -> None:
    """It appears whole or not at all, and never in the place of anything."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise WeftError(f"{target} exists and is not an empty folder; name a new one, "
                        "since it may have somebody's answers in it")
    target = target.resolve()
    if any(target.is_relative_to(ROOT / name) for name in TOP):
        raise WeftError(f"{target} is inside what would be copied; name a folder elsewhere")
    references = [exercise.reference for machine in ("x86_64", "aarch64")
                  for exercise in all_exercises(machine) if exercise.reference]
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        tree = Path(scratch, "handout")
        copy_tree(tree, {path.resolve() for path in (*private, *references)})
        for page in tree.rglob("*.md"):
            unlink_withheld(tree, page)
        tree.rename(target)  # This too fails if the target has come to hold anything.
