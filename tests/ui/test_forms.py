"""Forms and their drafts, with an agent writing beside them."""

import json

import pytest
from playwright.sync_api import expect

from helix.store.lock import hold
from tests.support.agent import Agent
from tests.support.page import (
    control,
    current_texts,
    field,
    note,
    press,
    rows,
    said,
    stored,
)
from tests.support.processes import ids_in
from tests.support.repository import write

THEIRS = "What the agent wrote meanwhile"


@pytest.mark.parametrize("change", ["append", "revise", "delete", "supersede", "supersede twice"])
def test_saving_shows_what_has_changed_and_saving_again_makes_the_current_fact(
    page, address, agent, reader, change
):
    [wanted] = ids_in(agent("store", text="The first text", tags="mail", terse=True))
    page.goto(f"{address}#entry={wanted}")
    press(page, "Edit")
    field(page, "Text").fill("What I typed")
    if change == "supersede twice":
        agent("store", text="A step between", supersedes=wanted)
    if change.startswith("supersede"):
        agent("store", text=THEIRS, supersedes=wanted)
    else:
        agent("edit", action=change, id=wanted, **({} if change == "delete" else {"text": THEIRS}))
    press(page, "Save")
    for text in (
        "This has changed",
        *(["has been deleted"] if change == "delete" else ["first text", THEIRS]),
    ):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    page.keyboard.press("Escape")
    expect(field(page, "Text")).to_have_value("What I typed")
    assert "What I typed" not in agent("topics", action="export")

    before = current_texts(reader)
    press(page, "Save")
    expect(page.locator("#entry > .text")).to_have_text("What I typed")
    assert current_texts(reader) == ["What I typed"]
    press(page, "Undo")
    said(page, "Undone")
    assert current_texts(reader) == before


def test_a_superseded_note_leads_to_the_current_one_and_is_not_edited(page, address, call):
    old = note(call, "The port is 1")
    note(call, "The port is 2", supersedes=old)
    page.goto(f"{address}#entry={old}")
    expect(page.locator("#entry > .text")).to_have_text("The port is 1")
    expect(control(page, "Edit")).to_have_count(0)
    press(page, "Open the current one")
    expect(page.locator("#entry > .text")).to_have_text("The port is 2")


def test_a_write_beside_a_form_leaves_its_caret_its_undo_and_an_imes_text(page, address, agent):
    [wanted] = ids_in(agent("store", text="Use pnpm.", terse=True))
    page.goto(f"{address}#view=memory&entry={wanted}")
    press(page, "Edit")
    page.keyboard.type(" Never npm")
    for _ in "npm":
        page.keyboard.press("ArrowLeft")
    browser = page.context.new_cdp_session(page)
    browser.send(
        "Input.imeSetComposition", {"text": "にほ", "selectionStart": 2, "selectionEnd": 2}
    )

    agent("edit", action="tag", id=wanted, tags="node")
    expect(page.locator("#entry dl")).to_contain_text("node")
    browser.send("Input.insertText", {"text": "日本"})
    page.keyboard.type(" ")
    expect(field(page, "Text")).to_have_value("Use pnpm. Never 日本 npm")
    for _ in "more steps than any browser takes":
        page.keyboard.press("Control+z")
    expect(field(page, "Text")).to_have_value("Use pnpm.")


def test_the_keys_that_follow_n_at_once_go_into_the_form(page, address, call, reader):
    page.goto(f"{address}#entry={note(call, 'The first text')}")
    press(page, "Mute")
    said(page, "Muted")
    size = reader.refresh().view().size
    page.keyboard.type("nuse bun")
    expect(field(page, "Text")).to_have_value("use bun")
    assert reader.refresh().view().size == size


def test_muting_while_editing_is_no_conflict_and_an_older_text_changes_nothing_else(
    page, address, agent, reader
):
    [wanted] = ids_in(agent("store", text="The first text", tags="old", terse=True))
    page.goto(f"{address}#entry={wanted}")
    press(page, "Edit")
    field(page, "Text").fill("The second text")
    field(page, "Tags").fill("mine")
    press(page, "Mute")
    said(page, "Muted")
    agent("edit", action="tag", id=wanted, tags="node")
    press(page, "Save")
    said(page, "Saved")
    press(page, "Restore this text")
    said(page, "Restored")
    entry = stored(reader, wanted)
    assert (entry.text, entry.muted, entry.tags) == ("The first text", True, ("node", "mine"))


def test_a_notes_source_topic_tags_links_confidence_and_store_can_be_changed(
    page, address, call, reader, project
):
    write(project, "tax.py", "RATE = 0.2\n")
    wanted, other = note(call, "Tax is a fifth", topic="misc"), note(call, "Fees", topic="money")
    page.goto(f"{address}#entry={wanted}")
    press(page, "Edit")
    page.get_by_text("More", exact=True).click()
    typed = {"Source": "tax.py:1", "Topic": "Shop Tax", "Tags": "vat, law", "Links": other}
    for label, value in (typed | {"Confidence": "much"}).items():
        field(page, label).fill(value)
    press(page, "Save")
    said(page, "give a number from 0 to 1")
    field(page, "Confidence").fill("0.5")
    press(page, "Save")
    said(page, "Saved")
    entry = stored(reader, wanted)
    assert (entry.source, entry.topic, entry.tags) == ("tax.py:1", "shop-tax", ("vat", "law"))
    assert (entry.linked_ids, entry.confidence, bool(entry.anchor)) == ([other], 0.5, True)

    page.get_by_text("More actions").click()
    press(page, "Rename its topic")
    field(page, "Topic").fill("money")
    press(page, "Save")
    said(page, "Merged shop-tax into money")
    press(page, "Move to the global store")
    said(page, "Moved")
    assert reader.refresh().view("global").get(wanted).topic == "money"
    press(page, "Undo")
    said(page, "Undone")
    assert reader.refresh().view().get(wanted) and not reader.view("global").get(wanted)


