"""The keyboard alone, small windows, local dates, and WCAG AA as axe-core checks it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.page import control, drawn, field, press, run_jobs
from tests.support.processes import helix
from tests.support.repository import commit, write
from tests.support.transcripts import ENDING, REQUEST, Chat

AXE = Path(__file__).parents[2] / ".tools/node_modules/axe-core/axe.min.js"
VIEWS = "lessons rules memory conversations insights shared deleted writer activity drafts problems"
MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
LONG_PATH = "services/" + "very-long-folder-name/" * 5 + "tax.py"


@pytest.fixture
def full(call, reader, project):
    """Something for every view, at every level, with markup. Gives the id of a long note."""
    write(project, LONG_PATH, "def tax():\n    return 1\n")
    write(project, "AGENTS.md", f"Never push to main {MARKUP}.\n")
    commit(project)
    for days in (5, 30, 100, 400):
        call("store", text=f"The mail timeout is {days} seconds {MARKUP}", date=f"{days} days ago")
    call("store", text=f"Use bun {MARKUP}", when="always")
    call("store", text=f"Lint first {MARKUP}", lesson="procedure", date="9 days ago")
    call("batch", entries=[{"text": f"Old {n}", "date": "2020-01-01"} for n in range(30)])
    call("store", text="Tax is one", source=f"{LONG_PATH}:2")
    call("edit", action="delete", id=call("store", text=MARKUP).entries[0].entry.id)
    long = call("store", text="A line\n" * 200, date="2026-03-14T20:00Z").entries[0].entry.id
    helix("share", long, "--yes")
    call("edit", action="append", id=long, text=MARKUP)
    Chat(reader).work(REQUEST + MARKUP, MARKUP + ENDING).feed()
    write(project, LONG_PATH, f"def tax():\n    return 2  # {MARKUP}\n")
    helix("hook", "session", input='{"session_id": "one"}')
    run_jobs(reader)
    return long


def open_view(page, address, view, more=""):
    page.goto("about:blank")
    page.goto(f"{address}#view={view}{more}")
    drawn(page)
    assert page.locator("main img, aside img, body script").count() == 0


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_in_any_view(page, address, full, theme):
    if not AXE.exists():
        pytest.skip("needs axe-core: npm install --prefix .tools axe-core")

    def violations():
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run()")["violations"]
        return [(each["id"], each["nodes"][0]["html"][:200]) for each in found]

    page.emulate_media(color_scheme=theme)
    for view in VIEWS.split():
        open_view(page, address, view, f"&entry={full}")
        assert violations() == [], view
    press(page, "Edit")
    expect(page.locator("textarea")).to_be_focused()
    assert violations() == []
    press(page, "Keys")
    assert violations() == []


@pytest.mark.parametrize("width", [375, 420])
def test_in_a_small_window_nothing_is_cut_off_and_an_entry_opens_in_view(
    page, address, full, width
):
    page.set_viewport_size({"width": width, "height": 700})
    beyond = """[...document.querySelectorAll("button, select, td, pre, li, p")]
        .filter((each) => each.getBoundingClientRect().right > innerWidth)
        .map((each) => each.outerHTML)"""
    for view in VIEWS.split():
        open_view(page, address, view)
        assert page.evaluate(beyond) == []
    press(page, "Memory")
    page.locator("#hits .card").nth(5).click()
    expect(page.locator("#entry h2")).to_be_in_viewport()
    expect(page.locator("#entry")).to_be_focused()
    assert page.evaluate(beyond) == []

    place = page.url
    for key in ("2", "/", "Shift+Tab", "ArrowDown", *["Tab"] * 20):
        page.keyboard.press(key)
        assert not page.evaluate("Boolean(document.activeElement.closest('main, header'))"), key
    assert page.url == place
    page.locator("#entry").press("Escape")
    expect(page.locator("#hits .card").nth(5)).to_be_focused()


def test_a_date_is_the_local_one(page, address, full):
    page.goto(f"{address}#entry={full}")
    expect(page.locator("#entry dl")).to_contain_text("15 Mar 2026, 05:00")


def test_the_keyboard_alone_will_do(page, address, full, reader):
    keys, entry = page.keyboard, page.locator("#entry")
    open_view(page, address, "memory")
    keys.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Show Conversations")
    keys.press("Escape")
    keys.press("/")
    keys.type(full)
    expect(page.locator("#hits .card")).to_have_count(1)
    for key in ("ArrowDown", "Enter"):
        keys.press(key)
    expect(entry).to_contain_text("A line")
    keys.press("ArrowDown")
    expect(entry).not_to_have_js_property("scrollTop", 0)
    for key in (*["Tab"] * 3, "Enter"):
        keys.press(key)
    expect(control(page, "Unmute")).to_be_focused()
    keys.press("u")
    expect(control(page, "Mute")).to_be_focused()
    keys.press("Escape")
    expect(page.locator("#hits .card")).to_be_focused()
    keys.press("n")
    expect(field(page, "Text")).to_be_focused()
    keys.type("Typed with no mouse")
    keys.press("Control+Enter")
    expect(entry.locator(".text")).to_have_text("Typed with no mouse")
    expect(entry).to_be_focused()


def test_a_key_counts_as_soon_as_a_dialog_has_closed(page, address):
    open_view(page, address, "rules")
    press(page, "Keys")
    # The browser reports the closing only in a later task, which a key may overtake.
    page.get_by_role("dialog").evaluate("""(dialog) => {
      dialog.close();
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "/", bubbles: true }));
    }""")
    expect(page.get_by_label("Search")).to_be_focused()
