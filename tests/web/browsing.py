"""One headless Chromium for all the tests that drive the site as a visitor would.

Playwright and pytest-twisted each switch greenlets, so Playwright keeps to a thread of its own.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import wraps

from playwright.sync_api import sync_playwright

from tests.support import program

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}

_THREAD = ThreadPoolExecutor(1)


def on_thread(function, *arguments, **named):
    return _THREAD.submit(function, *arguments, **named).result()


def in_browser(test):
    """Any test that takes the `page` or `browser` fixture needs this."""
    return wraps(test)(lambda **fixtures: on_thread(test, **fixtures))


@contextmanager
def launched():
    path = program("chromium")
    playwright = on_thread(lambda: sync_playwright().start())
    try:
        browser = on_thread(playwright.chromium.launch, executable_path=path)
        yield browser
        on_thread(browser.close)
    finally:
        on_thread(playwright.stop)


def phone(browser):
    """A tab at a phone's width, with JavaScript off."""
    return on_thread(browser.new_page, viewport=PHONE, java_script_enabled=False)
