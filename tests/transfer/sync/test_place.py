"""Which place of a sync folder a project has, and what is said when it changes."""

import json
import shutil

import pytest

from helix.doctor.projects import check_sharing
from helix.index.reader import open_reader
from helix.transfer.sync.place import places_of
from tests.support.agent import Agent, run_job
from tests.support.repository import git, repository, write
from tests.transfer.sync.test_syncer import Machine, contents

OLD, NEW = "git@example.com:acme/shop.git", "git@example.com:acme/store.git"


@pytest.fixture
def user(tmp_path, monkeypatch, folder, user_home):
    """`user(name, path)` is a machine with a home folder of its own, at a plain folder in that."""

    class User(Machine):
        def enter(self):
            super().enter()
            monkeypatch.setenv("HOME", str(self.home.parent))

    def make(name, path):
        shutil.copytree(user_home, tmp_path / name, symlinks=True, dirs_exist_ok=True)
        (project := tmp_path / name / path).mkdir(parents=True)
        return User(monkeypatch, tmp_path / name / ".helix-kb", project, folder)

    return make


@pytest.fixture
def clones(tmp_path, monkeypatch, folder):
    """Two machines that have synced two notes of one remote."""
    first = repository(tmp_path / "laptop/shop", OLD)
    shutil.copytree(first, second := tmp_path / "desktop/shop")
    machines = [Machine(monkeypatch, p.parent / "home", p, folder) for p in (first, second)]
    machines[0].doomed = machines[0].store("Builds are slow")
    machines[0].store("The port is 80")
    for machine in machines:
        machine.sync()
    return machines


def set_remote(machine, address=NEW):
    git(machine.project, "remote", "set-url", "origin", address)


def named_in(said):
    return said.partition("--join ")[2].partition("`")[0]


def places(folder):
    return sorted(path.name for path in (folder / "projects").iterdir())


def problems(machine):
    machine.enter()
    return [each.message for each in check_sharing(open_reader()) if each.state == "problem"]


def test_plain_folders_of_one_name_stay_apart_until_they_are_joined(user, folder):
    work, own = user("laptop", "clients/acme/docs"), user("desktop", "personal/docs")
    work.store("Of acme"), own.store("Mine")
    work.sync()
    name = named_in(own.sync().stderr)
    assert named_in(work.sync().stderr) not in ("", name)
    assert (work.texts(), own.texts()) == (["Of acme"], ["Mine"])
    assert name in own.helix("sync", "--join", "nonsense", check=False).stderr

    own.helix("sync", "--join", name)
    repository(own.project)
    own.store("Later")
    assert own.sync().stderr == work.sync().stderr == ""
    assert work.texts() == own.texts() == ["Later", "Mine", "Of acme"] and places(folder) == [name]


def test_the_same_path_from_two_homes_meets_and_a_namesake_can_be_dismissed(user):
    laptop, desktop = user("laptop", "work/docs"), user("desktop", "work/docs")
    laptop.store("The port is 80")
    laptop.sync(), desktop.sync()
    assert desktop.texts() == ["The port is 80"]
    other = user("third", "docs")
    assert "kept apart" in other.sync().stderr
    assert other.helix("sync", "--apart").stderr == other.sync().stderr == ""


def test_a_place_of_the_last_release_is_kept(user, folder, old):
    laptop, desktop = user("laptop", "a/docs"), user("desktop", "b/docs")
    laptop.enter()
    old("store", "Before")
    for machine in (laptop, desktop):
        machine.enter()
        old("sync", folder)
    desktop.store("After")
    desktop.sync(), laptop.sync()
    assert laptop.texts() == ["After", "Before"] and places(folder) == ["folder-docs"]


@pytest.mark.parametrize("is_same", [False, True])
def test_a_new_machine_takes_such_a_place_only_for_the_same_code(user, folder, old, is_same):
    laptop, desktop = user("laptop", "a/docs"), user("desktop", "b/docs")
    write(laptop.project, "main.py", code := "def refund():\n    return 1\n")
    write(desktop.project, "main.py", code if is_same else "def post():\n    return 2\n")
    laptop.enter()
    old("store", "Refunds round down", "--source", "main.py:1")
    old("sync", folder)
    assert named_in(desktop.sync().stderr) == ("" if is_same else "folder-docs")
    assert desktop.texts() == (["Refunds round down"] if is_same else [])


