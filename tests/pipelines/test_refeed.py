import os
import shutil
import signal
import subprocess
from itertools import count
from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.ids import COMMANDS_ID
from helix.entry.kinds import Document
from helix.index.reader import open_reader
from helix.store.files import stamp_of
from helix.store.home import Home
from helix.store.layout import FED_FILES
from helix.transfer.feed.files import feed_paths, feed_project
from helix.writer.writer import Writer
from pipelines.jobs import JOBS
from pipelines.refeed import job
from pipelines.runtime.runner import Runner
from tests.support.processes import helix, helix_bg, killed_in_call, run
from tests.support.repository import commit, git, notes_in, tool, write

GUIDE = "# Tax\nVAT is 19.\n# Mail\nIt retries.\n# Cart\nIt expires.\n"
PLAN = "# Plan\nMove the orders to Postgres.\n"
POLISH = "# Podatek\nZażółć gęślą jaźń.\n"


def refeed(home=None, **options):
    home = Home(home)
    assert Runner(home, **options).run_all([job.JOB], home.all_stores()) == {}


def feed(folder, *names, home=None, encoding="", masks=True):
    writer = Writer(open_reader(home, str(folder)), masks=masks)
    feed_paths(writer, [str(folder / name) for name in names], encoding=encoding)


def init(folder):
    feed_project(Writer(open_reader(start=str(folder))))


def entries(home=None):
    """The live entries, by their first line."""
    return {each.text.partition(":\n")[0]: each for each in open_reader(home).view().entries()}


def files():
    return {entry.file for entry in entries().values()}


def commands():
    return open_reader().view().get(COMMANDS_ID)


def compact(folder):
    tool(folder, "topics", action="compact", log=True, apply=True)


def add_worktree(project):
    git(project, "worktree", "add", "-b", "other", other := project.parent / "other")
    return other


@pytest.fixture
def fed(project):
    """A project with two committed documents, which were fed by name."""
    write(project, "docs/guide.md", GUIDE)
    write(project, "docs/plan.md", PLAN)
    commit(project)
    feed(project, "docs")
    return project


def test_a_one_shot_drops_a_deleted_plan_and_names_the_new_linter(project):
    write(project, "docs/plan.md", PLAN)
    write(project, "pyproject.toml", "[tool.flake8]\n")
    commit(project)
    helix("init")
    assert "flake8" in commands().text and "Plan" in entries()
    (project / "docs/plan.md").unlink()
    write(project, "pyproject.toml", "[tool.ruff]\n")
    helix_bg("one-shot")
    assert "ruff check" in commands().text and "flake8" not in commands().text
    assert "Plan" not in entries()


def test_a_changed_file_keeps_ids_and_all_that_the_user_did(fed):
    before = entries()
    tool(fed, "edit", action="mute", id=before["Tax"].id)
    tool(fed, "edit", action="tag", id=before["Tax"].id, tags=["money"])
    tool(fed, "edit", action="revise", id=before["Mail"].id, text="Mail:\nMy own words.")
    tool(fed, "edit", action="delete", id=before["Cart"].id)
    write(fed, "docs/guide.md", GUIDE.replace("19", "20").replace("It ", "It never "))
    refeed()
    after = entries()
    tax = after["Tax"]
    assert (tax.id, tax.text, tax.muted) == (before["Tax"].id, "Tax:\nVAT is 20.", True)
    assert "money" in tax.tags
    assert after["Mail"].text == "Mail:\nMy own words." and "Cart" not in after


@pytest.mark.parametrize("way", ["mv", "git mv", "committed"])
def test_a_renamed_file_keeps_its_entries(fed, way):
    before = entries()
    run(*(["mv"] if way == "mv" else ["git", "mv"]), "docs/guide.md", "docs/manual.md")
    if way == "committed":
        commit(fed)
    refeed()
    assert {e.id for e in entries().values()} == {e.id for e in before.values()}
    write(fed, "docs/manual.md", GUIDE.replace("19", "20"))
    refeed()
    assert (entries()["Tax"].file, entries()["Tax"].text) == ("docs/manual.md", "Tax:\nVAT is 20.")


