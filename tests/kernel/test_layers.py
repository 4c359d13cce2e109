"""The kernel's shape: what each layer may include, and how long the core is."""

import os
import re
from pathlib import Path

KERNEL = Path(os.environ["WEFT_SOURCE_DIR"]) / "src/weft"
LAYERS = os.environ["WEFT_LAYERS"].split(",") + ["hooks", "posix"]
CORE = ["base", "context", "stack", "sched", "timer", "sync", "poll", "io"]
INCLUDE = re.compile(r'^\s*#\s*include\s*(?:<weft/([^>]+)>|"([^"]+)")', re.MULTILINE)


def files_of(layer):
    return list((KERNEL / layer).rglob("*.[ch]*"))


def lines_of(*layers):
    return sum(path.read_text().count("\n") for layer in layers for path in files_of(layer))


def violations(layer, source):
    allowed = LAYERS[:LAYERS.index(layer) + 1]
    if "runtime" in allowed[:-1]:
        allowed.append("weft.hpp")  # the umbrella, which reaches as far as runtime
    return [path or quoted for path, quoted in INCLUDE.findall(source)
            if quoted or path.split("/")[0] not in allowed]


def test_every_folder_is_a_layer():
    assert {folder.name for folder in KERNEL.iterdir() if folder.is_dir()} == set(LAYERS)


def test_no_layer_includes_a_later_one():
    found = {str(path): violations(layer, path.read_text())
             for layer in LAYERS for path in files_of(layer)}
    assert len(found) > len(LAYERS)
    assert {path: includes for path, includes in found.items() if includes} == {}


def test_a_violation_would_be_seen():
    source = '#include <weft/timer/wait.hpp>\n#include <weft/weft.hpp>\n#include "../io/file.hpp"\n'
    assert len(violations("sched", source + "#include <weft/base/list.hpp>\n")) == 3


def test_only_the_trace_comes_before_any_of_the_core():
    assert set(LAYERS[:len(CORE) + 1]) == {*CORE, "trace"}


def test_the_scheduler_and_what_it_stands_on_know_nothing_of_what_plugs_in():
    later = re.compile(r"coroutine|shared.stack|evict|hook(?!ed)|mutex|joiner|joinable|sanitiz|"
                       r"valgrind", re.IGNORECASE)
    found = {str(path): later.findall(path.read_text())
             for layer in ("base", "stack", "sched") for path in files_of(layer)}
    assert {path: words for path, words in found.items() if words} == {}


def test_a_student_can_read_it():
    assert 200 < lines_of("sched") <= 400
    assert lines_of("sched") < lines_of(*CORE) <= 3000
