import os
import subprocess

import pytest

import weft

JOBS = os.environ["WEFT_BUILD_DIR"] + "/tests/policy/jobs"


@pytest.fixture
def jobs_program():
    return JOBS


@pytest.fixture
def run_jobs(tmp_path):
    """Runs (priority, arrival, work, sleep, work...) for each job, and returns the analysis."""
    def run(jobs, **settings):
        arguments = [",".join(map(str, (f"job{index}", *job))) for index, job in enumerate(jobs)]
        environment = {"WEFT_CLOCK": "virtual", "WEFT_TRACE": str(tmp_path / "t"),
                       "WEFT_TRACE_SIZE": "1M", **settings}
        subprocess.run([JOBS, *arguments], env=environment, check=True, timeout=60)
        return weft.load(tmp_path / "t").processes[0]
    return run
