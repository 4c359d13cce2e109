"""The page of `weft xray`, in Chromium and Firefox."""

import pytest
from browser import open_framed
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from driver import ARM, record

SHOWN = """const [figure, ...more] = document.querySelectorAll("figure:not([hidden])");
return {count: 1 + more.length, hash: location.hash,
        texts: [...figure.querySelectorAll("text, small")].map(t => t.textContent),
        line: document.querySelector("[aria-current]").textContent,
        arrow: [...figure.querySelectorAll(":scope > svg")].findIndex(e => e.querySelector(".sp"))};
"""
MEASURED = """const figure = document.querySelector("figure:not([hidden])");
const texts = [...figure.querySelectorAll("text")].filter(t => t.getBoundingClientRect().width);
const page = document.documentElement;
return {smallest: Math.min(...texts.map(t => t.getAttribute("font-size") * t.getScreenCTM().a)),
        bottom: Math.max(...texts.map(t => t.getBoundingClientRect().bottom)),
        footer: document.querySelector("footer").getBoundingClientRect().top,
        sideways: page.scrollWidth > page.clientWidth,
        paper: getComputedStyle(document.body).backgroundColor,
        cell: getComputedStyle(figure.querySelector("rect.paper")).fill};"""


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A page and its steps. Switch 7 leaves the thread whose name is markup."""
    page = tmp_path_factory.mktemp("xray") / "a page.html"
    return page, record(page.parent, "zoo_O2", "--switch=7", "-o", page)["steps"]


def test_keys_step_through_the_recording(each_browser, recorded):
    browser, (page, steps) = each_browser, recorded
    moved = next(n for n, step in enumerate(steps) if "moved" in step["landmarks"])
    browser.get(page.as_uri())

    def expect(number):
        shown, step = browser.execute_script(SHOWN), steps[number]
        assert (shown["count"], shown["hash"]) == (1, f"#{number}")
        assert shown["line"] == (step["instruction"] or "(entering)")
        assert {step["place"], *(each["value"] for each in step["registers"]),
                *(slot["value"] for panel in step["panels"] for slot in panel["stack"])} \
            <= set(shown["texts"])
        return shown["arrow"]

    def press(*keys):
        ActionChains(browser).send_keys(*keys).perform()

    assert expect(0) == 1
    press(Keys.LEFT, Keys.RIGHT, Keys.RIGHT)
    expect(2)
    press("m")
    assert expect(moved) == 2
    press(Keys.LEFT)
    assert expect(moved - 1) == 1
    press(Keys.END, Keys.RIGHT)
    expect(len(steps) - 1)
    browser.find_element(By.ID, "back").click()
    expect(len(steps) - 2)
    browser.find_elements(By.CSS_SELECTOR, "#listing button")[5].click()
    browser.refresh()
    expect(5)

    assert '</script><b>"&' in browser.find_element(By.TAG_NAME, "h1").text
    assert browser.find_elements(By.TAG_NAME, "b") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.name == "firefox" or browser.get_log("browser") == []


@pytest.mark.parametrize("width, height, scheme, smallest", [
    (1280, 720, "light", 12.5), (390, 800, "dark", 10)])
def test_it_can_be_read_on_a_projector_and_a_phone(each_browser, recorded, width, height, scheme,
                                                   smallest):
    open_framed(each_browser, recorded[0], width, height, scheme, "#3")
    seen = each_browser.execute_script(MEASURED)
    assert seen["smallest"] >= smallest and not seen["sideways"]
    assert seen["paper"] == seen["cell"] and ("255" in seen["paper"]) == (scheme == "light")
    if width > height:  # aarch64 has too many registers for one screen.
        assert 0.8 * height < seen["bottom"] and (ARM or seen["bottom"] < seen["footer"])
