"""Checks that the links, paths, make targets and names in a page's prose exist."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from course import markup
from course.step import ROOT
from course.symbols import read_source

SOURCE_SUFFIXES = (".S", ".c", ".cpp", ".h", ".hpp", ".py", ".txt", ".mk")
CODE_SPAN = re.compile(r"`([^`]+)`")
# A word that has _ in it, or :: or () after it, or :: before it.
NAME = re.compile(r"\b\w*_\w*|\w+(?=::|\(\))|(?<=::)\w+")


@cache
def known_words() -> frozenset[str]:
    """Every word in the project's code and in the names of its files."""
    paths = [path for folder in ("asm", "src", "steps", "tools")
             for path in (ROOT / folder).rglob("*") if path.suffix in SOURCE_SUFFIXES]
    code = " ".join(f"{path.relative_to(ROOT)} {read_source(path)}" for path in paths)
    return frozenset(re.findall(r"\w+", code))


@cache
def make_targets() -> frozenset[str]:
    """The targets that `make help` mentions, with each step for NN and each bug for NAME."""
    files = [ROOT / "Makefile", *ROOT.glob("*/*.mk"), *ROOT.glob("*/*/*.mk")]
    text = "\n".join(read_source(file) for file in files)
    targets = {*re.findall(r"^([\w-]+):.*## ", text, re.MULTILINE),
               *re.findall(r"^## (\S+)", text, re.MULTILINE), *re.findall(r"[\w-]+-NN", text)}
    instances = [("NN", step.name[:2]) for step in ROOT.glob("steps/[0-9][0-9]_*")]
    instances += [("NAME", bug.name) for bug in ROOT.glob("steps/gallery/*")]
    return frozenset(targets | {target.replace(*pair) for target in targets for pair in instances})


def anchor_of(heading: str) -> str:
    """The anchor that a code host gives to a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def anchors(path: Path) -> set[str]:
    """Those of a page's headings."""
    headings = re.findall(r"^#+ (.*)", read_source(path), re.MULTILINE)
    return set(map(anchor_of, headings))


def link_is_good(page: Path, link: str) -> bool:
    """Links to other sites are not followed."""
    if "://" in link:
        return True
    file, _, anchor = unquote(link).partition("#")
    target = page.parent / file if file else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def span_faults(span: str, foreign: set[str]) -> Iterator[str]:
    """What a code span mentions that does not exist."""
    for target in re.findall(r"\bmake ([a-z][\w-]*)", span):
        if target not in make_targets():
            yield f"there is no make target {target}"
    for path in re.findall(r"(?<![\w/])(?:asm|docs|src|steps|tests|tools)/[\w./*-]*", span):
        if "NN" not in path and not any(ROOT.glob(path.rstrip("/."))):
            yield f"there is no file {path}"
    for name in NAME.findall(span):
        if name not in known_words() and name not in foreign and "NN" not in name:
            yield f"the code has no name {name}; if it is other software's, declare it foreign"


def faults(path: Path, page: markup.Page) -> Iterator[tuple[int, str]]:
    """Each broken reference, with its line."""
    foreign = {word for _, line in page.prose if line.startswith("<!-- foreign:")
               for word in re.findall(r"\w+", line)}
    for number, line in page.prose:
        for link in re.findall(r"\]\(([^)\s]+)\)", CODE_SPAN.sub("", line)):
            if not link_is_good(path, link):
                yield number, f"the link {link} leads nowhere"
        for span in CODE_SPAN.findall(line):
            for fault in span_faults(span, foreign):
                yield number, fault
