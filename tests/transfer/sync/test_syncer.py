import shutil

import pytest

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from tests.support.processes import helix, helix_bg, wait_for
from tests.support.repository import git, notes_in, repository, write


class Machine:
    def __init__(self, monkeypatch, home, project, folder):
        self._patch, self.home, self.project, self.folder = monkeypatch, home, project, folder
        write(home, "config.toml", '[llm]\nbackend = "none"\n')

    def enter(self):
        self._patch.setenv("HELIX_HOME", str(self.home))
        self._patch.chdir(self.project)

    def __call__(self, tool, **arguments):
        self.enter()
        return call_tool(Writer(open_reader()), tool, arguments)

    def store(self, text, **more):
        return self("store", text=text, terse=True, **more).entries[0].entry.id

    def helix(self, *words, **options):
        self.enter()
        return helix(*words, **options)

    def sync(self, **options):
        return self.helix("sync", self.folder, **options)

    def entries(self):
        self.enter()
        return {e.id: e for view in open_reader().views for e in view.entries()}

    def texts(self):
        return sorted(entry.text for entry in self.entries().values())


@pytest.fixture
def machines(tmp_path, monkeypatch, folder):
    first = repository(tmp_path / "laptop/shop")
    git(tmp_path, "clone", first, second := tmp_path / "desktop/other-name")
    return [Machine(monkeypatch, each.parent / "home", each, folder) for each in (first, second)]