def test_a_rule_is_added_made_to_hold_and_ended(page, address, reader):
    def pushing(session):
        answer = Agent(reader.refresh(), session).answer(
            "ambient", tool_name="Bash", tool_input={"command": "git push"}
        )
        return json.loads(answer or "{}").get("hookSpecificOutput", {}).get("permissionDecision")

    page.goto(f"{address}#view=rules")
    press(page, "New rule")
    page.keyboard.type("Push only to a branch")
    press(page, "Save")
    press(page, "Make it hold")
    press(page, "Save")
    said(page, "needs a call to send back")
    field(page, "Moments").fill("run:git push, error:denied, as it is protected")
    press(page, "Save")
    expect(rows(page, "rules")).to_contain_text(
        "run:git push, error:denied as it is protected; holds"
    )
    # The list and the panel each follow a write by themselves.
    marked_as_holding = page.locator("mark", has_text="; holds")
    expect(marked_as_holding).to_have_count(2)
    assert pushing("one") == "deny"
    press(page, "Stop holding")
    expect(control(page, "Make it hold")).to_be_visible()
    expect(marked_as_holding).to_have_count(0)
    assert pushing("two") is None
    press(page, "Make it hold")
    expect(control(page, "Stop holding")).to_be_visible()
    expect(marked_as_holding).to_have_count(2)

    press(page.locator("#entry"), "Edit")
    field(page, "Moments").fill("")
    press(page, "Save")
    said(page, "Saved the note")
    assert pushing("three") is None


def test_a_proposal_is_dismissed_or_accepted_in_other_words(page, address, project):
    write(project, "AGENTS.md", "Never push to main.\n\nNever run `npm install` here.\n")
    page.goto(f"{address}#view=rules")
    expect(rows(page, "proposals")).to_have_count(2)
    press(page, "Dismiss")
    expect(rows(page, "proposals")).to_have_count(1)
    press(page, "Undo")
    expect(rows(page, "proposals")).to_have_count(2)
    press(page, "Edit")
    field(page, "Text").fill("Push only to a branch of your own")
    page.get_by_label("Hold").check()
    press(page, "Save")
    expect(rows(page, "rules")).to_contain_text("holds")
    expect(rows(page, "rules")).to_contain_text("Push only")
    expect(rows(page, "proposals")).to_have_count(1)


def test_a_draft_outlives_escape_another_entry_another_project_and_a_reload(page, address, call):
    wanted, other = note(call, "The first"), note(call, "The second")
    page.goto(f"{address}#view=memory&entry={wanted}")
    press(page, "Edit")
    page.locator("textarea").fill("Half a thou")
    note(call, "A write that redraws the page")
    expect(page.locator("#hits .card")).to_have_count(3)
    page.keyboard.type("ght")
    page.keyboard.press("Escape")
    page.locator(f"#hits [name='{other}']").click()
    page.locator("#project").select_option(label="global")
    page.locator("#project").select_option(label="shop")
    page.locator(f"#hits [name='{wanted}']").click()
    page.reload()
    expect(page.locator("textarea")).to_have_value("Half a thought")


def test_an_erased_note_closes_and_what_was_typed_for_it_is_under_drafts(
    page, address, call, reader
):
    def erase(entry_id):
        call("edit", action="delete", id=entry_id)
        call("topics", action="compact", log=True)
        said(page, f"no longer has #{entry_id}")
        expect(page.locator("#entry")).to_have_count(0)

    read, edited = note(call, "The first secret"), note(call, "The second secret")
    page.goto(f"{address}#entry={read}")
    expect(page.locator("#entry")).to_contain_text("secret")
    erase(read)
    page.goto(f"{address}#entry={edited}")
    press(page, "Edit")
    field(page, "Text").fill("My own words")
    erase(edited)
    assert "secret" not in page.content() + page.evaluate("JSON.stringify(localStorage)")

    press(page, "Drafts")
    press(page, "Open")
    press(page, "Save")
    expect(rows(page, "drafts")).to_have_count(0)
    assert current_texts(reader) == ["My own words"]


def test_a_draft_of_the_last_release_is_found_and_saved(page, address, call, reader):
    wanted = note(call, "The first text")
    shown = [{"id": wanted, "seen": stored(reader, wanted).revision, "text": "The first text"}]
    draft = {"action": "save", "title": "Repair", "fields": {"text": "Typed"}, "shown": shown}
    page.goto(f"{address}#view=drafts")
    key = f"draft {reader.view().store.path} {wanted}"
    page.evaluate(
        "pair => localStorage.setItem(...pair)", [key, json.dumps(draft | {"id": wanted})]
    )
    page.reload()
    press(page, "Open")
    press(page, "Save")
    press(page.get_by_role("dialog"), "Close")
    press(page, "Save")
    said(page, "Saved")
    assert current_texts(reader) == ["Typed"]


def test_what_is_typed_while_a_save_waits_corrects_that_note(page, address, call, reader):
    note(call, "Of the shop")
    page.goto(address)
    press(page, "New note")
    with hold(reader.refresh().view().store.lock):
        page.keyboard.type("Half")
        page.keyboard.press("Control+Enter")
        page.keyboard.type(" and the rest")
    said(page, "Stored")
    press(page, "Save")
    said(page, "Saved")
    assert current_texts(reader) == ["Half and the rest", "Of the shop"]
