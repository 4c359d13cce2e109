"""Starts headless Chromium or Firefox, for tests and benchmarks."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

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
                 "--disable-dev-shm-usage", "--window-size=1400,1000",
                 f"--user-data-dir={profile}"):
        options.add_argument(flag)
    if os.geteuid() == 0:  # Chromium refuses to start as root with its sandbox on.
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(programs["chromedriver"]), options=options)


class Marionette:
    """Hands Selenium's commands straight to Firefox, since Debian has no geckodriver."""

    COMMANDS = {
        "newSession": "NewSession", "get": "Navigate", "refresh": "Refresh", "getTitle": "GetTitle",
        "w3cExecuteScript": "ExecuteScript", "actions": "PerformActions",
        "findElement": "FindElement", "findElements": "FindElements",
        "getElementText": "GetElementText", "clickElement": "ElementClick",
        "switchToFrame": "SwitchToFrame", "screenshot": "TakeScreenshot"}

    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()  # Its greeting.

    def receive(self):
        size = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(size)))

    def execute(self, command, parameters):
        if isinstance(parameters.get("id"), dict):  # A frame.
            parameters = {"element": next(iter(parameters["id"].values()))}
        message = json.dumps([0, 1, f"WebDriver:{self.COMMANDS[command]}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.receive()
        assert not error, error
        return result if isinstance(result, dict) and "value" in result else {"value": result}


@contextmanager
def start_firefox(profile):
    """As `start_chromium`, but the driver knows only the commands above."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "the page tests need the package firefox-esr"
    # Any free port will do; Firefox writes down the one that it gets. It stays off the network.
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n'
                                     'user_pref("network.dns.disabled", true);\n')
    port = profile / "MarionetteActivePort"
    with subprocess.Popen([program, "--headless", "--marionette", "--no-remote", "--profile",
                           profile, "--width=1400", "--height=1000"], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL, env=os.environ | {"HOME": profile}) as firefox:
        try:
            while not (port.exists() and port.read_text()):
                assert firefox.poll() is None, "Firefox did not start"
                time.sleep(0.05)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 300) as connection:
                yield webdriver.Remote(Marionette(connection), options=webdriver.FirefoxOptions())
        finally:
            firefox.terminate()


def open_framed(driver, path, width, height, scheme="light", place=""):
    """Opens a page in a frame of that size and colour scheme, and gives it the keyboard."""
    outer = path.with_name(f"{width} {scheme} frame.html")
    outer.write_text(f'<!DOCTYPE html><body style="margin: 0"><iframe src="{path.as_uri()}{place}" '
                     f'width="{width}" height="{height}" '
                     f'style="display: block; border: 0; color-scheme: {scheme}"></iframe>')
    driver.get(outer.as_uri())
    frame = driver.find_element("tag name", "iframe")
    driver.execute_script("arguments[0].focus()", frame)
    driver.switch_to.frame(frame)
