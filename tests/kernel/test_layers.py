"""Each layer of the kernel includes only itself and earlier layers."""

import os
import re
from pathlib import Path

KERNEL = Path(os.environ["WEFT_SOURCE_DIR"]) / "src/weft"
LAYERS = os.environ["WEFT_LAYERS"].split(",") + ["hooks"]
INCLUDE = re.compile(r'^\s*#\s*include\s*(?:<weft/([^>]+)>|"([^"]+)")', re.MULTILINE)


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
             for layer in LAYERS for path in (KERNEL / layer).rglob("*.[ch]*")}
    assert len(found) > len(LAYERS)
    assert {path: includes for path, includes in found.items() if includes} == {}


def test_a_violation_would_be_seen():
    source = '#include <weft/timer/wait.hpp>\n#include <weft/weft.hpp>\n#include "../io/file.hpp"\n'
    assert len(violations("sched", source + "#include <weft/base/list.hpp>\n")) == 3