def contents(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def test_entries_edits_rules_supersession_and_deletions_go_both_ways(machines):
    laptop, desktop = machines
    old, doomed = laptop.store("The port is 80"), laptop.store("Builds are slow")
    laptop.store("Use bun", when="run:npm", hold=True, scope="global")
    write(laptop.project, "guide.md", "A fed document")
    laptop.helix("feed", "guide.md")
    laptop.sync()
    desktop.sync()
    assert desktop.texts() == ["Builds are slow", "The port is 80", "Use bun"]
    desktop.store("The port is 81", supersedes=old)
    desktop("edit", action="delete", id=doomed)
    desktop("edit", action="tag", id=old, tags="net")
    desktop.sync()
    laptop.sync()
    assert {k: e for k, e in laptop.entries().items() if not e.origin} == desktop.entries()
    assert "superseded by" in laptop("read", id=old).text and "slow" not in contents(laptop.folder)
    assert laptop.sync().stdout.count("nothing to do") == 2


def test_two_edits_of_a_text_are_both_kept_and_an_insight_asks(machines):
    laptop, desktop = machines
    wanted = laptop.store("The port is 80")
    laptop.sync(), desktop.sync()
    for machine, port in zip(machines, (81, 82), strict=True):
        machine("edit", action="revise", id=wanted, text=f"The port is {port}")
    laptop.sync()
    assert "1 conflict" in desktop.sync().stdout
    laptop.sync()
    assert laptop.texts() == desktop.texts() == ["The port is 81", "The port is 82"]
    [insight] = laptop("topics", action="insights").data["insights"]
    laptop(insight["tool"], **insight["arguments"])
    laptop.sync(), desktop.sync()
    assert len(desktop.texts()) == 1 and not desktop("topics", action="insights").data["insights"]


def test_an_edit_here_and_a_tag_there_become_one_entry(machines):
    laptop, desktop = machines
    wanted = laptop.store("The port is 80", tags="old")
    laptop.sync(), desktop.sync()
    laptop("edit", action="revise", id=wanted, text="The port is 81")
    desktop("edit", action="tag", id=wanted, tags="net", remove="old")
    laptop.sync(), desktop.sync(), laptop.sync()
    assert [(e.text, e.tags) for e in laptop.entries().values()] == [("The port is 81", ("net",))]


def test_a_file_edited_by_hand_is_an_edit(machines, folder):
    laptop, desktop = machines
    wanted = laptop.store("The port is 80")
    laptop.sync(), desktop.sync()
    [path] = folder.rglob(f"{wanted}.*")
    path.write_text(path.read_text().replace("80", "81", 1).replace("\n", "\r\n") + "In staging.")
    desktop.sync(), laptop.sync()
    assert laptop.texts() == desktop.texts() == ["The port is 81\n\nIn staging."]


@pytest.mark.parametrize("harm", ["half", "copy", "markers"])
def test_an_unsound_file_is_named_and_loses_nothing(machines, folder, harm):
    laptop, desktop = machines
    wanted = laptop.store("The port is 80")
    laptop.sync()
    [path] = folder.rglob(f"{wanted}.*")
    text = path.read_text()
    if harm == "copy":
        path = path.with_stem(f"{path.stem} (conflicted copy)")
    marked = text.replace("The port is 80", "<<<<<<< HEAD\n80\n=======\n81\n>>>>>>> other")
    path.write_text({"half": text[:40], "copy": text, "markers": marked}[harm])
    done = desktop.sync(check=False)
    assert done.returncode == 1 and path.name in done.stderr
    assert desktop.texts() == ["The port is 80"] * (harm == "copy")
    assert path.name in laptop.sync(check=False).stderr and laptop.texts() == ["The port is 80"]
    assert harm == "half" or path.read_text() == (text if harm == "copy" else marked)


def test_a_file_renamed_to_capitals_is_named(machines, folder):
    laptop, desktop = machines
    wanted = laptop.store("The port is 80")
    laptop.sync()
    [path] = folder.rglob(f"{wanted}.*")
    renamed = path.rename(path.with_suffix(".MD"))
    assert renamed.name in desktop.sync(check=False).stderr


def test_a_missing_or_empty_folder_deletes_nothing(machines, folder):
    laptop, _ = machines
    laptop.store("The port is 80")
    laptop.sync()
    shutil.rmtree(folder)
    assert "mount" in laptop.sync(check=False).stderr and not folder.exists()
    folder.mkdir()
    laptop.helix("config", "sync.folder", folder)
    assert "missing or empty" in helix_bg("one-shot", check=False).stderr
    assert "filled again" in laptop.sync().stderr
    assert laptop.texts() == ["The port is 80"] and "port is 80" in contents(folder)


def test_an_older_copy_of_the_log_gets_the_later_versions_back(machines):
    laptop, _ = machines
    wanted = laptop.store("The port is 80")
    [log] = laptop.home.glob("projects/*/data.log")
    backup = log.read_bytes()
    laptop("edit", action="revise", id=wanted, text="The port is 81")
    laptop.store("Builds are slow")
    laptop.sync()
    log.write_bytes(backup)
    laptop.sync()
    assert laptop.texts() == ["Builds are slow", "The port is 81"]


def test_another_repository_gets_nothing(machines, tmp_path):
    laptop, desktop = machines
    laptop.store("The port is 80")
    laptop.sync()
    desktop.project = repository(tmp_path / "desktop/shop")
    desktop.sync()
    assert desktop.texts() == []


def test_a_job_syncs_as_either_side_changes(machines, folder, monkeypatch):
    laptop, desktop = machines
    monkeypatch.delenv("HELIX_AUTOSTART")
    try:
        for machine in machines:
            machine.helix("config", "sync.folder", folder)
        laptop.helix("store", "The port is 80")
        wait_for(desktop.texts, 120)
        desktop.helix("edit", "delete", "--match-str", "port")
        wait_for(lambda: not laptop.texts(), 120)
    finally:
        for machine in machines:
            machine.enter()
            helix_bg("stop")


def test_two_folders_of_one_name_stay_apart_even_after_the_jobs_have_run(tmp_path, folder):
    for client in "xy":
        (tmp_path / client / "app").mkdir(parents=True)
        helix("store", f"Of {client}", cwd=tmp_path / client / "app")
    helix("sync", folder, cwd=tmp_path / "x/app")
    helix_bg("one-shot")
    helix("sync", folder, cwd=tmp_path / "y/app")
    assert [notes_in(tmp_path / client / "app") for client in "xy"] == [["Of x"], ["Of y"]]


def test_a_new_remote_leaves_no_text_behind_and_another_remote_is_pointed_out(machines):
    laptop, desktop = machines
    doomed = laptop.store("Builds are slow")
    laptop.store("The port is 80")
    laptop.sync()
    git(laptop.project, "remote", "add", "origin", "git@example.com:acme/shop.git")
    laptop("edit", action="delete", id=doomed)
    laptop.sync()
    assert "slow" not in contents(laptop.folder)
    git(desktop.project, "remote", "set-url", "origin", "git@example.com:me/shop.git")
    assert "needs the same remote" in desktop.sync().stderr


def test_a_file_with_an_impossible_date_is_named_and_holds_up_no_other(machines):
    laptop, desktop = machines
    damaged = laptop.store("Builds are slow")
    laptop.store("The port is 80")
    laptop.sync()
    [path] = laptop.folder.rglob(f"{damaged}.*")
    path.write_text(path.read_text().replace('"date": ', '"date": 9999'))
    assert path.name in desktop.sync(check=False).stderr
    assert desktop.texts() == ["The port is 80"]


def test_an_entry_that_comes_back_is_named(machines):
    laptop, desktop = machines
    wanted = laptop.store("The port is 80")
    laptop.sync(), desktop.sync()
    laptop("edit", action="delete", id=wanted)
    desktop("edit", action="revise", id=wanted, text="The port is 81")
    desktop.sync()
    assert f"#{wanted} is back" in laptop.sync().stdout
