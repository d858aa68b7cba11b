"""A picture of the review page: `python -m benchmarks.screenshot DIR FILE`."""

import sys
import time

from selenium.webdriver import Keys

from tests.browser import browsing, serving

if __name__ == "__main__":
    with serving(sys.argv[1], "your name") as server, browsing(server.url) as page:
        page.find("[name=search]").send_keys("change from neutral", Keys.ENTER)
        page.look()
        time.sleep(4)
        page.driver.save_screenshot(sys.argv[2])
