"""Two clones of one starter share a store until their remotes differ."""

import shutil
from pathlib import Path

import pytest

from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.store.home import Home
from helix.store.project import find_project
from helix.writer import parting, writer
from tests.support.agent import Agent, run_job
from tests.support.processes import helix
from tests.support.repository import git, notes_in, repository, tool, write
from tests.support.transcripts import REQUEST, Chat


@pytest.fixture
def clones(tmp_path):
    """Each has written one note."""
    starter = repository(tmp_path / "starter")
    for name in "ab":
        git(tmp_path, "clone", starter, name)
        store(tmp_path / name, f"Of {name}")
    return tmp_path / "a", tmp_path / "b"


def store(folder, text, **more):
    return tool(folder, "store", text=text, terse=True, **more).entries[0].entry.id


def give_remote(folder, name=""):
    git(folder, "remote", "set-url", "origin", f"git@example.com:me/{name or folder.name}.git")


def settle(folder):
    parting.settle_clones(Home(), find_project(str(folder)))


def reader_in(folder):
    return open_reader(start=str(folder))


@pytest.mark.parametrize("order", ["ab", "ba", "a", "b"])
def test_each_keeps_what_was_written_in_it(clones, tmp_path, order):
    a, b = clones
    for clone in clones:
        store(clone, f"Rule of {clone.name}", when="run:make", hold=True)
        tool(clone, "topics", action="checkpoint", task=f"Task of {clone.name}")
    Chat(reader_in(b)).work().feed()
    for name in order:
        give_remote(tmp_path / name)
        assert "Of b" in helix("search", "Of b", cwd=b).stdout
    assert notes_in(a) == ["Of a", "Rule of a"]
    assert [text for text in notes_in(b) if REQUEST not in text] == ["Of b", "Rule of b"]
    assert len(notes_in(b)) == 3
    for clone in clones:
        assert f"Task of {clone.name}" in tool(clone, "topics", action="resume").text
        assert reader_in(clone).view().store.worktrees() == [str(clone)]
    held = Agent(reader_in(a)).answer("ambient", tool_name="Bash", tool_input={"command": "make"})
    assert "Rule of a" in held and "Rule of b" not in held


@pytest.mark.parametrize("by", ["job", "a", "b"])
def test_the_job_or_a_write_in_either_parts_them_and_a_search_does_not(clones, tmp_path, by):
    a, b = clones
    give_remote(b)
    tool(a, "search", query="anything")
    assert notes_in(a) == ["Of a", "Of b"]
    assert "--relink" not in Agent(reader_in(b))("session", source="startup")
    if by == "job":
        run_job(reader_in(a), "upkeep")
    else:
        store(tmp_path / by, "Everywhere", scope="global")
    assert (notes_in(a), notes_in(b)) == (["Of a"], ["Of b"])


def test_history_deletions_settings_and_fed_files_come_along(clones):
    a, b = clones
    revised, deleted = store(b, "The port is 80"), store(b, "A mistake")
    tool(a, "edit", action="revise", id=revised, text="The port is 81")
    tool(b, "edit", action="delete", id=deleted)
    write(b, "guide.md", "A fed document")
    helix("feed", "guide.md", cwd=b)
    Path(reader_in(a).view().store.file("config.toml")).write_text("[capture]\nenabled = false\n")
    give_remote(b)
    settle(b)
    assert (notes_in(a), notes_in(b)) == (["Of a"], ["A fed document", "Of b", "The port is 81"])
    for entry_id in (revised, deleted):
        tool(b, "edit", action="restore", id=entry_id)
    assert {"The port is 80", "A mistake"} < set(notes_in(b))
    assert not reader_in(b).config.capture.enabled
    write(a, "guide.md", "Another guide")
    helix("feed", "guide.md", cwd=a)
    assert notes_in(a) == ["Another guide", "Of a"]


def test_a_forgotten_conversation_stays_forgotten(clones):
    a, b = clones
    (chat := Chat(reader_in(b)).work()).feed()
    helix("forget", chat.session, cwd=a)
    give_remote(b)
    settle(b)
    chat.reader = reader_in(b)
    chat.feed()
    assert notes_in(b) == ["Of b"]


@pytest.mark.parametrize("appends", [0, 1])
def test_a_parting_that_is_cut_off_loses_nothing(clones, monkeypatch, appends):
    a, b = clones
    give_remote(b)
    allowed = [writer.append] * appends

    def append(view, pending):
        if not allowed:
            raise OSError(28, "No space left on device")
        return allowed.pop()(view, pending)

    with monkeypatch.context() as patch, pytest.raises(HelixError, match="No space"):
        patch.setattr(writer, "append", append)
        settle(b)
    assert "Of b" in notes_in(a)
    settle(a)
    assert (notes_in(a), notes_in(b)) == (["Of a"], ["Of b"])


def test_renaming_either_clone_changes_nothing(clones, tmp_path):
    moved = [Path(shutil.move(clone, tmp_path / f"{clone.name}-renamed")) for clone in clones]
    assert notes_in(moved[1]) == notes_in(moved[0]) == ["Of a", "Of b"]
    give_remote(moved[1])
    settle(moved[1])
    assert [notes_in(clone) for clone in moved] == [["Of a"], ["Of b"]]
    assert notes_in(shutil.move(moved[1], tmp_path / "again")) == ["Of b"]


def test_a_clone_that_has_parted_does_not_inherit_from_the_first(clones):
    a, b = clones
    first = reader_in(a).view().store
    give_remote(b)
    settle(b)
    shutil.rmtree(a)
    assert notes_in(b) == ["Of b"] and first.worktrees() == []


def test_clones_whose_remotes_agree_again_share_again_and_can_part_again(clones):
    a, b = clones
    for clone in clones:
        give_remote(clone, "renamed")
        store(b, f"After {clone.name}")
    assert notes_in(a) == notes_in(b) == ["After a", "After b", "Of a", "Of b"]
    give_remote(b)
    settle(b)
    assert (notes_in(a), notes_in(b)) == (["Of a"], ["After a", "After b", "Of b"])
