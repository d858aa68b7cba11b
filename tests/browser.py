"""The review server and a headless Firefox on it, for tests, benchmarks and the README's picture."""

import contextlib
import os
import threading
import time

from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from gift.review.server import ReviewServer
from gift.runtime.conda import conda_programs

# conda-forge's Firefox does not name the libraries that it needs. It plays H.264 and AAC through ffmpeg's.
_FIREFOX = ("firefox", "geckodriver", "gtk3", "alsa-lib", "ffmpeg=7.1")
_PREFERENCES = {"media.autoplay.default": 0, "network.dns.disabled": True}  # It may play, and may not call home.
_PATIENCE_SECONDS, _LOOK_SECONDS = 60, 0.45


@contextlib.contextmanager
def serving(folder, reviewer="tester"):
    with ReviewServer(str(folder), 0, reviewer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def browsing(url):
    with browser() as page:
        page.open(url)
        yield page


@contextlib.contextmanager
def browser():
    """Firefox comes from conda-forge into gift's cache, which needs no root."""
    programs, options = conda_programs(*_FIREFOX), webdriver.FirefoxOptions()
    options.binary_location = str(programs / "FirefoxApp" / "firefox")
    options.add_argument("-headless")
    options.enable_bidi = True
    for name, value in _PREFERENCES.items():
        options.set_preference(name, value)
    environment = os.environ | {"LD_LIBRARY_PATH": str(programs.parent / "lib")}
    with webdriver.Firefox(options, webdriver.FirefoxService(str(programs / "geckodriver"), env=environment)) as driver:
        page = Page(driver)
        page.resize(1360, 820)
        yield page


class Page:
    """What a reviewer does. The page redraws itself after each request, so looking for something waits for it."""

    def __init__(self, driver):
        self.driver = driver

    def wait_for(self, condition, what=""):
        wait = WebDriverWait(self.driver, _PATIENCE_SECONDS, 0.1, [StaleElementReferenceException])
        return wait.until(lambda _: condition(), what)

    def open(self, url):
        self.driver.get(url)
        self.look()

    def look(self):
        """For as long as the page wants a record seen before it is decided."""
        self.wait_for(lambda: self.evaluate("document.body.ariaBusy") == "false")
        time.sleep(_LOOK_SECONDS)

    def all(self, selector, text=""):
        found = self.driver.find_elements(By.CSS_SELECTOR, selector)
        return [element for element in found if element.is_displayed() and text in element.text]

    def find(self, selector, text=""):
        """The last visible element that matches and holds the text."""
        return self.wait_for(lambda: self.all(selector, text), f"no {selector} shows {text!r}")[-1]

    def select(self, selector, text):
        Select(self.find(selector)).select_by_visible_text(text)

    def press(self, keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(keys).perform()

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def resize(self, width, height):
        """The viewport, since a window cannot be as narrow as a phone."""
        size = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=size)
