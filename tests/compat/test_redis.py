"""hiredis, unmodified, made concurrent by the hooks."""

import pytest


@pytest.mark.parametrize("linking", ["static", "shared"])
def test_a_hundred_hiredis_requests_wait_at_once_on_one_os_thread(run, serve, linking):
    port = serve(["redis-server", "--bind", "127.0.0.1", "--port", "{port}", "--save", ""])
    result = run(f"redis_clients_{linking}", port)
    assert (result.returncode, result.stderr) == (0, "")
    assert sorted(result.stdout.splitlines()) == sorted(
        f"client {n} got value{n}" for n in range(100))
