import os
import shutil
from pathlib import Path

import pytest

from helix.doctor.projects import check_projects
from helix.index.reader import open_reader
from helix.store.home import Home
from helix.store.layout import REPOSITORY, ROOTS
from helix.writer.relink import relink
from helix.writer.writer import Writer
from tests.support.agent import Agent
from tests.support.processes import helix, server
from tests.support.repository import commit, git, notes_in, repository, tool, write

NOTE = "Carts expire"
REMOTE = "https://me:hunter2@git.example.com/Acme/app.git"


@pytest.fixture
def app(tmp_path):
    tool(folder := repository(tmp_path / "app"), "store", text=NOTE, terse=True)
    return folder


def start_in(folder):
    return Agent(open_reader(start=str(folder)))("session", source="startup")


def settle(folder):
    """Run the command that a conversation's start names."""
    [line] = [line for line in start_in(folder).splitlines() if "--relink" in line]
    relink(Writer(open_reader(start=str(folder))), line.partition("--relink ")[2].partition("`")[0])
    assert "--relink" not in start_in(folder)


def as_of_the_first_release(folder):
    """Leave the store as Helix 0.1 did, with its folder's path and no record."""
    store = Path(open_reader(start=str(folder)).view().store.path)
    (store / REPOSITORY).unlink()
    (store / ROOTS).write_text(f"{folder}\n")


@pytest.mark.parametrize("is_old", [False, True])
def test_notes_stay_when_their_folder_is_put_under_git(tmp_path, is_old):
    (folder := tmp_path / "plain").mkdir()
    tool(folder, "store", text=NOTE)
    if is_old:
        as_of_the_first_release(folder)
    assert notes_in(repository(folder)) == [NOTE]
    assert notes_in(shutil.move(folder, tmp_path / "renamed")) == [NOTE]
    folder.mkdir()
    assert notes_in(folder) == []


def test_a_running_server_and_a_command_agree_after_git_init(tmp_path):
    (folder := tmp_path / "plain").mkdir()
    running = open_reader(start=str(folder))
    tool(repository(folder), "store", text=NOTE)
    assert [entry.text for entry in running.refresh().view().entries()] == [NOTE]


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("has_commits", [False, True])
def test_notes_follow_a_rename_and_a_move_to_another_disk(tmp_path, project, move, has_commits):
    if has_commits:
        repository(project)
    tool(project, "store", text=NOTE)
    moved = Path(move(project, tmp_path / "elsewhere"))
    shutil.rmtree(project, ignore_errors=True)
    os.chdir(moved)
    if move is shutil.move or has_commits:
        assert notes_in(moved) == [NOTE]
        assert open_reader().view().store.root() == str(moved)
    else:
        assert notes_in(moved) == []


@pytest.mark.parametrize("options", [(), ("--depth", "1")])
def test_a_second_clone_shares_the_notes_both_ways(app, tmp_path, options):
    write(app, "a.py", "")
    commit(app)
    git(tmp_path, "clone", *options, f"file://{app}", clone := tmp_path / "clone")
    tool(clone, "store", text="From the clone")
    assert notes_in(app) == notes_in(clone) == [NOTE, "From the clone"]
    assert open_reader(start=str(clone)).view().store.worktrees() == [str(app), str(clone)]


@pytest.mark.parametrize(
    "address", ["git@git.example.com:acme/app", "ssh://git@git.example.com:2222/acme/app.git/"]
)
def test_one_remote_is_known_by_any_protocol_and_its_password_is_not_kept(app, tmp_path, address):
    git(app, "remote", "add", "origin", REMOTE)
    git(tmp_path, "clone", app, clone := tmp_path / "clone")
    git(clone, "remote", "set-url", "origin", address)
    assert notes_in(clone) == notes_in(app) == [NOTE]
    assert (
        "hunter2" not in Path(open_reader(start=str(app)).view().store.file(REPOSITORY)).read_text()
    )


@pytest.mark.parametrize("has_template", [True, False])
@pytest.mark.parametrize("is_plain", [False, True])
def test_another_repository_at_the_same_path_gets_none(tmp_path, user_home, has_template, is_plain):
    if not has_template:
        git(user_home, "config", "--global", "init.templateDir", user_home / ".cache")
    tool(path := repository(tmp_path / "workspace"), "store", text=NOTE)
    shutil.copytree(path, first := tmp_path / "first")
    shutil.rmtree(path)
    path.mkdir() if is_plain else repository(path)
    assert notes_in(path) == [] and NOTE not in start_in(path)
    tool(path, "store", text="The second one's")
    assert notes_in(path) == ["The second one's"] and "--relink" not in start_in(path)

    shutil.rmtree(path)
    shutil.copytree(first, path)
    assert notes_in(path) == [NOTE]


def test_a_repository_that_is_cloned_into_a_plain_folders_place_gets_none(tmp_path):
    (folder := tmp_path / "work").mkdir()
    tool(folder, "store", text=NOTE)
    git(tmp_path, "clone", repository(tmp_path / "other"), folder)
    assert notes_in(folder) == []


@pytest.mark.parametrize("remote", ["", "https://git.example.com/acme/other.git"])
@pytest.mark.parametrize("was_opened", [False, True])
def test_two_projects_from_one_template_stay_apart(app, tmp_path, remote, was_opened):
    git(tmp_path, "clone", app, other := tmp_path / "other")
    if was_opened:
        assert notes_in(other) == [NOTE]
    git(other, "remote", *(("set-url", "origin", remote) if remote else ("remove", "origin")))
    assert notes_in(other) == []
    tool(other, "store", text="The other's")
    assert (notes_in(app), notes_in(other)) == ([NOTE], ["The other's"])


