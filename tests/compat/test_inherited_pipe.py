"""st.h leaves alone the flags of a pipe that others hold."""

import os


def test_an_inherited_pipe_stays_blocking(run):
    ends = os.pipe()
    result = run("inherited_pipe", ends[0], pass_fds=ends[:1])
    for end in ends:
        os.close(end)
    assert (result.returncode, result.stdout) == (0, "timed out, blocking\n")
