"""The page of `weft xray`, in Chromium."""

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from driver import record

SHOWN = """const [figure, ...more] = document.querySelectorAll("figure:not([hidden])");
return {count: 1 + more.length, texts: [...figure.querySelectorAll("text")].map(t => t.textContent),
        line: document.querySelector("[aria-current]").textContent, hash: location.hash,
        arrow: figure.querySelector(".sp").transform.baseVal[0].matrix.e};"""


def test_keys_step_through_the_recording(chromium, tmp_path):
    # Switch 7 leaves the thread whose name is markup.
    page = tmp_path / "a page.html"
    steps = record(tmp_path, "zoo_O2", "--switch=7", "-o", page)["steps"]
    moved = next(n for n, step in enumerate(steps) if "moved" in step["landmarks"])
    chromium.get(page.as_uri())

    def expect(number):
        shown, step = chromium.execute_script(SHOWN), steps[number]
        assert (shown["count"], shown["hash"]) == (1, f"#{number}")
        assert shown["line"] == (step["instruction"] or "(entering)")
        assert {step["place"], *(each["value"] for each in step["registers"]),
                *(slot["value"] for panel in step["panels"] for slot in panel["stack"])} \
            <= set(shown["texts"])
        return shown["arrow"]

    def press(*keys):
        ActionChains(chromium).send_keys(*keys).perform()

    left = expect(0)
    press(Keys.LEFT, Keys.RIGHT, Keys.RIGHT)
    expect(2)
    press("m")
    assert expect(moved) > left + 300
    press(Keys.LEFT)
    assert expect(moved - 1) == left
    press(Keys.END, Keys.RIGHT)
    expect(len(steps) - 1)
    chromium.find_element(By.ID, "back").click()
    expect(len(steps) - 2)
    chromium.find_elements(By.CSS_SELECTOR, "#listing button")[5].click()
    chromium.refresh()
    expect(5)

    assert '</script><b>"&' in chromium.find_element(By.TAG_NAME, "h1").text
    assert chromium.find_elements(By.TAG_NAME, "b") == []
    assert chromium.execute_script("return performance.getEntriesByType('resource')") == []
    assert chromium.get_log("browser") == []
