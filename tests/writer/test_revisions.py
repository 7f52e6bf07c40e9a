"""Edits, imports and moves all go by an entry's revisions and its deletion marker."""

import json
import re
from pathlib import Path

import pytest

from helix.agent.tools.calls import call_tool
from helix.entry.body import format_body, parse_body
from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from tests.support.agent import run_job
from tests.support.processes import helix
from tests.support.repository import notes_in, repository, tool


class Machine:
    def __init__(self, folder):
        self.folder = str(folder)

    def __call__(self, tool, **arguments):
        return call_tool(Writer(open_reader(self.folder)), tool, arguments)

    def texts(self):
        return [entry.text for entry in open_reader(self.folder).view().entries()]

    def takes(self, other, *options, form="json"):
        path = Path(f"{other.folder}/data.log" if form == "log" else f"{other.folder}.{form}")
        if form == "json":
            path.write_text(other("topics", action="export").text)
        elif form == "markdown":
            helix("export", "--dir", other.folder, "--markdown", path)
        return json.loads(helix("import", path, "--dir", self.folder, "--json", *options).stdout)


@pytest.fixture
def machines(tmp_path):
    """Two stores with the same note, and its id."""
    a, b = Machine(tmp_path / "a"), Machine(tmp_path / "b")
    note = a("store", text="30 seconds", topic="mail", terse=True).entries[0].entry.id
    b("topics", action="import", json=a("topics", action="export").text)
    return a, b, note


@pytest.mark.parametrize(
    "change",
    [
        {"action": "revise", "text": "new"},
        {"action": "append", "text": "new"},
        {"action": "tag", "tags": "new"},
        {"action": "delete"},
        {"action": "move", "into": "global"},
    ],
)
def test_a_change_made_from_an_old_revision_is_refused(call, change):
    seen = call("store", text="first", topic="a").entries[0].entry
    assert f"revision {seen.revision}" in call("read", id=seen.id).text
    now = call("edit", action="tag", id=seen.id, tags="x", revision=seen.revision).entries[0].entry
    with pytest.raises(HelixError, match=f"has changed: it is at revision {now.revision}"):
        call("edit", id=seen.id, revision=seen.revision, **change)
    assert call("read", id=seen.id).entries[0].entry == now
    call("edit", id=seen.id, revision=now.revision, **change)


def test_any_version_can_be_restored_even_of_a_deleted_entry(call):
    note = call("store", text="one", topic="a").entries[0].entry.id
    for text in ("two", "three"):
        call("edit", action="revise", id=note, text=text)
    two, one = re.search(r"before it: (\w+), (\w+)", call("read", id=note).text).groups()
    assert call("edit", action="restore", id=note, revision=one).entries[0].entry.text == "one"
    call("edit", action="delete", id=note)
    assert call("edit", action="restore", id=note, revision=two).entries[0].entry.text == "two"
    with pytest.raises(HelixError, match=f'no revision "zzzzzz"; the log has .*{one}'):
        call("edit", action="restore", id=note, revision="zzzzzz")


@pytest.mark.parametrize("form", ["json", "markdown", "log"])
def test_a_later_revision_arrives_and_an_earlier_one_does_not(machines, form):
    a, b, note = machines
    for text in ("45 seconds", "60 seconds"):
        a("edit", action="revise", id=note, text=text)
        a("topics", action="compact", log=True)
        assert a.takes(b, form=form)["changed_here"] == 1
        assert b.takes(a, form=form)["revised"] == 1
        assert a.texts() == b.texts() == [text]
    b("edit", action="tag", id=note, tags="timeout")
    a.takes(b, form=form)
    assert a("read", id=note).entries[0].entry == b("read", id=note).entries[0].entry
    assert b.takes(a, form=form)["known"] == 1


def test_edits_on_both_sides_are_both_kept_once(machines):
    a, b, note = machines
    a("edit", action="revise", id=note, text="45 seconds")
    b("edit", action="revise", id=note, text="60 seconds")
    assert b.takes(a)["beside"] == [f"#{note}"]
    assert b.takes(a)["added"] == 0
    assert sorted(b.texts()) == ["45 seconds", "60 seconds"]
    assert b("read", topic="mail").entries[1].entry.links == (f"#{note}",)


def test_a_backup_from_before_many_edits_adds_nothing(machines):
    a, b, note = machines
    a("edit", action="revise", id=note, text="edit")
    b.takes(a)
    for number in range(40):
        a("edit", action="revise", id=note, text=f"edit {number}")
    a("topics", action="compact", log=True)
    assert (a.takes(b)["changed_here"], len(a.texts())) == (1, 1)


