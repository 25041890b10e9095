"""A stock Firefox, worked through Mozilla's Marionette, since Playwright needs a build of its own."""

import json
import os
import shutil
from contextlib import contextmanager
from unittest import mock

from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.browser import Lab

HOW_TO_GET = "Install Firefox, and put it on PATH or name it in KNN_LAB_FIREFOX."


def firefox_path():
    names = (os.environ.get("KNN_LAB_FIREFOX", ""), "firefox-esr", "firefox")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launch():
    """Marionette's new profile turns off updates and telemetry. Without DNS, nothing else is fetched either."""
    # A release build heeds the profile's dummy settings server only with this variable.
    with mock.patch.dict(os.environ, MOZ_REMOTE_SETTINGS_DEVTOOLS="1"):
        driver = Marionette(
            app="fxdesktop",
            bin=firefox_path(),
            port=0,
            headless=True,
            gecko_log="-",
            prefs={"network.dns.disabled": True},
        )
    try:
        driver.start_session()
        driver.set_window_rect(width=1366, height=860)
        yield driver
    finally:
        driver.cleanup()


class FirefoxLab:
    """The part of `Lab` that the main gestures need."""

    # These two only run a script, through `page.evaluate`.
    pixel, points = Lab.pixel, Lab.points

    def __init__(self, driver):
        self.driver, self.page = driver, self

    def evaluate(self, script, argument=None):
        """As in Playwright, the script is an expression or a function of the argument."""
        source = f"const it = ({script}); return typeof it === 'function' ? it({json.dumps(argument)}) : it;"
        return self.driver.execute_script(source, sandbox=None)

    def find(self, selector, by=By.CSS_SELECTOR):
        waiting = Wait(self.driver, timeout=90)
        return waiting.until(lambda driver: driver.find_elements(by, selector), message=f"No {selector}")[0]

    def settle(self, points=None):
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.find(".knn-map[data-idle=true]" + ("" if points is None else f"[data-points='{points}']"))
        return self

    def pick(self, label, option):
        frame = self.find(".knn-map").get_attribute("data-frame")
        self.find(f"[role=combobox][aria-label*='{label}']").click()
        self.find(f"//*[@role='option'][contains(., '{option}')]", By.XPATH).click()
        self.find(f".knn-map:not([data-frame='{frame}'])")
        return self.settle()

    def button(self, name):
        return self.find(f"//button[@aria-label='{name}' or normalize-space()='{name}']", By.XPATH)

    def press(self, *keys):
        """Hold the keys down in order, then let them go."""
        keyboard = self.driver.actions.sequence("key", "keyboard")
        for key in keys:
            keyboard.key_down(key)
        for key in reversed(keys):
            keyboard.key_up(key)
        keyboard.perform()
        return self.settle()

    def drag(self, start, *path):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*map(round, self.pixel(*start))).pointer_down()
        for place in path:
            mouse.pointer_move(*map(round, self.pixel(*place)), duration=150)
        mouse.pointer_up().perform()
        return self.settle()

    def click(self, x, y):
        return self.drag((x, y))

    def set_k(self, k):
        box = self.find(".knn-k [type=number]")
        box.send_keys(Keys.END, Keys.BACK_SPACE * len(box.get_property("value")), str(k))
        self.evaluate("document.activeElement.blur()")
        return self.settle()

    @property
    def k(self):
        return int(self.find(".knn-k [type=number]").get_property("value"))

    @property
    def query(self):
        boxes = self.driver.find_elements(By.CSS_SELECTOR, ".knn-fields input")
        return [float(box.get_property("value")) for box in boxes]

    @property
    def verdict(self):
        return self.find(".knn-verdict").text
