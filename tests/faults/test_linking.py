"""What the library's files claim, and how they load."""

import os
import platform
import subprocess
import sys
from pathlib import Path

SWITCH = Path(os.environ["WEFT_SOURCE_DIR"]) / "asm" / f"switch_{platform.machine()}.S"
HARDENING = {"x86_64": "-fcf-protection=full", "aarch64": "-mbranch-protection=standard"}


def claims(source, folder):
    """The notes of an object built with all the control-flow protection that there is."""
    subprocess.run([os.environ["CC"], HARDENING[platform.machine()], "-c", source, "-o",
                    folder / "object.o"], check=True)
    return subprocess.check_output(["readelf", "--notes", folder / "object.o"], text=True)


def test_the_switch_claims_no_protection_that_it_lacks(tmp_path):
    (tmp_path / "plain.c").write_text("void plain(void) {}\n")
    assert "feature:" in claims(tmp_path / "plain.c", tmp_path)
    assert "feature:" not in claims(SWITCH, tmp_path)


def test_the_shared_library_can_be_loaded_late_and_closed_again():
    plug_in = """if True:
        import _ctypes, ctypes, sys, threading
        def use():
            weft = ctypes.CDLL(sys.argv[1])
            print(weft.st_init(), weft.st_usleep(ctypes.c_ulonglong(1)))
            _ctypes.dlclose(weft._handle)  # before this OS thread ends, and its kernel is stopped
        thread = threading.Thread(target=use)
        thread.start()
        thread.join()
        import time
        time.sleep(0.05)"""
    command = [sys.executable, "-c", plug_in, os.environ["WEFT_SHARED_LIBRARY"]]
    assert subprocess.check_output(command, text=True) == "0 0\n"