def test_a_rename_from_before_a_file_had_its_name_feeds_nothing(project):
    write(project, "notes.md", GUIDE)
    commit(project)
    git(project, "mv", "notes.md", "private.md")
    commit(project)
    write(project, "notes.md", PLAN)
    feed(project, "notes.md")
    (project / "notes.md").unlink()
    refeed()
    assert entries() == {}


def test_without_init_no_other_file_and_no_command_is_fed(fed):
    write(fed, "docs/new.md", "# New\nNot asked for.\n")
    write(fed, "Makefile", "test:\n\tpytest\n")
    commit(fed)
    refeed()
    assert files() == {"docs/guide.md", "docs/plan.md"}


def test_after_init_a_commit_brings_the_documents_that_init_would_take(fed):
    init(fed)
    refeed()
    for number, name in enumerate(("docs/new.md", "CHANGELOG.md", "pay.py", "docs/ignored.md")):
        write(fed, name, f"# Part {number}\nSome words.\n")
    write(fed, ".gitignore", "ignored.md\n")
    commit(fed)
    refeed()
    assert files() == {"docs/guide.md", "docs/plan.md", "docs/new.md"}


def test_a_folder_without_git_gets_its_new_documents_within_the_hour(tmp_path, clock):
    write(folder := tmp_path.resolve() / "plain", "README.md", GUIDE)
    init(folder)
    refeed(now=clock)
    write(folder, "plan.md", PLAN)
    clock.advance(hours=1)
    refeed(now=clock)
    assert any("Postgres" in text for text in notes_in(folder))


def test_more_files_than_one_turn_takes_are_all_fed(fed, monkeypatch):
    monkeypatch.setattr(job, "FILES_PER_TURN", 2)
    init(fed)
    for number in range(5):
        write(fed, f"docs/{number}.md", f"# Part {number}\nSome words.\n")
    commit(fed)
    refeed()
    assert len(files()) == 7


def test_a_run_with_nothing_changed_reads_no_file_and_writes_nothing(fed, monkeypatch):
    write(fed, "Makefile", "test:\n\tpytest\n")
    init(fed)
    (fed / "docs/plan.md").unlink()
    refeed()
    store = open_reader().view().store
    before = stamp_of(store.log), stamp_of(store.file(FED_FILES))
    monkeypatch.setattr("helix.transfer.decoder._bytes", None)
    monkeypatch.setattr("helix.git.Git.run", None)
    refeed()
    assert (stamp_of(store.log), stamp_of(store.file(FED_FILES))) == before


def test_a_run_that_was_killed_before_its_record_is_repeated_to_no_effect(fed):
    store = open_reader().view().store
    ledger = Path(store.file(FED_FILES)).read_bytes()
    git(fed, "mv", "docs/guide.md", "docs/manual.md")
    write(fed, "docs/plan.md", PLAN + "Soon.\n")
    refeed()
    log = stamp_of(store.log)
    Path(store.file(FED_FILES)).write_bytes(ledger)
    refeed()
    assert stamp_of(store.log) == log and files() == {"docs/manual.md", "docs/plan.md"}


def test_a_kill_at_any_call_doubles_and_loses_nothing(fed, tmp_path):
    tool(fed, "edit", action="mute", id=entries()["Mail"].id)
    ids = {heading: entry.id for heading, entry in entries().items() if heading != "Cart"}
    git(fed, "mv", "docs/guide.md", "docs/manual.md")
    write(fed, "docs/manual.md", GUIDE.partition("# Cart")[0])
    write(fed, "docs/plan.md", PLAN + "Soon.\n")
    home = Home().path
    before = shutil.copytree(home, tmp_path / "before")
    skipped = [f"--skip={name}" for name in JOBS if name != job.JOB.name]
    for calls in count():
        shutil.rmtree(home)
        shutil.copytree(before, home)
        done = killed_in_call(calls, "workers.cli", "one-shot", *skipped)
        refeed()
        assert sorted(each.id for each in open_reader().view().entries()) == sorted(ids.values())
        assert files() == {"docs/manual.md", "docs/plan.md"}
        assert entries()["Mail"].muted and entries()["Plan"].text.endswith("Soon.")
        if done.returncode != -signal.SIGKILL:
            break
    assert calls > 2 and done.returncode == 0