def test_an_export_that_was_edited_by_hand_is_an_edit(machines, tmp_path):
    a, _, _ = machines
    helix("export", "--dir", a.folder, "--markdown", folder := tmp_path / "pages")
    page = folder / "mail.md"
    page.write_text(page.read_text().replace("30 seconds", "90 seconds"))
    for outcome in ("1 revised", "1 already stored"):
        assert outcome in helix("import", folder, "--dir", a.folder).stdout
    assert a.texts() == ["90 seconds"]


def test_a_deletion_outlives_compaction_and_keeps_no_text(machines):
    a, b, note = machines
    b("edit", action="delete", id=note)
    for _ in range(2):
        b("topics", action="compact", log=True)
    log = Path(b.folder, "data.log").read_bytes()
    assert note.encode() in log and b"seconds" not in log and b"mail" not in log
    a("edit", action="tag", id=note, tags="smtp")
    assert (b.takes(a)["deleted_here"], b.texts()) == (1, [])
    b.takes(a, "--revive")
    assert b.texts() == a.texts()


def test_a_text_written_elsewhere_after_a_deletion_here_arrives_with_a_notice(machines):
    a, b, note = machines
    b("edit", action="delete", id=note)
    a("edit", action="revise", id=note, text="45 seconds")
    [notice] = b.takes(a)["notices"]
    assert f"#{note} was deleted here" in notice and b.texts() == ["45 seconds"]


def test_keys_of_a_later_release_are_kept():
    entry = Entry("a", "text", 0, "abcd1234", branch="main", unknown=("colour: red",))
    assert parse_body("a", format_body(entry), 0) == entry


@pytest.fixture(params=["global", "project"])
def cut_move(request, call, reader):
    """A note that a move left in both stores, as a kill between its two writes does."""
    [start] = {"global", "project"} - {request.param}
    note = call("store", text="Prefer tabs", topic="style", scope=start).entries[0].entry.id
    before = (log := Path(reader.view(start).store.log)).read_bytes()
    call("edit", action="move", id=note, into=request.param)
    log.write_bytes(before)
    return note, request.param


def test_a_move_that_was_cut_off_is_finished_by_the_job(cut_move, call, reader):
    _, target = cut_move
    run_job(reader, "upkeep")
    assert [topic["scope"] for topic in call("topics").data["topics"]] == [target]


def test_its_twin_does_not_come_back_when_the_note_is_deleted(cut_move, call):
    call("edit", action="delete", id=cut_move[0])
    assert call("search", query="tabs").text == "no matches"


def test_nor_when_it_is_deleted_from_another_project(cut_move, call, reader, tmp_path):
    note, target = cut_move
    call_tool(Writer(open_reader(start=str(tmp_path))), "edit", {"action": "delete", "id": note})
    run_job(reader, "upkeep")
    assert len(call("search", query="tabs").entries) == (target == "project")


def test_a_twin_that_an_import_made_is_not_taken_for_a_move(call, tmp_path, project):
    note = call("store", text="Prefer tabs", topic="style").entries[0].entry.id
    export = call("topics", action="export").text
    tool(other := repository(tmp_path / "other"), "topics", action="import", json=export)
    for scope in ("global", "project"):
        call("edit", action="move", id=note, into=scope)
        tool(other, "topics")
    assert notes_in(other) == notes_in(project) == ["Prefer tabs"]


def test_a_text_arrives_in_an_entry_that_was_only_tagged_and_renamed(machines):
    a, b, note = machines
    a("edit", action="revise", id=note, text="45 seconds")
    b("edit", action="tag", id=note, tags="local")
    b("edit", action="rename", topic="mail", new_name="smtp")
    assert (b.takes(a)["revised"], b.takes(a)["known"]) == (1, 1)
    [found] = b("read", topic="smtp").entries
    assert (found.entry.text, found.entry.tags) == ("45 seconds", ("local",))


def test_a_logs_deletion_arrives_unless_the_entry_was_edited_since(machines):
    a, b, note = machines
    a("edit", action="delete", id=note)
    a("topics", action="compact", log=True)
    assert (b.takes(a, form="log")["deleted"], b.texts()) == (1, [])
    b("edit", action="restore", id=note)
    assert (b.takes(a, form="log")["deleted"], b.texts()) == (0, ["30 seconds"])
