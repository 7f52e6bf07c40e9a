"""Between the drawing of each button and its click, the real server changes the entry."""

import pytest
from playwright.sync_api import expect

from helix.entry.merge import CONFLICT_TAG
from helix.ui import actions
from helix.writer.writer import Writer
from tests.support.page import control, freeze, press, run_jobs, said
from tests.support.processes import helix, ids_in, server
from tests.support.repository import write
from tests.support.transcripts import Chat, entries_in

THEIRS = "What the agent wrote meanwhile"


@pytest.fixture
def agent():
    with server() as tools:
        yield tools


@pytest.fixture
def ids(agent, reader, project):
    def store(text, **more):
        return ids_in(agent("store", text=text, terse=True, **more))[0]

    write(project, "tax.py", "def tax():\n    return 1\n")
    found = {
        "note": store("Deploys happen on Tuesdays"),
        "stale": store("Tax is one", source="tax.py:2"),
        "older": store("The mail timeout is 30 seconds"),
        "newer": store("The mail timeout is 60 seconds"),
        "rule": store("Use bun", when="always"),
        "shared": store("Fonts are subset"),
        "deleted": store("Builds are slow"),
        "linked": store("Payment webhooks are retried five times by the provider", topic="pay"),
        "merged": store("Carts expire after a day", topic="cart"),
    }
    store("The provider retries payment webhooks, with growing pauses", topic="hooks")
    store("A voucher is tied to one cart", topic="carts")
    store("Ships on Mondays", tags=CONFLICT_TAG, links=found["rule"])
    agent("edit", action="append", id=found["note"], text="At noon")
    agent("edit", action="delete", id=found["deleted"])
    helix("share", found["shared"], "--yes")
    Chat(reader).work().feed()
    write(project, "tax.py", "def tax():\n    return 2\n")
    run_jobs(reader)
    helix("hook", "session", input='{"session_id": "one"}')
    return found | {"episode": entries_in(reader)[0].id}


BUTTONS = [
    ("entry", "note", ["Edit", "Save"]),
    ("entry", "note", ["Supersede", "Save"]),
    ("entry", "note", ["Share", "Write the file"]),
    *(("entry", "note", [each]) for each in ("Mute", "Delete", "Restore this version")),
    *(("insights", "stale", [each]) for each in ("Still true", "Drop the source", "Delete")),
    ("insights", "stale", ["Change the source", "Save"]),
    *(("insights", "older", [each]) for each in ("Keep the older", "Keep the newer", "Both hold")),
    *(("insights", "linked", [each]) for each in ("Link", "Keep apart")),
    ("insights", "merged", ["Merge"]),
    ("rules", "rule", ["Mute"]),
    ("activity", "note", ["Mute"]),
    ("shared", "rule", ["Keep the second"]),
    ("shared", "shared", ["Unshare"]),
    ("conversations", "episode", ["Forget"]),
    ("deleted", "deleted", ["Restore"]),
]


def test_no_button_writes_over_what_it_has_not_shown(page, address, agent, ids, reader):
    for number, (view, name, labels) in enumerate(BUTTONS):
        page.goto("about:blank")
        page.goto(f"{address}#entry={ids[name]}" if view == "entry" else f"{address}#view={view}")
        region = page.locator(f"#{view}")
        within = region if view == "entry" else region.locator("article", has_text=ids[name])
        within = within.filter(has=page.get_by_role("button", name=labels[0], exact=True)).first
        if labels[1:]:
            control(within, labels[0]).click()
        last = control(page, labels[1]) if labels[1:] else control(within, labels[0])
        expect(last).to_be_visible()
        freeze(page)
        tagging = {"action": "tag", "tags": f"t{number}"}
        agent("edit", id=ids[name], **({"action": "restore"} if name == "deleted" else tagging))
        size = reader.refresh().view().size
        last.click()
        expect(page.get_by_role("dialog")).to_contain_text("This has changed")
        assert reader.refresh().view().size == size, (view, labels)
        page.evaluate("localStorage.clear()")
        run_jobs(reader)


@pytest.mark.parametrize("change", ["append", "revise", "delete", "supersede"])
def test_saving_shows_both_versions_and_keeps_the_draft(page, address, agent, change):
    [wanted] = ids_in(agent("store", text="The first text", terse=True))
    page.goto(f"{address}#entry={wanted}")
    press(page, "Edit")
    page.locator("textarea").fill("What I typed")
    if change == "supersede":
        agent("store", text=THEIRS, supersedes=wanted)
    else:
        agent("edit", action=change, id=wanted, **({} if change == "delete" else {"text": THEIRS}))
    press(page, "Save")
    now = "Deleted" if change == "delete" else THEIRS
    for text in ("This has changed", "The first text", now):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    page.keyboard.press("Escape")
    expect(page.locator("textarea")).to_have_value("What I typed")
    assert "What I typed" not in agent("topics", action="export")


def test_the_page_follows_the_store(page, address, agent):
    page.goto(address)
    expect(page.locator("#hits")).to_contain_text("Nothing is stored here yet")
    [wanted] = ids_in(agent("store", text=THEIRS, terse=True))
    expect(page.locator("#hits")).to_contain_text(THEIRS)
    agent("edit", action="delete", id=wanted)
    expect(page.locator("#hits")).to_contain_text("Nothing is stored here yet")


def test_undoing_stops_at_what_the_agent_wrote_between_two_steps(page, address, agent):
    [wanted] = ids_in(agent("store", text="The first text", terse=True))
    page.goto(f"{address}#entry={wanted}")
    press(page, "Edit")
    page.locator("textarea").fill("What I typed")
    press(page, "Save")
    said(page, "revised")
    agent("edit", action="append", id=wanted, text=THEIRS)
    expect(page.locator("#entry")).to_contain_text(THEIRS)
    press(page, "Mute")
    said(page, "muted")
    press(page, "Undo")
    said(page, "undone: muted")
    press(page, "Undo")
    expect(page.get_by_role("dialog")).to_contain_text("It cannot be undone now")
    assert THEIRS in agent("read", id=wanted)


def test_an_undo_names_only_what_its_own_action_wrote(agent, reader, monkeypatch):
    def add_and_be_overtaken(reader, order):
        done = actions._add(reader, order)
        agent("store", text=THEIRS, terse=True)
        agent("edit", action="append", id=done[1], text=THEIRS)
        return done

    monkeypatch.setitem(actions._ACTIONS, "add", add_and_be_overtaken)
    reply = actions.act(Writer(reader.refresh()), actions.Order("add", fields={"text": "Mine"}))
    assert list(reply["undo"].before) == [reply["id"]]
    with pytest.raises(actions.ChangedError):
        actions.act(Writer(reader.refresh()), reply["undo"])


@pytest.mark.parametrize("is_edited", [True, False])
def test_undoing_an_unshare_never_publishes_a_private_edit(agent, reader, is_edited):
    [wanted] = ids_in(agent("store", text="Fonts are subset", terse=True))
    helix("share", wanted, "--yes")
    if is_edited:
        agent("edit", action="append", id=wanted, text="A private remark")
    reply = actions.act(Writer(reader.refresh()), actions.Order("unshare", id=wanted))
    assert (reply["undo"] is None) == is_edited
