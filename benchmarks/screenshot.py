"""A picture of the review page: `python -m benchmarks.screenshot DIR FILE`."""

import sys

from tests.browser import browsing, serving

if __name__ == "__main__":
    with serving(sys.argv[1]) as server, browsing(server.url) as page:
        page.select_option("[name=kind]", "joint")
        page.locator("#list li", has_text="obama").first.click()
        page.wait_for_timeout(4000)
        page.screenshot(path=sys.argv[2])
