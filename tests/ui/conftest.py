import shutil
import subprocess

import pytest

from tests.support.processes import HELIX


@pytest.fixture
def address():
    """The address that a running `helix ui` printed first."""
    with subprocess.Popen([HELIX, "ui", "--no-browser"], stdout=subprocess.PIPE, text=True) as ui:
        yield ui.stdout.readline().strip()
        ui.terminate()


@pytest.fixture
def page(address):
    """A Chromium page that fails its test on a script error or a request to anywhere else."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        size = {"width": 1440, "height": 860}
        page, faults = browser.new_page(viewport=size, timezone_id="Asia/Tokyo", locale="en-GB"), []
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        yield page
        browser.close()
    assert faults == []
