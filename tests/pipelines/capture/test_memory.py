"""Claude Code's own memory: where it is found, and which project gets it."""

import json
import re
import shutil
import sys
import time
from pathlib import Path

import pytest

from helix.clients.claude import settings as claude_settings
from helix.clients.claude.folders import folder_of, name_of
from helix.index.reader import open_reader
from helix.store import inbox
from helix.writer.writer import Writer
from pipelines.capture.forgetting import forget_conversation
from pipelines.capture.past import feed_conversations
from tests.support.agent import run_job
from tests.support.claude import drive, find_client
from tests.support.repository import git, repository, write
from tests.support.transcripts import REQUEST, Chat, episodes_in

SAVED = "The canary pays late."


def init(folder):
    return feed_conversations(Writer(open_reader(start=str(folder))))


def has_memory(folder):
    return any(SAVED in entry.text for entry in open_reader(start=str(folder)).view().entries())


def capture(folder, transcript):
    reader = open_reader(start=str(folder))
    reader.home.bind(reader.view().store, reader.project)
    inbox.point_to(reader.view().store, str(transcript), Path(transcript).stem)
    run_job(reader, "capture")


def talk(folder):
    folder.mkdir(exist_ok=True)
    chat = Chat(open_reader(start=str(folder)), folder=folder)
    chat.seconds = time.time() - 5
    return chat.work()


def choose(folder, settings, value):
    write(folder, f".claude/{settings}", json.dumps({"autoMemoryDirectory": str(value)}))


def in_a_worktree_with_an_emoji(top, home):
    git(repository(top / "cafe\u0301 🚀"), "worktree", "add", top / "side🌱")
    return top / "side🌱"


def in_a_subfolder_of_a_long_path(top, home):
    (folder := repository(top / ("long🚀" * 20) / ("x" * 90)) / "api").mkdir()
    return folder


def in_a_worktree_of_a_bare_repository(top, home):
    git(top, "clone", "--bare", repository(top / "first"), top / "bare.git")
    git(top / "bare.git", "worktree", "add", top / "side")
    return top / "side"


def by_the_users_settings(top, home):
    choose(home, "settings.json", "~/notes/")
    return repository(top / "app")


def by_the_projects_settings(top, home):
    choose(home, "settings.json", "~/notes")
    choose(folder := repository(top / "app"), "settings.json", top / "chosen")
    return folder


def by_the_main_worktrees_local_settings(top, home):
    git(repository(top / "app"), "worktree", "add", side := top / "side")
    choose(side, "settings.json", top / "overruled")
    choose(top / "app", "settings.local.json", top / "chosen")
    return side


def by_a_relative_setting_which_is_ignored(top, home):
    choose(home, "settings.json", "~/notes")
    choose(folder := repository(top / "app"), "settings.local.json", "notes")
    return folder


@pytest.mark.parametrize(
    "arrange",
    [
        in_a_worktree_with_an_emoji,
        in_a_subfolder_of_a_long_path,
        in_a_worktree_of_a_bare_repository,
        by_the_users_settings,
        by_the_projects_settings,
        by_the_main_worktrees_local_settings,
        by_a_relative_setting_which_is_ignored,
    ],
)
def test_memory_is_found_where_the_real_client_keeps_it(tmp_path, user_home, arrange):
    start = arrange(tmp_path.resolve(), user_home)
    run = drive(find_client(), user_home, start, [])
    folder = Path(re.search(r"memory[^\n`]{0,40}`(/[^`]*/)`", run.text_of(0))[1])
    [transcript] = folder_of(str(start)).glob("*.jsonl")

    write(folder, "MEMORY.md", SAVED)
    assert init(start).notices == [] and has_memory(start)
    (folder / "MEMORY.md").unlink()
    capture(start, transcript)
    assert not has_memory(start)
    write(folder, "payments.md", SAVED)
    capture(start, transcript)
    assert has_memory(start)
    remains = forget_conversation(Writer(open_reader(start=str(start))), transcript.stem).remains
    assert any(f"{folder}/payments.md" in each for each in remains)


