"""Between the drawing of each button and its click, the real server changes the entry."""

import pytest
from playwright.sync_api import expect

from helix.entry.merge import CONFLICT_TAG
from tests.support.page import control, freeze, press, run_jobs
from tests.support.processes import helix, ids_in
from tests.support.repository import write
from tests.support.transcripts import Chat, entries_in

THEIRS = "What the agent wrote meanwhile"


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
        "rule": store("Use bun", when="run:npm"),
        "shared": store("Fonts are subset"),
        "lesson": store("Run the linter first", lesson="procedure"),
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
    ("entry", "note", ["Rename its topic", "Save"]),
    ("entry", "note", ["Share", "Write the file"]),
    *(("entry", "note", [each]) for each in ("Mute", "Delete", "Restore this text")),
    ("entry", "note", ["Move to the global store"]),
    ("lessons", "lesson", ["Make it a rule", "Save"]),
    *(("insights", "stale", [each]) for each in ("Still true", "Drop the source", "Delete")),
    ("insights", "stale", ["Change the source", "Save"]),
    *(("insights", "older", [each]) for each in ("Keep the older", "Keep the newer", "Keep both")),
    *(("insights", "linked", [each]) for each in ("Link", "Keep apart")),
    ("insights", "merged", ["Merge"]),
    *(("rules", "rule", [each]) for each in ("Mute", "Make it hold")),
    ("activity", "note", ["Mute"]),
    ("shared", "rule", ["Keep both"]),
    ("shared", "shared", ["Unshare"]),
    ("conversations", "episode", ["Forget this episode"]),
    ("deleted", "deleted", ["Restore"]),
]


def test_no_button_writes_over_what_it_has_not_shown(page, address, agent, ids, reader):
    for view, name, labels in BUTTONS:
        page.goto("about:blank")
        page.goto(f"{address}#entry={ids[name]}" if view == "entry" else f"{address}#view={view}")
        within = page.locator(f"#{view}")
        if view == "entry":
            within.get_by_text("More actions").click()
        else:
            has_button = page.get_by_role("button", name=labels[0], exact=True)
            within = within.locator("article", has_text=ids[name], has=has_button).first
        if labels[1:]:
            press(within, labels[0])
        last = control(page, labels[1]) if labels[1:] else control(within, labels[0])
        expect(last, f"{view}: {labels}").to_be_visible()
        freeze(page)
        appending = {"action": "append", "text": THEIRS}
        agent("edit", id=ids[name], **({"action": "restore"} if name == "deleted" else appending))
        size = reader.refresh().view().size
        last.click()
        expect(page.get_by_role("dialog")).to_contain_text("This has changed")
        assert reader.refresh().view().size == size, (view, labels)
        if name != "deleted":
            agent("edit", action="restore", id=ids[name])
            run_jobs(reader)


def test_the_page_follows_the_store(page, address, agent):
    page.goto(f"{address}#view=memory")
    expect(page.locator("#hits")).to_contain_text("Nothing is stored")
    [wanted] = ids_in(agent("store", text=THEIRS, terse=True))
    expect(page.locator("#hits")).to_contain_text(THEIRS)
    agent("edit", action="delete", id=wanted)
    expect(page.locator("#hits")).to_contain_text("Nothing is stored")
