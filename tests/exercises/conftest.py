import os
from pathlib import Path

import pytest

from course.grader.toolchain import Toolchain


@pytest.fixture(scope="session")
def build_dir():
    return Path(os.environ["WEFT_BUILD_DIR"])


@pytest.fixture(scope="session")
def toolchain(build_dir):
    return Toolchain(build_dir)