def test_with_only_a_first_commit_in_common_the_user_decides(app, tmp_path):
    shutil.copytree(app, other := tmp_path / "other")
    write(app, "a.py", "")
    commit(app)
    tool(app, "topics", action="checkpoint", task="Refunds")
    shutil.rmtree(app)
    assert notes_in(other) == []
    settle(other)
    assert notes_in(other) == [NOTE]
    assert "Refunds" in tool(other, "topics", action="resume").text


def test_a_store_of_the_first_release_is_adopted_where_it_is(app, tmp_path):
    as_of_the_first_release(app)
    git(tmp_path, "clone", app, clone := tmp_path / "clone")
    assert notes_in(app) == notes_in(clone) == [NOTE]
    assert notes_in(shutil.move(app, tmp_path / "renamed")) == [NOTE]


def test_relinking_into_a_store_with_notes_brings_checkpoint_deletions_and_edits(tmp_path):
    (old := tmp_path / "a/app").mkdir(parents=True)
    ids = [tool(old, "store", text=text).entries[0].entry.id for text in (NOTE, "A mistake")]
    export = tool(old, "topics", action="export").text
    tool(old, "edit", action="delete", id=ids[1])
    tool(old, "topics", action="checkpoint", task="Refunds")
    name = open_reader(start=str(old)).view().store.name
    old.rmdir()
    tool(new := repository(tmp_path / "b/app"), "store", text="Stored since")
    running = open_reader(start=str(new))

    relink(Writer(open_reader(start=str(new))), name)
    assert "Refunds" in tool(new, "topics", action="resume").text
    tool(new, "edit", action="restore", id=ids[1])
    tool(new, "edit", action="delete", id=ids[1])
    tool(new, "topics", action="import", json=export)
    tool(new, "topics", action="compact", log=True)
    assert notes_in(new) == [NOTE, "Stored since"]
    assert running.refresh().home.all_stores() == [running.view().store]


def test_a_relink_whose_write_was_torn_revives_nothing_when_it_is_run_again(tmp_path):
    (old := tmp_path / "a/app").mkdir(parents=True)
    ids = [tool(old, "store", text=text).entries[0].entry.id for text in ("A mistake", NOTE)]
    tool(old, "edit", action="revise", id=ids[0], text="Another mistake")
    tool(old, "edit", action="delete", id=ids[0])
    left = open_reader(start=str(old)).view().store
    old.rmdir()
    tool(new := repository(tmp_path / "b/app"), "store", text="Stored since")
    copy = shutil.copytree(left.path, tmp_path / "copy")
    log = Path(open_reader(start=str(new)).view().store.log)
    start = log.stat().st_size
    relink(Writer(open_reader(start=str(new))), left.name)
    whole = log.read_bytes()
    for end in range(start, len(whole), 40):
        shutil.copytree(copy, left.path)
        log.write_bytes(whole[:end])
        relink(Writer(open_reader(start=str(new))), left.name)
        assert notes_in(new) == [NOTE, "Stored since"], end


def test_a_folder_that_became_part_of_a_repository_brings_its_sources_along(tmp_path):
    write(api := tmp_path / "app/api", "pay.py", "def refund(): ...\n")
    tool(api, "store", text=NOTE, source="pay.py:1")
    settle(app := repository(tmp_path / "app"))
    [found] = tool(app, "search", query="carts").entries
    assert found.entry.source == "api/pay.py:1"


def test_the_first_clone_of_a_template_takes_its_notes_away_with_it(tmp_path):
    template = repository(tmp_path / "template")
    for name in "ab":
        git(tmp_path, "clone", template, name)
    tool(tmp_path / "a", "store", text=NOTE)
    assert notes_in(tmp_path / "b") == [NOTE]
    git(tmp_path / "a", "remote", "set-url", "origin", REMOTE)
    git(tmp_path, "clone", template, "c")
    assert [notes_in(tmp_path / name) for name in "abc"] == [[NOTE], [], []]
    settle(tmp_path / "b")
    assert [notes_in(tmp_path / name) for name in "ab"] == [[NOTE], [NOTE]]


def test_a_plain_folder_that_was_renamed_is_offered_its_notes_and_keeps_both_checkpoints(tmp_path):
    (old := tmp_path / "old").mkdir()
    tool(old, "store", text=NOTE)
    tool(old, "topics", action="checkpoint", task="Refunds")
    tool(new := old.rename(tmp_path / "new"), "topics", action="checkpoint", task="Taxes")
    settle(new)
    assert notes_in(new) == [NOTE, "task: Refunds"]
    assert "Taxes" in tool(new, "topics", action="resume").text


def test_the_top_of_the_disk_uses_the_global_store(user_home):
    with server(cwd="/") as session:
        session("store", text=NOTE)
    helix("store", "By a command", cwd="/")
    assert notes_in(user_home) == ["By a command", NOTE] and len(Home().store_folders()) == 1


@pytest.mark.parametrize("is_made_global", [False, True])
def test_what_the_last_release_stored_at_the_top_can_be_relinked(
    old, project, user_home, is_made_global
):
    write(project, "pay.py", "def refund(): ...\n")
    old("store", NOTE, "--source", f"{project}/pay.py:1", "--scope", "project", cwd="/")
    old("store", "With no source", cwd="/")
    [remark] = check_projects(open_reader())
    if is_made_global:
        settle("/")
    else:
        helix("doctor", "--relink", remark.fix.partition("--relink ")[2].partition("`")[0])
    assert "With no source" in notes_in(user_home if is_made_global else project)
    assert NOTE in notes_in(project) and len(Home().store_folders()) == 2
