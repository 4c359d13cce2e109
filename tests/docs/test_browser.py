"""The book in Chromium, from file://."""

import base64
import io
import subprocess
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageStat
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait
from site_files import BOOK, HTML, LESSONS, name_of, page_of, parsed

WIDE, PHONE, PAPER = 1400, 375, 680
FIRST_LESSON = page_of(LESSONS[0])
LAYOUT = Path(__file__).with_name("layout.js").read_text("utf-8") + "return window.layout;"


class Reader:
    def __init__(self, driver):
        self.driver = driver
        self.until = WebDriverWait(driver, 60, poll_frequency=0.1).until

    def use(self, width, media="", scheme="light"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width == PHONE})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def open(self, page):
        self.driver.get(page.as_uri())

    def find(self, selector):
        return self.until(lambda driver: driver.find_element(By.CSS_SELECTOR, selector))

    def show(self, selector):
        element = self.find(selector)
        self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", element)
        return element

    def theme(self, selector):
        picture = Image.open(io.BytesIO(self.show(selector).screenshot_as_png))
        return "light" if ImageStat.Stat(picture.convert("L")).median[0] > 128 else "dark"

    def print(self, *converter):
        pdf = base64.b64decode(self.driver.execute_cdp_cmd("Page.printToPDF", {})["data"])
        return subprocess.run(converter, input=pdf, capture_output=True, check=True).stdout

    def search(self, query):
        """The results, once they are all there."""
        self.open(HTML / "index.html")
        self.find(".sidebar-search").send_keys(query, Keys.ENTER)
        self.until(lambda _: "finished" in self.find(".search-summary").text)
        return self.driver.find_elements(By.CSS_SELECTOR, "ul.search li")


