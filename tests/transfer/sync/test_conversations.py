"""Conversations in a sync folder: only when asked, and never once they are forgotten."""

import shutil

import pytest

from pipelines.capture.forgetting import forget_conversation
from tests.support.processes import helix
from tests.support.traces import files_holding
from tests.support.transcripts import Chat

TAX = ("Unrelated: prices lack tax in Austria", "Austria had no rate, so it has one now.", "tax.py")


@pytest.fixture
def chat(machines):
    """A conversation that the laptop has captured, and that both machines have."""
    (chat := Chat(machines[0].reader()).work()).feed()
    sync(*machines)
    assert all(machine.entries() for machine in machines)
    return chat


def sync(*machines):
    assert [problem for machine in machines for problem in machine.sync()] == []


def holding(machines, *words):
    places = (machines[0].folder, *(machine.home for machine in machines))
    return [name for place in places for name in files_holding(place, *words)]


@pytest.mark.parametrize("more", [("No, use a key", "Each invoice has a key now."), TAX])
@pytest.mark.parametrize("was_sent", [True, False])
def test_forgetting_beats_whatever_the_other_machine_has_captured_since(
    machines, chat, more, was_sent
):
    laptop, desktop = machines
    laptop.enter()
    chat.work(*more).feed()
    if was_sent:
        sync(laptop)
    report = forget_conversation(desktop.writer(), chat.session)
    assert report.folders == {str(desktop.folder)}
    assert holding([desktop], "invoice", "Austria") == []
    sync(laptop, desktop)
    assert holding(machines, "invoice", "Austria") == []


def test_what_was_deleted_first_is_erased_on_the_other_machine_too(machines, chat):
    laptop, desktop = machines
    laptop.call("edit", action="delete", id=laptop.entries()[0].id)
    sync(laptop, desktop)
    laptop.call("topics", action="compact", log=True)
    forget_conversation(laptop.writer(), chat.session)
    sync(laptop, desktop)
    assert holding(machines, "invoice") == []


def test_a_sync_in_one_project_carries_out_the_forgetting_of_another(machines, chat, tmp_path):
    laptop, desktop = machines
    forget_conversation(laptop.writer(), chat.session)
    (blog := tmp_path / "blog").mkdir()
    desktop.project = blog
    sync(desktop)
    assert holding(machines, "invoice") == []


def test_copies_that_a_carrier_made_go_too(machines, chat, folder):
    [file] = folder.glob("projects/*/*.md")
    shutil.copy(file, file.with_name(f"{file.stem} (conflicted copy).md"))
    file.write_bytes(file.read_bytes()[:-40])
    forget_conversation(machines[0].writer(), chat.session)
    sync(*machines)
    assert holding(machines, "invoice") == []


def test_the_reply_names_a_folder_that_is_missing(machines, chat, folder):
    folder.rename(folder.with_name("unmounted"))
    machines[0].enter()
    said = helix("forget", chat.session).stdout
    assert f"{folder}, which is missing" in said and not folder.exists()


def test_none_go_unasked(machines, folder):
    laptop, _ = machines
    (laptop.home / "config.toml").unlink()
    Chat(laptop.reader()).work().feed()
    laptop.call("store", text="A note")
    assert "sent" in helix("sync", folder, cwd=laptop.project).stdout
    assert files_holding(folder, "invoice") == [] and files_holding(folder, "A note")


def test_turned_off_a_machine_withdraws_its_own_once_and_deletes_nothing(machines, chat, folder):
    laptop, desktop = machines
    Chat(desktop.reader()).work(*TAX).feed()
    sync(desktop, laptop)
    laptop.set_episodes(False)
    sync(laptop)
    assert files_holding(folder, "invoice") == [] and files_holding(folder, "Austria")
    sync(desktop, laptop)
    assert files_holding(folder, "invoice")
    desktop.set_episodes(False)
    sync(desktop, laptop)
    assert files_holding(folder, "invoice", "Austria") == []
    assert [len(machine.entries()) for machine in machines] == [2, 2]
    laptop.set_episodes(True)
    sync(laptop)
    assert len(files_holding(folder, "invoice", "Austria")) == 2
