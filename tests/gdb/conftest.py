import subprocess

import pytest

from driver import BUILD, EMULATED, ROOT


def pytest_configure(config):
    config.addinivalue_line("markers", "native: needs something that qemu's stub cannot do")


def pytest_collection_modifyitems(items):
    if EMULATED:
        items[:] = [item for item in items if not item.get_closest_marker("native")]


@pytest.fixture(scope="session", autouse=True)
def cross_build():
    if EMULATED:
        subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, "-G", "Ninja", "-DWEFT_TESTS=OFF",
                        "--toolchain", ROOT / "tests/matrix/aarch64.cmake",
                        f"-DCMAKE_PROJECT_weft_INCLUDE={ROOT}/tests/gdb/programs.cmake"],
                       check=True)
        subprocess.run(["cmake", "--build", BUILD, "-j2", "--target", "gdb_programs",
                        *(f"step0{number}" for number in range(1, 7))], check=True)
