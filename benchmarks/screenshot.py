"""A picture of the review page: `python -m benchmarks.screenshot DIR FILE`."""

import sys
import time

from tests.browser import browsing, serving

if __name__ == "__main__":
    with serving(sys.argv[1]) as server, browsing(server.url) as page:
        page.select("[name=kind]", "joint")
        page.wait_for(lambda: page.all("#list li", "obama"))[0].click()
        time.sleep(4)
        page.driver.save_screenshot(sys.argv[2])
