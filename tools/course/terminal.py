"""Types a lesson's commands on a terminal, so that they print what the reader will see."""

import os
import re
import signal
from pathlib import Path

import pexpect

from course.step import ROOT
from course.transcripts import GDB, SHELL
from weft.errors import WeftError

PATIENCE = 120  # seconds; generous, because the machine may be busy
ESCAPES = r"\x1b\[[0-9;?]*[A-Za-z]"
CHATTER = (r"^(\[Thread debugging using|Using host libthread_db|Reading symbols from"
           r"|warning: Error disabling address space|make(\[\d+\])?: \*\*\*).*\n")

# gdb gives a command no exit status, and a lesson should not record a mistake as the truth.
GDB_ERROR = re.compile(
    r"No symbol |Undefined .*command|is not being run|There is no member|No breakpoint number"
    r"|Error in sourced command|Python Exception|A syntax error|No stack\.|No frame ")


class Terminal:
    """A scratch copy of the top of the tree, made of links, and the command running in it."""

    def __init__(self, scratch: Path, build: Path, folder: str) -> None:
        self.scratch, self.build = scratch.resolve(), build
        self.step = folder[:2]
        self.has_twin = (build / "steps" / folder / f"step{self.step}_O2").exists()
        self.child: pexpect.spawn | None = None
        for name in ("Makefile", "asm", "docs", "src", "steps", "tests", "tools"):
            (scratch / name).symlink_to(ROOT / name)
        (scratch / "build").mkdir()
        for entry in build.iterdir():
            if entry.name != "plots":
                (scratch / "build" / entry.name).symlink_to(entry)
        self.environment = {
            "PATH": os.environ["PATH"], "HOME": str(scratch), "TMPDIR": str(scratch),
            "LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1",
            "MPLCONFIGDIR": str(build / "matplotlib"),  # or each lesson would list the fonts anew
            "MAKEFLAGS": "setup= prepare= compile=",  # everything is built already
        }

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def type(self, line: str, **variables: str) -> tuple[list[str], bool]:
        """Enters a line that starts with its prompt. Returns the output, and whether it failed."""
        if line.startswith(SHELL):
            self.close()
            self.child = pexpect.spawn(
                "bash", ["-c", line.removeprefix(SHELL)], cwd=self.scratch, echo=False,
                env=self.environment | variables, dimensions=(10_000, 100), timeout=PATIENCE,
                encoding="utf-8", codec_errors="replace")
            self.child.delaybeforesend = None
        elif self.child:
            self.child.sendline(line.removeprefix(GDB))
        else:
            raise WeftError(f"no gdb is running to take '{line}'")

        child = self.child
        ending = child.expect([pexpect.EOF, r"\(gdb\) \Z", r"\(y or \[?n\]?\) \Z", pexpect.TIMEOUT])
        output = self.tidy(child.before)
        if ending > 1:
            self.close()
            raise WeftError("\n".join([f"'{line}' hangs or asks a question, after:", *output]))
        if ending == 1:
            return output, any(GDB_ERROR.search(line) for line in output)
        self.child = None
        child.wait()
        child.ptyproc.delayafterclose = 0
        child.close()
        return output, child.exitstatus != 0

    def tidy(self, text: str) -> list[str]:
        """Plain lines, with paths as they are from the top of the tree."""
        text = re.sub(ESCAPES, "", text).replace("\r\n", "\n")
        text = re.sub(CHATTER, "", text, flags=re.MULTILINE)
        for path, short in ((self.build, "build/"), (self.scratch, ""), (ROOT, "")):
            text = text.replace(f"{path}/", short)
        lines = [line.rpartition("\r")[2].expandtabs().rstrip() for line in text.split("\n")]
        return "\n".join(lines).strip("\n").splitlines()

    def close(self) -> None:
        """Ends the running command. gdb's own program dies with it."""
        if self.child:
            os.killpg(self.child.pid, signal.SIGKILL)
            self.child.close(force=True)
            self.child = None