def test_a_secret_is_masked_but_not_in_an_unchanged_file_fed_without_masking(project):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    write(project, "keys.md", f"# Keys\nUse {token} here.\n")
    feed(project, "keys.md", masks=False)
    refeed()
    assert token in entries()["Keys"].text
    write(project, "keys.md", f"# Keys\nUse {token} there.\n")
    refeed()
    assert "there" in entries()["Keys"].text and token not in entries()["Keys"].text


@pytest.mark.parametrize("saved_as", ["cp1250", "utf-8"])
def test_a_file_fed_with_an_encoding_keeps_its_letters(project, saved_as):
    (project / "pl.md").write_bytes(POLISH.encode("cp1250"))
    feed(project, "pl.md", encoding="cp1250")
    (project / "pl.md").write_bytes("# Podatek\nCena: 5 zł.\n".encode(saved_as))
    refeed()
    assert entries()["Podatek"].text == "Podatek:\nCena: 5 zł."


@pytest.mark.parametrize("fault", ["binary", "pipe", "link", "loop"])
def test_a_file_that_cannot_be_read_keeps_its_entries_until_it_can(fed, tmp_path, fault, caplog):
    before, path = entries(), fed / "docs/plan.md"
    path.unlink()
    if fault == "binary":
        path.write_bytes(bytes(range(256)) * 4)
    elif fault == "pipe":
        os.mkfifo(path)
    else:
        write(tmp_path, "diary.md", "# Diary\nPrivate.\n")
        path.symlink_to(tmp_path / "diary.md" if fault == "link" else path)
    refeed()
    refeed()
    assert entries() == before
    assert caplog.text.count("docs/plan.md is not fed again") == 1
    path.unlink()
    path.write_text(PLAN + "Soon.\n")
    refeed()
    assert "Soon." in entries()["Plan"].text


def test_the_commands_outlast_a_broken_manifest_and_keep_the_users_tags(project):
    write(project, "package.json", '{"scripts": {"lint": "eslint"}}')
    init(project)
    tool(project, "edit", action="tag", id=COMMANDS_ID, tags=["team"])
    write(project, "package.json", "<<<<<<< HEAD")
    refeed()
    assert "npm run lint" in commands().text
    write(project, "package.json", '{"scripts": {"check": "biome"}}')
    refeed()
    assert "npm run check" in commands().text and "team" in commands().tags


@pytest.mark.parametrize("is_compacted", [False, True])
def test_a_switch_of_branch_and_back_restores_ids_tags_and_mutes(fed, is_compacted):
    write(fed, "docs/plan.md", PLAN.replace("# Plan", "# Roadmap"))  # its id is of the old heading
    commit(fed)
    refeed()
    for heading in ("Roadmap", "Mail"):
        tool(fed, "edit", action="mute", id=entries()[heading].id)
        tool(fed, "edit", action="tag", id=entries()[heading].id, tags=["team"])
    before = {name: (e.id, e.tags, e.muted) for name, e in entries().items()}
    git(fed, "switch", "-c", "other")
    (fed / "docs/plan.md").unlink()
    write(fed, "docs/guide.md", "# Tax\nVAT is 7.\n")
    commit(fed)
    refeed()
    assert set(entries()) == {"Tax"}
    if is_compacted:
        compact(fed)
    git(fed, "switch", "main")
    refeed()
    assert {name: (e.id, e.tags, e.muted) for name, e in entries().items()} == before


def test_the_commands_keep_their_mute_through_an_absence_and_a_compaction(project):
    write(project, "Makefile", "test:\n\tpytest\n")
    init(project)
    tool(project, "edit", action="mute", id=COMMANDS_ID)
    (project / "Makefile").unlink()
    refeed()
    assert commands() is None
    compact(project)
    write(project, "Makefile", "test:\n\tpytest\n")
    refeed()
    assert commands().muted


