"""The site that `make docs` built works offline. `make check-docs` runs this."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

HTML = Path(os.environ["WEFT_BUILD_DIR"]).resolve() / "docs/html"
LOCAL_LINK = re.compile(r'<(?:a|img|script|link) [^>]*(?:href|src)="(?!https?:|javascript:)(.+?)"')


def test_links_in_the_course_and_manual_lead_somewhere():
    pages = [HTML / "index.html", *HTML.glob("steps*.html"), *HTML.glob("docs-*.html")]
    assert len(pages) > 40
    broken = []
    for page in pages:
        for link in LOCAL_LINK.findall(page.read_text("utf-8")):
            file, _, anchor = unquote(link).partition("#")
            target = HTML / (file or page.name)
            if not target.exists() or (anchor and f'"{anchor}"' not in target.read_text("utf-8")):
                broken.append((page.name, link))
    assert broken == []


def test_nothing_is_loaded_from_the_network():
    remote = re.compile(r'<(?:script|link|img)[^>]*(?:src|href)="https?:')
    assert [page for page in HTML.rglob("*.html") if remote.search(page.read_text("utf-8"))] == []


def test_search_finds_a_function(chromium):
    chromium.get((HTML / "index.html").as_uri())
    chromium.find_element(By.ID, "MSearchField").send_keys("sleep_for")
    wait = WebDriverWait(chromium, 20)
    frame = chromium.find_element(By.ID, "MSearchResults")
    wait.until(lambda _: frame.is_displayed())
    chromium.switch_to.frame(frame)
    assert wait.until(lambda driver: "sleep_for" in driver.find_element(By.TAG_NAME, "body").text)
