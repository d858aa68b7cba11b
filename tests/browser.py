"""The review server and a headless Chromium on it, for tests, benchmarks and the README's picture."""

import contextlib
import shutil
import threading

from gift.review.server import ReviewServer

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextlib.contextmanager
def serving(folder):
    with ReviewServer(str(folder), 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def browsing(url):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET) as browser:
        page = browser.new_page(viewport={"width": 1360, "height": 820})
        page.goto(url)
        page.wait_for_selector("#evidence button")
        yield page