@pytest.mark.parametrize("name", ["guide", "plan"])
def test_an_erased_piece_stays_away_when_its_file_and_heading_are_renamed(fed, name):
    init(fed)
    for heading in ("Plan", "Cart"):
        tool(fed, "edit", action="delete", id=entries()[heading].id)
    compact(fed)
    git(fed, "mv", f"docs/{name}.md", "docs/new.md")
    commit(fed)
    path = fed / "docs/new.md"
    edits = [("", ""), ("# Plan", "# Aim"), ("# Cart", "# Bag"), ("Move", "Put"), ("It e", "All e")]
    for old, new in edits:
        path.write_text(path.read_text().replace(old, new))
        refeed()
        assert set(entries()) == {"Tax", "Mail"}
    ledger = Path(open_reader().view().store.file(FED_FILES)).read_text()
    assert "Postgres" not in ledger and "expires" not in ledger


@pytest.mark.parametrize("name", ["private/diary.md", ".private/diary.md", "untracked.md"])
def test_an_import_does_not_make_the_job_read_a_private_file(fed, name):
    write(fed, ".gitignore", "private/\n")
    write(fed, name, "# Diary\nI am quitting.\n")
    reader = open_reader()
    theirs = Entry("x", "Theirs:\nA text.", reader.now(), source=f"{name}:1", kind=Document(name))
    with Writer(reader).changing(reader.view()) as change:
        change.add(theirs)
    before = entries()
    refeed()
    write(fed, name, "# Diary\nI am quitting soon.\n")
    refeed()
    assert entries() == before


@pytest.mark.parametrize("named", [".", "docs", "docs/plan.md"])
@pytest.mark.parametrize("folder", [".private", "docs/.private", "ignored"])
def test_a_file_is_not_followed_into_a_private_folder(fed, named, folder):
    feed(fed, named)
    write(fed, ".gitignore", "ignored/\n")
    (fed / folder).mkdir()
    git(fed, "mv", "docs/plan.md", folder)
    commit(fed)
    refeed()
    write(fed, f"{folder}/plan.md", PLAN + "# Secret\nFire Bob.\n")
    refeed()
    assert not {"Plan", "Secret"} & set(entries())


@pytest.mark.parametrize("pattern", ["plan.md", "*.md"])
@pytest.mark.parametrize("named", [".", "docs"])
def test_a_file_that_git_now_ignores_is_no_longer_fed(fed, named, pattern):
    feed(fed, named)
    git(fed, "rm", "--cached", "docs/plan.md")
    write(fed, ".gitignore", pattern)
    write(fed, "docs/plan.md", "# Plan\nFire Bob.\n")
    refeed()
    assert "Plan" not in entries()


@pytest.mark.parametrize("named", ["private", "private/plan.md", ".notes"])
def test_a_private_file_or_folder_that_the_user_named_is_followed(project, named):
    name = f"{named.partition('/')[0]}/plan.md"
    write(project, ".gitignore", "private/\n")
    write(project, name, PLAN)
    feed(project, named)
    init(project)
    write(project, name, PLAN + "Soon.\n")
    refeed()
    assert "Soon." in entries()["Plan"].text


def test_a_new_document_is_fed_only_once_git_tracks_it(fed):
    init(fed)
    write(fed, "diary.md", "# Diary\nI am quitting.\n")
    git(fed, "switch", "-c", "other")
    refeed()
    assert "Diary" not in entries()
    commit(fed)
    refeed()
    assert "Diary" in entries()


def test_a_file_in_conflict_waits_until_it_is_resolved(fed):
    write(fed, "Makefile", "test:\n\tpytest\n")
    commit(fed)
    init(fed)
    git(fed, "branch", "other")
    for branch in ("other", "main"):
        git(fed, "switch", branch)
        write(fed, "docs/plan.md", f"# Plan\nAs on {branch}.\n")
        write(fed, "Makefile", f"test-{branch}:\n\tpytest\n")
        commit(fed)
    refeed()
    before = entries()
    subprocess.run(["git", "-C", fed, "merge", "other"], capture_output=True, check=False)
    assert "<<<<<<<" in (fed / "docs/plan.md").read_text()
    refeed()
    assert entries() == before
    write(fed, "docs/plan.md", "# Plan\nBoth.\n")
    refeed()
    assert "Both." in entries()["Plan"].text


