"""Typing in WebKit, Safari's engine, which treats the focus, the caret and undo in its own way."""

import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

# WebKit leaves the shortcut to the application, as to Safari's Edit menu, and the driver's bare
# browser binds none. Like a menu, this runs WebKit's own undo unless the page took the key.
BIND_UNDO = """addEventListener("keydown", event => {
  if (event.ctrlKey && event.key === "z") {
    setTimeout(() => event.defaultPrevented || document.execCommand("undo"));
  }
}, {capture: true});"""
STALL_REQUESTS = "window.fetch = () => new Promise(() => {});"

# Selenium's own class for this driver makes a call that Selenium has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:setting remote_server_addr")


@pytest.fixture(scope="module")
def display():
    """A virtual screen, since WebKitGTK has no headless mode."""
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.skip("needs WebKitWebDriver and Xvfb: Debian's webkit2gtk-driver and xvfb")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1440x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def webkit(display, address, tmp_path):
    """A browser with a home of its own, so that no test finds another's drafts."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "webkit"), "DISPLAY": display}
    # Given the driver's path, Selenium never starts its manager, which downloads and reports use.
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
    with webdriver.WebKitGTK(service=service) as browser:
        browser.set_window_size(1440, 900)
        yield browser


def until(browser, condition, failure):
    """Wait until `condition` gives a true value, and give that value."""
    wait = WebDriverWait(browser, 30, 0.05, [StaleElementReferenceException])
    return wait.until(lambda _: condition(), failure)


def shown(browser, path):
    """The first visible element at an XPath, or None."""
    return next((e for e in browser.find_elements(By.XPATH, path) if e.is_displayed()), None)


def button(label):
    return f"//button[normalize-space()='{label}']"


def start_editing(browser):
    until(browser, lambda: shown(browser, button("Edit")), "there is no Edit button").click()


def type_keys(browser, *keys):
    """Send real key events to whatever has the focus."""
    ActionChains(browser, duration=0).send_keys(*keys).perform()


def undo(browser, box):
    text = box.get_property("value")
    ActionChains(browser).key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
    until(browser, lambda: box.get_property("value") != text, f"undo stops at {text!r}")


def text_box(browser):
    return until(browser, lambda: shown(browser, "//textarea"), "there is no text box")


def wait_for_hit(browser, text):
    def is_listed():
        return text in browser.find_element(By.ID, "hits").get_property("textContent")

    until(browser, is_listed, f"the list lacks {text}")


def test_the_caret_and_undo_outlive_a_write_by_the_agent(webkit, address, call, reader):
    [note] = call("store", topic="tools", text="Install with pnpm.").stored
    webkit.get(f"{address}#view=memory&entry={note}")
    webkit.execute_script(BIND_UNDO)
    start_editing(webkit)
    box = text_box(webkit)
    box.click()
    type_keys(webkit, Keys.END, " never npm", Keys.LEFT * len("npm"))

    call("edit", action="tag", id=note, tags=["node"])  # so that the open entry is drawn again too
    call("store", topic="mail", text="Mail is retried three times.")
    wait_for_hit(webkit, "Mail is retried")
    type_keys(webkit, "plain ")
    assert text_box(webkit).get_property("value") == "Install with pnpm. never plain npm"
    assert text_box(webkit) == box

    # How much typing one undo takes back is the browser's choice.
    while box.get_property("value") != "Install with pnpm.":
        undo(webkit, box)

    type_keys(webkit, Keys.END, " always")
    shown(webkit, button("Save")).click()
    wanted = "Install with pnpm. always"
    until(webkit, lambda: reader.refresh().view().get(note).text == wanted, "it was not saved")


def test_the_keys_that_follow_n_at_once_go_into_the_new_note(webkit, address, call):
    call("store", topic="tools", text="Install with pnpm.")
    webkit.get(f"{address}#view=memory")
    wait_for_hit(webkit, "Install with pnpm")
    webkit.execute_script(STALL_REQUESTS)  # or a quick answer would hide a form that waits for one
    type_keys(webkit, "n", "use bun")
    assert text_box(webkit).get_property("value") == "use bun"
