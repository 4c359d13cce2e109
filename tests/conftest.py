"""Fixtures that the Python tests of every area can use."""

import os
import shutil

import pytest


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    """A Selenium driver for headless Chromium. `get_log("browser")` gives the page's errors."""
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    programs = {name: shutil.which(name) for name in ("chromium", "chromedriver")}
    assert all(programs.values()), "the page tests need the packages chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location = programs["chromium"]
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-dev-shm-usage", "--window-size=1400,900",
                 f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"):
        options.add_argument(flag)
    if os.geteuid() == 0:  # Chromium refuses to start as root with its sandbox on.
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(programs["chromedriver"]), options=options)
    yield driver
    driver.quit()