def test_a_committed_example_of_a_conflict_is_fed(fed):
    write(fed, "docs/plan.md", PLAN + "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n```\n")
    commit(fed)
    refeed()
    assert "<<<<<<<" in entries()["Plan"].text


def test_the_commands_follow_an_uncommitted_edit_in_a_monorepo(project):
    write(project, "web/package.json", '{"scripts": {"lint": "eslint"}}')
    init(project)
    refeed()
    write(project, "web/package.json", '{"scripts": {"check": "biome"}}')
    refeed()
    assert "npm run check" in commands().text


@pytest.mark.parametrize("link, target", [("Makefile", "outside/Makefile"), ("web", "outside")])
def test_no_command_is_read_through_a_link_out_of_the_project(fed, tmp_path, link, target):
    init(fed)
    write(tmp_path, "outside/Makefile", "test:\n\tpytest\n")
    (fed / link).symlink_to(tmp_path / target)
    commit(fed)
    refeed()
    assert commands() is None


def test_a_deleted_file_goes_although_another_worktree_has_an_older_text(fed):
    write(add_worktree(fed), "docs/guide.md", "# Tax\nVAT is 7.\n")
    git(fed, "rm", "docs/plan.md")
    commit(fed)
    refeed()
    assert files() == {"docs/guide.md"} and "19" in entries()["Tax"].text


def test_after_init_in_a_linked_worktree_the_main_one_takes_over_what_it_changes(fed):
    other = add_worktree(fed)
    write(other, "docs/plan.md", PLAN + "Soon.\n")
    write(other, "Makefile", "test:\n\tpytest\n")
    init(other)
    refeed()
    assert "Soon." in entries()["Plan"].text and "make test" in commands().text
    write(fed, "docs/plan.md", "# Plan\nStay on MySQL.\n")
    write(fed, "docs/new.md", "# New\nSome words.\n")
    write(fed, "Makefile", "lint:\n\truff\n")
    (fed / "docs/guide.md").unlink()
    commit(fed)
    refeed()
    write(other, "docs/plan.md", PLAN + "Later.\n")
    refeed()
    assert "MySQL" in entries()["Plan"].text and "make lint" in commands().text
    assert files() == {"docs/plan.md", "docs/new.md", ""}


def test_a_file_outlasts_a_move_of_its_worktree_but_not_its_removal(fed, tmp_path):
    other = add_worktree(fed)
    write(other, "draft.md", "# Draft\nFirst.\n")
    write(other, "docs/plan.md", PLAN + "Soon.\n")
    feed(other, "draft.md", "docs/plan.md")
    git(fed, "worktree", "move", other, moved := tmp_path / "moved")
    write(moved, "draft.md", "# Draft\nSecond.\n")
    refeed()
    assert "Second." in entries()["Draft"].text
    git(fed, "worktree", "remove", "--force", moved)
    refeed()
    assert "Draft" not in entries() and "Soon." not in entries()["Plan"].text


def test_nothing_is_dropped_while_git_fails(fed, caplog):
    init(fed)
    git(fed, "sparse-checkout", "set", "src")
    (fed / ".git/index").write_bytes(b"junk")
    refeed()
    assert files() == {"docs/guide.md", "docs/plan.md"} and "index" in caplog.text


def test_a_rename_leaves_no_copy_while_another_worktree_has_the_old_name(fed, tmp_path):
    git(fed, "worktree", "add", "-b", "other", tmp_path / "other")
    git(fed, "mv", "docs/plan.md", "docs/roadmap.md")
    before = entries()["Plan"].id
    refeed()
    refeed()
    assert (entries()["Plan"].id, entries()["Plan"].file) == (before, "docs/roadmap.md")
    assert len(notes_in(fed)) == 4


def test_a_file_follows_the_worktree_it_was_fed_in_and_outlasts_its_absence(fed, tmp_path):
    git(fed, "worktree", "add", "-b", "other", other := tmp_path.resolve() / "other")
    write(other, "draft.md", "# Draft\nFirst.\n")
    feed(other, "draft.md", "docs/plan.md")
    write(other, "docs/plan.md", PLAN + "Soon.\n")
    refeed()
    assert "Soon." in entries()["Plan"].text
    other.rename(tmp_path / "unplugged")
    refeed()
    assert "Draft" in entries()


