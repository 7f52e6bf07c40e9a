import os
import shutil

import pytest

from tests.support.page import WATCH_REQUESTS, serving
from tests.support.processes import server

LOOPBACK = "http://127.0.0.1:"


@pytest.fixture
def address():
    with serving() as address:
        yield address


@pytest.fixture
def agent():
    """The tools of a real server, beside the page."""
    with server() as tools:
        yield tools


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    """A Chromium window, which the tests of a file share, since it takes seconds to open.

    It lasts no longer than the file, because Playwright keeps an event loop running in this thread.
    """
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("chromium"))}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet, env=environment)
        size = {"width": 1440, "height": 860}
        window = browser.new_context(viewport=size, timezone_id="Asia/Tokyo", locale="en-GB")
        window.add_init_script(WATCH_REQUESTS)
        window.new_page()  # a window closes with its last tab
        yield window
        browser.close()


@pytest.fixture
def page(window, address):
    """A new tab that fails its test on a script error or a request to anywhere else."""
    page, faults = window.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda sent: sent.url.startswith(LOOPBACK) or faults.append(sent.url))
    yield page
    # A later test may get the same port, and must not find these drafts.
    stored = {"origin": address.rsplit("/", 2)[0], "storageTypes": "all"}
    window.new_cdp_session(page).send("Storage.clearDataForOrigin", stored)
    window.clear_cookies()
    page.close()
    assert faults == []