@pytest.fixture
def reader(chromium):
    reader = Reader(chromium)
    reader.use(WIDE)
    yield reader
    chromium.switch_to.default_content()
    chromium.execute_script("localStorage.clear()")
    assert [entry for entry in chromium.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.mark.parametrize("page", BOOK, ids=name_of)
def test_tables_line_up_and_all_fits_on_a_desk_a_phone_and_paper(reader, page):
    reader.open(page)
    for width, media in ((WIDE, "screen"), (PHONE, "screen"), (PAPER, "print")):
        reader.use(width, media)
        layout = reader.driver.execute_script(LAYOUT)
        assert layout["cells"] == page.read_text("utf-8").count("<td")
        for fault in ("outOfLine", "stickingOut", "missingPictures"):
            assert layout[fault] == [], f"{fault} at {width} pixels"
    assert layout["scrolling"] == [], "paper does not scroll"
    assert layout["tallerThanPaper"] == []


def test_search_finds_a_subject(reader):
    first = reader.search("idle thread")[0].text
    assert first.startswith("07 ") and "//" not in first, "its excerpt is prose, and not a quote"


def test_search_finds_prose_shows_it_and_leads_to_its_section(reader):
    [result] = [result for result in reader.search("forged frame")
                if result.text.startswith("01 ")]
    assert result.find_element(By.TAG_NAME, "mark").text == "forged frame"
    result.find_element(By.TAG_NAME, "a").click()
    assert "forged frame" in reader.find("section:target").text


def test_search_finds_a_function_in_the_book_and_in_the_reference(reader):
    assert any("API reference" in result.text for result in reader.search("st_readv_resid"))
    reader.open(HTML / "reference/index.html")
    reader.find("#MSearchField").send_keys("sleep_for")
    results = reader.find("#MSearchResults")
    reader.until(lambda _: results.is_displayed())
    if results.tag_name == "iframe":  # before Doxygen 1.9.5
        reader.driver.switch_to.frame(results)
    reader.until(lambda _: "sleep_for" in reader.find("#SRResults").text)


def test_a_phone_wraps_source_so_that_it_need_not_be_scrolled(reader):
    reader.use(PHONE)
    reader.open(FIRST_LESSON)
    code = reader.find("#quote-2 + div pre")
    assert max(map(len, code.text.split("\n"))) > 80
    assert code.get_property("scrollWidth") == code.get_property("clientWidth")


def test_a_phone_has_the_contents(reader):
    reader.use(PHONE)
    reader.open(HTML / "index.html")
    link = reader.find('.sidebar-tree a[href*="02_"]')
    assert link.rect["x"] < 0
    reader.find(".nav-overlay-icon").click()
    reader.until(lambda _: link.rect["x"] >= 0)
    link.click()
    reader.until(lambda driver: driver.title.startswith("02 "))


@pytest.mark.parametrize("picture, scheme", [("two_stacks.svg", "light"), ("timeline.svg", "dark")])
def test_a_figure_enlarges(reader, picture, scheme):
    reader.use(WIDE, scheme=scheme)
    reader.open(FIRST_LESSON)
    figure = reader.show(f'img[src$="{picture}"]')
    figure.click()
    large = reader.find("dialog[open] img")
    assert large.get_attribute("src") == figure.get_attribute("src")
    assert large.size["width"] > 1.5 * figure.size["width"]
    reader.find("dialog button").click()
    reader.until(lambda driver: not driver.find_elements(By.TAG_NAME, "dialog"))


@pytest.mark.parametrize("picture", ["timeline.svg", "two_stacks.svg"])
def test_an_animation_runs_in_its_figure(reader, picture):
    reader.open(FIRST_LESSON)
    figure = f'figure:has(img[src$="{picture}"])'
    reader.show(f"{figure} summary").click()
    reader.driver.switch_to.frame(reader.show(f"{figure} iframe[src]"))
    forward = reader.find("#forward")
    reader.until(lambda _: "Loading" not in reader.find("body").text)
    before = reader.find("body").text
    forward.click()
    reader.until(lambda _: reader.find("body").text != before)


@pytest.mark.parametrize("system, other", [("light", "dark"), ("dark", "light")])
def test_prose_pictures_and_reference_follow_the_system_and_then_the_switch(reader, system, other):
    def themes():
        return set(map(reader.theme, ["article p", 'img[src$="two_stacks.svg"]',
                                      'img[src$="timeline.svg"]']))

    reader.use(WIDE, scheme=system)
    reader.open(FIRST_LESSON)
    assert themes() == {system}
    reader.show(".theme-toggle-content button").click()
    reader.until(lambda _: themes() == {other})
    reader.open(HTML / "reference/index.html")
    assert reader.theme(".contents p") == other


@pytest.mark.parametrize("block, copied", [
    ("#quote-2 + div", None), ("details .highlight-console", "make run-01")])
def test_code_is_copied_whole_and_a_transcript_as_its_commands(reader, block, copied):
    reader.open(FIRST_LESSON)
    reader.driver.execute_script("""
        document.querySelector("details:not(.live)").open = true;
        document.addEventListener("copy", (event) => window.copied = event.target.value);""")
    reader.show(f"{block} .copybtn").click()
    text = reader.until(lambda driver: driver.execute_script("return window.copied"))
    assert text.strip() == (copied or reader.find(f"{block} pre").text)


@pytest.mark.parametrize("page", ["index.html", "reference/index.html"])
def test_the_dark_theme_prints_as_the_light_one_does(reader, page):
    def first_sheet():
        reader.open(HTML / page)
        return Image.open(io.BytesIO(reader.print("pdftoppm", "-gray", "-singlefile", "-")))

    light = first_sheet()
    reader.open(HTML / "index.html")
    reader.show(".theme-toggle-content button").click()
    assert ImageStat.Stat(ImageChops.difference(light, first_sheet())).mean[0] < 0.1
    assert reader.theme(".contents p, article p") == "dark"


def test_print_has_every_line_of_code_with_the_answers(reader):
    reader.open(FIRST_LESSON)
    lines = [line for pre in parsed(FIRST_LESSON).select("pre") for line in pre.text.split("\n")]
    printed = reader.print("pdftotext", "-raw", "-", "-").decode()
    assert "main: back again" in lines
    assert [line for line in lines if "".join(line.split()) not in "".join(printed.split())] == []
    assert not reader.find("details:not(.live)").get_attribute("open")