@pytest.mark.parametrize("cure", ["remote", "join"])
def test_a_renamed_remote_stops_the_sync_aloud_and_all_arrives_later(clones, folder, cure):
    laptop, desktop = clones
    set_remote(laptop)
    laptop("edit", action="delete", id=laptop.doomed)
    laptop.store("From the laptop"), desktop.store("From the desktop")
    assert "gets nothing more" in laptop.sync().stderr
    said = [machine.sync(check=False) for machine in (desktop, laptop)]
    assert all(each.returncode == 1 and "has stopped" in each.stderr for each in said)
    assert "example.com/acme/store" in said[0].stderr and problems(laptop) and problems(desktop)
    as_json = json.loads(desktop.helix("sync", folder, "--json", check=False).stdout)
    assert "has stopped" in as_json["project"]["problems"][0]
    assert "From the desktop" not in laptop.texts() and "From the laptop" not in desktop.texts()

    if cure == "join":
        desktop.helix("sync", "--join", named_in(said[0].stderr))
    else:
        set_remote(desktop)
    desktop.sync(), laptop.sync()
    wanted = ["From the desktop", "From the laptop", "The port is 80"]
    assert laptop.texts() == desktop.texts() == wanted
    assert len(places(folder)) == 1 and "slow" not in contents(folder)
    assert problems(laptop) == problems(desktop) == []


def test_a_user_of_the_job_is_told_at_a_conversations_start(clones, folder):
    laptop, desktop = clones
    set_remote(laptop)
    laptop.sync()
    desktop.helix("config", "sync.folder", folder)
    for session, is_stopped in (("one", True), ("two", False)):
        run_job(reader := open_reader(), "sync")
        assert ("has stopped" in Agent(reader, session)("session", source="startup")) == is_stopped
        set_remote(desktop)


def test_a_starters_clone_takes_nothing_that_the_other_wrote_meanwhile(clones, tmp_path):
    laptop, desktop = clones
    set_remote(laptop)
    desktop.store("Of the other project")
    desktop("edit", action="delete", id=laptop.doomed)
    desktop.sync()
    assert laptop.sync(check=False).returncode == 1
    for machine in clones:
        machine.helix("sync", "--apart")
        assert machine.sync().stderr == ""
    assert laptop.texts() == ["Builds are slow", "The port is 80"]
    assert desktop.texts() == ["Of the other project", "The port is 80"]


def test_a_third_machine_is_told_though_the_old_place_was_cleared(clones, tmp_path, monkeypatch):
    shutil.copytree(clones[0].project, project := tmp_path / "third/shop")
    third = Machine(monkeypatch, tmp_path / "third/home", project, clones[0].folder)
    third.sync()
    for machine in clones:
        set_remote(machine)
        machine.sync()
    assert "has stopped" in third.sync(check=False).stderr


def test_a_remote_that_is_set_back_warns_nobody(clones, folder):
    laptop, desktop = clones
    for address in (NEW, OLD):
        set_remote(laptop, address)
        laptop.sync()
    assert desktop.sync().stderr == "" and len(places(folder)) == 1


def test_a_store_knows_its_place_in_every_folder_and_follows_in_each(clones, folder, tmp_path):
    laptop, _ = clones
    laptop.helix("sync", stick := tmp_path / "stick")
    set_remote(laptop)
    laptop.sync()
    own, shared = (view.store for view in open_reader().views)
    assert [*places_of(own).values()] == [
        str(*(each / "projects").iterdir()) for each in (folder, stick)
    ]
    assert places_of(shared) == {str(each): f"{each}/global" for each in (folder, stick)}
    laptop.helix("sync", stick)
    assert places(stick) == places(folder)


@pytest.mark.parametrize("leaver", ["first", "second"])
def test_a_parted_clones_notes_leave_the_first_place_and_reach_its_followers(
    clones, folder, tmp_path, monkeypatch, leaver
):
    first, follower = clones
    shutil.copytree(first.project, project := tmp_path / "laptop/second")
    second = Machine(monkeypatch, first.home, project, folder)
    follower.store("From the follower"), second.store("Of the second")
    follower.sync(), second.sync(), follower.sync()
    set_remote(first if leaver == "first" else second)
    second.sync(), first.sync()
    assert second.texts() == ["Of the second"] and "Of the second" not in first.texts()
    [place] = places_of(open_reader().view().store).values()
    assert "Of the second" not in contents(folder / place)
    follower.sync(check=False)
    if leaver == "second":
        set_remote(follower)
        follower.sync(check=False)
    second.sync(), first.sync(check=False)
    assert "Of the second" in follower.texts() and "Of the second" in second.texts()
    assert "Of the second" not in first.texts()


def test_two_clones_that_update_a_renamed_remote_in_turn_leave_no_file_behind(
    clones, folder, tmp_path, monkeypatch
):
    first, _ = clones
    shutil.copytree(first.project, project := tmp_path / "laptop/second")
    second = Machine(monkeypatch, first.home, project, folder)
    second.store("Of the second")
    for clone in (first, second):
        set_remote(clone)
        first.sync(), second.sync()
    assert first.texts() == second.texts() == ["Builds are slow", "Of the second", "The port is 80"]
    assert len(places(folder)) == 1
