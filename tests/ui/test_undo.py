"""Each Undo belongs to one write."""

import pytest
from playwright.sync_api import expect

from helix.entry.kinds import Author
from helix.ui import writes
from helix.ui.states import state_of
from helix.ui.writes import forms
from helix.ui.writes.orders import ChangedError, Fields, Order
from helix.writer.writer import Writer
from tests.support.page import control, current_texts, field, note, press, rows, said, stored
from tests.support.processes import helix, ids_in
from tests.support.repository import repository, tool, write


def revise(page, text):
    press(page, "Edit")
    field(page, "Text").fill(text)
    press(page, "Save")
    expect(page.locator("#entry > .text")).to_have_text(text)


def test_an_error_has_no_undo_and_an_earlier_write_is_undone_by_name(
    page, address, call, reader, tmp_path
):
    wanted = note(call, "Of the shop")
    tool(repository(tmp_path / "blog"), "store", text="Of the blog")
    page.goto(f"{address}#entry={wanted}")
    press(page, "Delete")
    said(page, f"Deleted the note #{wanted}")
    page.locator("#project").select_option(label="blog")
    press(page, "New note")
    press(page, "Save")
    said(page, "the text is empty")
    expect(control(page, "Undo")).to_have_count(0)
    page.keyboard.press("u")
    press(page, "Drafts")
    expect(rows(page, "changes")).to_contain_text(f"#{wanted} in general (project shop)")
    assert current_texts(reader) == []
    press(rows(page, "changes"), "Undo")
    said(page, "Undone: Deleted")
    assert current_texts(reader) == ["Of the shop"]


def test_writes_are_undone_in_any_order_that_loses_nothing(page, address, call, reader):
    wanted = note(call, "Version 1")
    page.goto(f"{address}#view=drafts&entry={wanted}")
    revise(page, "Version 2")
    revise(page, "Version 3")
    press(page, "Mute")
    changes = rows(page, "changes")
    expect(changes).to_have_count(3)

    press(changes.nth(2), "Undo")  # it would drop Version 3 unseen
    expect(page.get_by_role("dialog")).to_contain_text("It cannot be undone now")
    page.keyboard.press("Escape")
    for row, number in ((1, 2), (2, 1)):
        press(changes.nth(row), "Undo")
        expect(page.locator("#entry > .text")).to_have_text(f"Version {number}")
    assert stored(reader, wanted).muted
    press(rows(page, "history").filter(has_text="Version 3"), "Restore this text")
    expect(page.locator("#entry > .text")).to_have_text("Version 3")
    assert current_texts(reader) == ["Version 3"]


def test_undoing_stops_at_what_the_agent_wrote_since(page, address, agent):
    [wanted] = ids_in(agent("store", text="The first text", terse=True))
    page.goto(f"{address}#entry={wanted}")
    revise(page, "What I typed")
    agent("edit", action="append", id=wanted, text="What the agent added")
    press(page, "Undo")
    expect(page.get_by_role("dialog")).to_contain_text("It cannot be undone now")
    assert "What the agent added" in agent("read", id=wanted)


def test_an_undo_names_only_what_its_own_action_wrote(agent, reader, monkeypatch):
    def add_and_be_overtaken(writer, order):
        done = forms.add(writer, order)
        agent("store", text="Theirs", terse=True)
        agent("edit", action="append", id=done.shown, text="Theirs")
        return done

    monkeypatch.setitem(writes._ACTIONS, "add", add_and_be_overtaken)
    reply = writes.act(Writer(reader.refresh()), Order("add", fields=Fields("Mine")))
    assert list(reply["undo"].written) == [reply["shown"]]
    with pytest.raises(ChangedError):
        writes.act(Writer(reader.refresh()), reply["undo"])


@pytest.mark.parametrize(
    "edit",
    [{"action": "append", "text": "A private remark"}, {"action": "tag", "tags": "client"}, {}],
)
def test_undoing_an_unshare_never_publishes_a_private_edit(call, reader, edit):
    helix("share", wanted := note(call, "Fonts are subset"), "--yes")
    if edit:
        call("edit", id=wanted, **edit)
    reply = writes.act(Writer(reader.refresh()), Order("unshare", id=wanted))
    assert (reply["undo"] is None) == bool(edit)


def test_undoing_a_rule_leaves_the_lesson_with_the_repeats_since(call, reader):
    wanted = note(call, "Use pnpm", lesson="preference", when="run:npm")
    order = Order("enforce", id=wanted, fields=Fields(when="run:npm install", hold=True))
    reply = writes.act(Writer(reader.refresh()), order)
    call("edit", action="repeat", id=wanted)
    writes.act(Writer(reader.refresh()), reply["undo"])
    entry = stored(reader, wanted)
    assert (entry.when, entry.moments, entry.lesson.times) == ((), ("run:npm",), 2)


def do(reader, action, entry_id, **more):
    seen = {entry_id: state_of(reader.refresh(), entry_id)}
    order = Order(action, id=entry_id, seen=seen, **more)
    return writes.act(Writer(reader, author=Author.USER), order)["undo"]


def undo(reader, order):
    writes.act(Writer(reader.refresh(), author=Author.USER), order)


def test_undoing_a_repeat_does_not_undo_a_later_rule(call, reader):
    wanted = note(call, "Use pnpm", lesson="preference", when="run:npm")
    repeat = do(reader, "repeat", wanted)
    do(reader, "enforce", wanted, fields=Fields(when="run:npm"))
    with pytest.raises(ChangedError):
        undo(reader, repeat)


@pytest.mark.parametrize("way", ["undo", "restore"])
def test_a_deleted_note_whose_file_was_removed_comes_back_in_private(call, reader, way):
    helix("share", wanted := note(call, "Fonts are subset"), "--yes")
    deletion = do(reader, "delete", wanted)
    do(reader, "unshare", wanted)
    if way == "undo":
        undo(reader, deletion)
    else:
        call("edit", action="restore", id=wanted)
    assert not stored(reader, wanted).team_file


def test_a_sync_carries_the_undoing_of_an_edit_to_a_fed_piece(reader, project, tmp_path):
    write(project, "guide.md", "# Tax\n\nVAT is 19 per cent, on every order.\n")
    helix("feed", "guide.md")
    [fed] = reader.refresh().view().entries()
    edit = do(reader, "save", fed.id, fields=Fields("VAT is 7 per cent."))
    helix("sync", tmp_path / "folder")
    undo(reader, edit)
    for _ in range(2):
        helix("sync", tmp_path / "folder")
    assert current_texts(reader) == [fed.text]
