"""Fixtures that the Python tests of every area can use."""

import pytest


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    """A Selenium driver for headless Chromium. `get_log("browser")` gives the page's errors."""
    from browser import start_chromium  # Here, so that other tests do not need Selenium.

    with start_chromium(tmp_path_factory.mktemp("chromium")) as driver:
        yield driver


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    """A Selenium driver for headless Firefox, with the commands that `browser.Marionette` lists."""
    from browser import start_firefox

    with start_firefox(tmp_path_factory.mktemp("firefox")) as driver:
        yield driver


@pytest.fixture(params=["chromium", "firefox"])
def each_browser(request):
    """Runs a test in both."""
    return request.getfixturevalue(request.param)
