"""The manual's programs build and run, and its links and make targets exist."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from course import markdown, references

SOURCE = Path(os.environ["WEFT_SOURCE_DIR"])
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
NOT_IN_THE_TREE = re.compile(r"ARCH|matrix-NAME|steps/mine")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_targets_exist(page):
    text = page.read_text("utf-8")
    links = [link for _, link in markdown.links(text)]
    assert [link for link in links if not references.link_is_good(page, link)] == []
    faults = [fault for _, span in markdown.code_spans(text)
              if not NOT_IN_THE_TREE.search(span) for fault in references.span_faults(span, set())]
    # The manual names much that belongs to other software, so only paths and targets are checked.
    assert [fault for fault in faults if fault.startswith("there is no")] == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("program", os.environ["WEFT_EXAMPLES"].split())
def test_example_runs(program, tmp_path):
    path = Path(os.environ["WEFT_BUILD_DIR"]) / "tests/docs" / program
    done = subprocess.run([path], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


OUT_OF_DESCRIPTORS_ONCE = """
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
int accept4(int fd, void* peer, void* size, int flags) {
  static int calls;
  return calls++ ? syscall(SYS_accept4, fd, peer, size, flags) : (errno = EMFILE, -1);
}
"""


def test_the_echo_server_outlasts_the_descriptor_limit(tmp_path):
    programs = Path(os.environ["WEFT_BUILD_DIR"]) / "tests/docs"
    [source] = [path for path in programs.glob("*api*.cpp") if ".accept()" in path.read_text()]
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "limit.so"],
                   input=OUT_OF_DESCRIPTORS_ONCE, text=True, check=True)
    done = subprocess.run([programs / source.stem], env={"LD_PRELOAD": "./limit.so"}, cwd=tmp_path,
                          capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("hello\n", "accept: Too many open files\n")