def test_a_sparse_checkout_loses_nothing(fed):
    git(fed, "sparse-checkout", "set", "src")
    assert not (fed / "docs").exists()
    refeed()
    assert files() == {"docs/guide.md", "docs/plan.md"}


@pytest.mark.parametrize("leaves_mount_point", [False, True])
@pytest.mark.parametrize("is_repository", [False, True])
def test_a_project_on_an_unmounted_disk_loses_nothing(tmp_path, is_repository, leaves_mount_point):
    write(disk := tmp_path.resolve() / "disk", "README.md", GUIDE)
    write(disk, "Makefile", "test:\n\tpytest\n")
    if is_repository:
        git(disk, "init")
    init(disk)
    log = open_reader(start=str(disk)).view().store.log
    before = stamp_of(log)
    disk.rename(tmp_path / "unplugged")
    if leaves_mount_point:
        disk.mkdir()
    refeed()
    assert stamp_of(log) == before


def test_a_file_outside_the_project_is_gone_only_if_its_folder_is_there(project, tmp_path):
    write(disk := tmp_path.resolve() / "disk", "plan.md", PLAN)
    write(disk, "other.md", GUIDE)
    feed(project, disk / "plan.md")
    disk.rename(tmp_path / "unplugged")
    refeed()
    disk.mkdir()
    refeed()
    assert set(entries()) == {"Plan"}
    (tmp_path / "unplugged").rename(disk)
    (disk / "plan.md").unlink()
    refeed()
    assert entries() == {}


def test_the_global_store_is_left_alone_and_what_moved_there_is_not_fed_again(fed, user_home):
    write(user_home, "habits.md", "# Habits\nTabs, never spaces.\n")
    feed(user_home, "habits.md")
    (user_home / "habits.md").unlink()
    tool(fed, "edit", action="move", id=entries()["Mail"].id, into="global")
    write(fed, "docs/guide.md", GUIDE.replace("19", "20"))
    refeed()
    assert len(notes_in(user_home)) == 2 and "Mail" not in entries()


def test_a_store_that_projects_share_is_left_alone_even_if_one_is_missing(project, tmp_path):
    home = str(tmp_path.resolve() / "shared")
    write(project, "guide.md", GUIDE)
    feed(project, "guide.md", home=home)
    write(project, "guide.md", GUIDE.replace("19", "20"))
    refeed(home)
    assert "20" in entries(home)["Tax"].text  # while it has one project
    write(other := tmp_path.resolve() / "other", "plan.md", PLAN)
    feed(other, "plan.md", home=home)
    write(project, "plan.md", "# Another\nThe same name.\n")
    before = entries(home)
    refeed(home)
    shutil.rmtree(other)
    refeed(home)
    assert entries(home) == before


def test_what_an_earlier_release_fed_is_followed_where_that_is_safe(project, old):
    write(project, "docs/guide.md", GUIDE)
    write(project, "docs/plan.md", PLAN)
    write(project, "pyproject.toml", "[tool.flake8]\n")
    commit(project)
    write(project, "draft.md", "# Draft\nGit never saw this.\n")
    old("init")
    (project / "pl.md").write_bytes(POLISH.encode("cp1250"))
    old("feed", "--encoding", "cp1250", "pl.md")
    before = entries()
    for name in ("docs/plan.md", "draft.md"):
        (project / name).unlink()
    write(project, "docs/guide.md", GUIDE.replace("19", "20"))
    write(project, "docs/new.md", "# New\nSome words.\n")
    write(project, "pyproject.toml", "[tool.ruff]\n")
    refeed()
    after = entries()
    assert (after["Tax"].id, after["Tax"].text) == (before["Tax"].id, "Tax:\nVAT is 20.")
    assert after["Podatek"].text == before["Podatek"].text
    assert "Draft" in after and not {"Plan", "New"} & set(after)
    assert "ruff" in commands().text