def test_a_mac_composes_accents_before_it_names_the_folder(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert name_of("/cafe\u0301") == name_of("/caf\u00e9") == "-caf-"


def test_a_policy_overrules_the_projects_choice(project, tmp_path, monkeypatch):
    choose(tmp_path, "managed-settings.json", tmp_path / "managed")
    monkeypatch.setattr(claude_settings, "MANAGED_FOLDER", tmp_path / ".claude")
    choose(project, "settings.local.json", tmp_path / "chosen")
    write(tmp_path, "managed/MEMORY.md", SAVED)
    init(project)
    assert has_memory(project)


def test_the_job_finds_the_memory_of_a_client_with_folders_of_its_own(project, tmp_path):
    write(filed := tmp_path / "profile/projects/work", "memory/MEMORY.md", SAVED)
    capture(project, shutil.move(talk(project).path, filed))
    assert has_memory(project)


@pytest.mark.parametrize("by", ["the user", "each project", "one project", "a link"])
def test_memory_that_projects_share_goes_to_neither(project, tmp_path, user_home, by):
    other = repository(tmp_path / "blog")
    chats = {each: talk(each) for each in (project, other)}
    shared = tmp_path / "notes"
    if by == "the user":
        choose(user_home, "settings.json", shared)
    elif by == "each project":
        choose(project, "settings.json", shared)
        choose(other, "settings.local.json", shared)
    elif by == "one project":
        choose(other, "settings.json", shared := folder_of(str(project)) / "memory")
    else:
        (folder_of(str(other)) / "memory").symlink_to(shared := folder_of(str(project)) / "memory")
    write(shared, "MEMORY.md", SAVED)
    for folder, chat in chats.items():
        capture(folder, chat.path)
        assert "uses it too" in init(folder).notices[0] and not has_memory(folder)


@pytest.mark.parametrize("trace", ["its folder", "the client's list"])
def test_a_project_still_shares_memory_once_its_transcripts_are_gone(project, user_home, trace):
    talk(project)
    if trace == "its folder":
        folder_of("/gone/blog").mkdir()
    else:
        write(user_home, ".claude.json", json.dumps({"projects": {"/gone/blog": {}}}))
    choose(user_home, "settings.json", "~/notes")
    write(user_home, "notes/MEMORY.md", SAVED)
    assert "uses it too" in init(project).notices[0] and not has_memory(project)


def test_a_namesake_that_is_only_worked_on_from_a_subfolder_shares_the_memory(tmp_path):
    owner, other = (repository(tmp_path / name) for name in ("shop2/api", "shop2-api"))
    talk(owner / "src")
    talk(other)
    write(folder_of(str(owner)), "memory/MEMORY.md", SAVED)
    assert "uses it too" in init(other).notices[0] and not has_memory(other)


def test_a_clone_that_was_never_opened_does_not_choose_what_is_read(project, user_home):
    choose(project, "settings.json", "~/diary")
    write(user_home, "diary/monday.md", SAVED)
    init(project)
    assert not has_memory(project)


@pytest.mark.parametrize("text", ["{", "[]", '{"autoMemoryDirectory": 3}', "\udcff"])
def test_damaged_settings_leave_the_memory_in_its_usual_place(project, text):
    write(folder_of(str(project)), "memory/MEMORY.md", SAVED)
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(text, errors="surrogateescape")
    init(project)
    assert has_memory(project)


def test_a_conversation_is_found_after_cd_has_moved_it_to_another_project(project, tmp_path):
    chat, other = talk(project), repository(tmp_path / "blog")
    chat.raw(json.dumps({"type": "relocated", "relocatedCwd": str(other)}))
    chat.common["cwd"] = str(other)
    chat.work("Add a feed to the blog", "It has one now.")
    folder_of(str(other)).mkdir()
    shutil.move(chat.path, folder_of(str(other)))
    for folder, request in ((project, REQUEST), (other, "Add a feed to the blog")):
        init(folder)
        assert [each.request for each in episodes_in(open_reader(start=str(folder)))] == [request]
