"""A clone made on Windows, and what VS Code is told to do."""

import json
import os
import shutil
import subprocess
from pathlib import Path

SOURCE = Path(os.environ["WEFT_SOURCE_DIR"])
BUILD = Path(os.environ["WEFT_BUILD_DIR"])


def test_a_checkout_on_windows_changes_no_byte(tmp_path):
    names = [".gitattributes", "Makefile", "tools/setup/setup.sh", "tools/bin/weft",
             "tests/tools/released/format-1.trace"]
    git = ["git", "-C", tmp_path, "-c", "core.autocrlf=true"]
    for name in names:
        shutil.copy(SOURCE / name, tmp_path)
    for words in ["init", "-q"], ["add", "."], ["checkout-index", "-a", "--prefix=clone/"]:
        subprocess.run([*git, *words], check=True)
    for name in names:
        assert (tmp_path / "clone" / Path(name).name).read_bytes() == (SOURCE / name).read_bytes()


def test_the_launch_configuration_debugs_the_open_step(tmp_path):
    def read(name):
        text = (SOURCE / ".vscode" / name).read_text()
        for old, new in [("${workspaceFolder}/build", tmp_path), ("${workspaceFolder}", SOURCE),
                         ("${relativeFile}", "steps/07_sleep/README.md")]:
            text = text.replace(old, str(new))
        return json.loads(text)

    [launch], [task] = read("launch.json")["configurations"], read("tasks.json")["tasks"]
    assert launch["preLaunchTask"] == task["label"]
    # The step is built already, and other tests are running from that folder.
    (tmp_path / "steps").symlink_to(BUILD / "steps")
    subprocess.run([task["command"], *task["args"], f"BUILD={tmp_path}", "--assume-old=build-07"],
                   cwd=SOURCE, check=True)
    assert Path(launch["envFile"]).read_text() == "WEFT_CLOCK=virtual\n"

    typed = [*(each["text"] for each in launch["setupCommands"]),
             f"-file-exec-and-symbols {json.dumps(launch['program'])}",
             "weft break-switch 2", "-exec-run", '-interpreter-exec console "weft threads"']
    said = subprocess.run(["gdb", "-nx", "--interpreter=mi"], input="\n".join(typed) + "\n",
                          capture_output=True, text=True, timeout=120).stdout
    assert "^error" not in said and "waits for" in said, said
