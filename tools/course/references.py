"""Checks that the links, paths, make targets and names in a page's prose exist."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from course import markdown
from course.step import ROOT
from course.symbols import read_source

SOURCE_SUFFIXES = (".S", ".c", ".cpp", ".h", ".hpp", ".py", ".txt", ".mk")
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


def anchors(path: Path) -> set[str]:
    """Those of a page's headings."""
    return set(map(markdown.anchor_of, markdown.headings(read_source(path))))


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


def faults(path: Path, text: str, foreign: set[str]) -> Iterator[tuple[int, str]]:
    """Each broken reference in the text of the page at `path`, with its line."""
    for line, link in markdown.links(text):
        if not link_is_good(path, link):
            yield line, f"the link {link} leads nowhere"
    for line, span in markdown.code_spans(text):
        for fault in span_faults(span, foreign):
            yield line, fault
