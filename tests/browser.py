"""Starts headless Chromium, for tests and benchmarks."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def start_chromium(profile):
    """A Selenium driver, to use in a `with`. Chromium keeps its files in the folder `profile`."""
    programs = {name: shutil.which(name) for name in ("chromium", "chromedriver")}
    assert all(programs.values()), "the page tests need the packages chromium and chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location = programs["chromium"]
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-dev-shm-usage", "--window-size=1400,900",
                 f"--user-data-dir={profile}"):
        options.add_argument(flag)
    if os.geteuid() == 0:  # Chromium refuses to start as root with its sandbox on.
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(programs["chromedriver"]), options=options)
