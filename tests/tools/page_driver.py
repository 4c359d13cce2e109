"""Uses the page of `weft view` through Selenium."""

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


class Page:
    def __init__(self, driver):
        self.driver = driver

    def run(self, script, *arguments):
        """Runs a script as one of the page's own, which can see its variables in Firefox too."""
        return self.driver.execute_script("""
            const [text, ...given] = arguments, script = document.createElement("script");
            script.textContent = `window.test = function () { ${text} };`;
            document.body.append(script);
            script.remove();
            return window.test(...given);""", script, *arguments)

    @classmethod
    def open(cls, driver, path, place=""):
        driver.get(path.as_uri() + place)
        return cls.loaded(driver)

    @classmethod
    def loaded(cls, driver):
        WebDriverWait(driver, 60, 0.02).until(
            lambda _: driver.execute_script("return document.body.dataset.ready"))
        return cls(driver)

    def __getitem__(self, id):
        return self.driver.find_element(By.ID, id)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def lines(self, id):
        """The text of each entry of a list, whether or not it is scrolled into view."""
        return self.run("return [...byId(arguments[0]).children].map((e) => e.textContent)", id)

    def written(self):
        """Each text on the timeline, with its left and right edge."""
        return self.run("""
            const {pen} = timeline, texts = {};
            pen.fillText = (text, x) => {
              const {actualBoundingBoxLeft, actualBoundingBoxRight} = pen.measureText(text);
              texts[text] = [x - actualBoundingBoxLeft, x + actualBoundingBoxRight];
            };
            timeline.draw();
            delete pen.fillText;
            return texts;""")

    def pointer(self, event, lane):
        """Actions that begin with the mouse over a lane, at an event."""
        x, y = self.run(f"return [timeline.x({event}) - timeline.width / 2,"
                        f"        timeline.y({lane}) - timeline.height / 2]")
        return ActionChains(self.driver, duration=0).move_to_element_with_offset(
            self["timeline"], x, y)

    def choose_process(self, index):
        self["process"].find_elements(By.TAG_NAME, "option")[index].click()
