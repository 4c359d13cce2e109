"""Uses the page of `weft view` through Selenium."""

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


class Page:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    @classmethod
    def open(cls, driver, path):
        driver.get(path.as_uri())
        WebDriverWait(driver, 60, 0.02).until(
            lambda _: driver.execute_script("return document.body.dataset.ready"))
        return cls(driver)

    def __getitem__(self, id):
        return self.driver.find_element(By.ID, id)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def pointer(self, event, lane):
        """Actions that begin with the mouse over a lane, at an event."""
        x, y = self.run(f"return [timeline.x({event}) - timeline.width / 2,"
                        f"        timeline.y({lane}) - timeline.height / 2]")
        return ActionChains(self.driver, duration=0).move_to_element_with_offset(
            self["timeline"], x, y)

    def choose_process(self, index):
        self["process"].find_elements(By.TAG_NAME, "option")[index].click()
