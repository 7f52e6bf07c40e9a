"""Repositories of which git knows, or will tell, only a part."""

import os
import subprocess
from pathlib import Path

import pytest

from helix.doctor.projects import check_repositories
from helix.index.derived import COUPLING
from helix.index.reader import open_reader
from helix.search import render
from helix.store.repository import read_repository
from helix.transfer.feed.commits import feed_commits
from helix.writer.writer import Writer
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.repository import commit, git, repository, tool, write

TOTAL = "def total(cart):\n    net = sum(cart)\n    tax = net * RATE\n    return net + tax\n"
PRICED = "def priced(cart, rate):\n    return round(sum(cart) * rate)\n"
REASON = "Retry the charge, because the bank drops idle connections"
NEWER_GIT = Path(__file__).parents[2] / ".tools/git/bin"


def run_job(folder, name):
    reader = open_reader(start=str(folder))
    assert Runner(reader.home).run_all([JOBS[name]], reader.home.all_stores()) == {}
    return reader.refresh()


def state(folder):
    """The source and the marks of the one note, once the anchor job has looked."""
    reader = run_job(folder, "anchor")
    [found] = tool(folder, "search", after="2000-01-01").entries
    return found.place.source, *(mark.split(":")[0] for mark in render.marks(reader, found))


def findings(folder):
    return list(check_repositories(open_reader(start=str(folder))))


def clone(origin, *options):
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "clone", *options, f"file://{origin}", folder := origin.with_name("clone"))
    return folder


def note(folder, source="cart.py:1"):
    tool(folder, "store", text="Totals include tax", source=source)


@pytest.fixture
def origin(tmp_path):
    """A repository in whose past a file was renamed and changed in one commit."""
    folder = repository(tmp_path / "origin")
    write(folder, "cart.py", TOTAL)
    write(folder, "old.py", PRICED * 9)
    commit(folder)
    write(folder, "old.py", PRICED * 10)
    git(folder, "mv", "old.py", "prices.py")
    commit(folder)
    return folder


@pytest.fixture
def reftable(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{NEWER_GIT}:{os.environ['PATH']}")
    command = ["git", "init", "--ref-format=reftable", "-b", "main", folder := tmp_path / "tables"]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs git 2.45 or later, for reftable repositories")
    write(folder, "cart.py", TOTAL)
    commit(folder)
    return folder


@pytest.mark.parametrize("cut", ["shallow", "grafts file", "replacement", "other parent"])
def test_a_commit_without_its_parent_is_fed_only_once_it_has_that(origin, cut):
    write(origin, "pay.py", "RETRIES = 2\n")
    git(origin, "add", "pay.py")
    git(origin, "commit", "--message", REASON)
    folder = clone(origin, *["--depth=1"] * (cut == "shallow"))
    head = git(folder, "rev-parse", "HEAD").strip()
    if cut == "grafts file":
        write(folder, ".git/info/grafts", f"{head}\n")
    elif cut != "shallow":
        git(folder, "replace", "--graft", head, *["HEAD~3"] * (cut == "other parent"))
    reader = open_reader(start=str(folder))
    note(folder)
    report = feed_commits(Writer(reader))
    assert (report.added, report.left_out["parent missing"]) == (0, 1)

    if cut == "shallow":
        git(folder, "fetch", "--unshallow")
    elif cut == "grafts file":
        (folder / ".git/info/grafts").unlink()
    else:
        git(folder, "replace", "--delete", head)
    feed_commits(Writer(reader))
    assert [e.source for e in reader.refresh().view().entries() if e.text == REASON] == ["pay.py"]


def test_code_is_found_though_it_moved_before_a_shallow_history_begins(origin):
    note(folder := clone(origin, "--depth=1"))
    assert state(folder) == ("cart.py:1",)
    for change in (("mv", "cart.py", "basket.py"), ("rm", "basket.py")):
        git(origin, *change)
        commit(origin)
        git(folder, "fetch", "--depth=1")
        git(folder, "reset", "--hard", "origin/main")
        assert state(folder) == (("basket.py:1",) if "mv" in change else ("basket.py:1", "stale"))


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
@pytest.mark.parametrize("source", ["cart.py", "cart.py:1"])
def test_a_partial_clone_follows_renames_and_sees_deletions(origin, lacking, source):
    note(folder := clone(origin, f"--filter={lacking}"), source)
    moved = source.replace("cart", "basket")
    git(folder, "mv", "cart.py", "basket.py")
    write(folder, "basket.py", f"{TOTAL}RATE = 0\n")
    commit(folder)
    assert state(folder) == (moved,)
    git(folder, "rm", "basket.py")
    commit(folder)
    assert state(folder) == (moved, "stale")


def test_a_rename_that_a_partial_clone_cannot_see_is_no_deletion(origin):
    folder = clone(origin, "--filter=blob:none")
    note(folder, "old.py")
    assert state(folder) == ("old.py",)
    write(folder, "old.py", "")
    assert state(folder) == ("old.py",)
    (folder / "old.py").unlink()
    assert state(folder) == ("old.py",)
    assert "such as old.py" in findings(folder)[-1].message


def test_a_partial_clone_learns_which_files_change_together(origin):
    for number in range(3):
        write(origin, "a.py", f"A = {number}\n")
        write(origin, "b.py", f"B = {number}\n")
        commit(origin)
    note(folder := clone(origin, "--filter=blob:none"))
    assert run_job(folder, "coupling").view().derived.table(COUPLING).get("a.py") == ["b.py"]


def test_a_file_that_a_sparse_checkout_leaves_out_is_not_gone(origin):
    write(origin, "api/cart.py", TOTAL.replace("total", "due"))
    note(origin, "api/cart.py:1")
    commit(origin)
    assert state(origin) == ("api/cart.py:1",)
    git(origin, "sparse-checkout", "set", "web")
    assert not (origin / "api").exists() and state(origin) == ("api/cart.py:1",)
    git(origin, "sparse-checkout", "disable")
    git(origin, "rm", "api/cart.py")
    assert state(origin) == ("api/cart.py:1", "stale")


def test_a_reftable_repository_follows_a_branch_that_is_renamed(reftable):
    git(reftable, "switch", "-c", "draft")
    write(reftable, "cart.py", PRICED)
    note(reftable)
    tool(reftable, "topics", action="checkpoint", task="Rounding")
    commit(reftable)
    git(reftable, "branch", "-m", "better")
    git(reftable, "branch", "-m", "feature/rounding")
    assert "Rounding" in tool(reftable, "topics", action="resume").text
    store = run_job(reftable, "coupling").view().store
    assert read_repository(store.path).last_commit == git(reftable, "rev-parse", "HEAD").strip()
    git(reftable, "switch", "main")
    assert state(reftable) == ("cart.py:1", "from the unmerged branch feature/rounding")
    git(reftable, "branch", "-D", "feature/rounding")
    assert state(reftable) == ("cart.py:1", "stale")


@pytest.mark.parametrize("kind", ["origin", "reftable"])
@pytest.mark.parametrize("change", ["rename", "switch"])
def test_a_repository_that_git_distrusts_keeps_its_notes_sound(request, monkeypatch, kind, change):
    git(folder := request.getfixturevalue(kind), "switch", "-c", "feature")
    write(folder, "cart.py", PRICED)
    note(folder)
    commit(folder)
    assert state(folder) == ("cart.py:1",)
    git(folder, *(("mv", "cart.py", "basket.py") if change == "rename" else ("switch", "main")))
    with monkeypatch.context() as distrust:
        distrust.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        distrust.setenv("GIT_CONFIG_NOSYSTEM", "1")  # a build machine may trust every folder
        assert state(folder) == ("cart.py:1",)
        assert "dubious ownership" in tool(folder, "topics", action="stale").notices[0]
        finding = findings(folder)[0]
        assert finding.state == "problem" and f"safe.directory {folder}" in finding.fix
    unmerged = ("cart.py:1", "from the unmerged branch feature")
    assert state(folder) == (("basket.py:1",) if change == "rename" else unmerged)
    assert [finding.state for finding in findings(folder)] == ["ok"]


def test_a_change_in_place_is_seen_without_git(origin, monkeypatch):
    note(origin)
    assert state(origin) == ("cart.py:1",)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    write(origin, "cart.py", TOTAL.replace("net + tax", "net"))
    assert state(origin) == ("cart.py:1", "stale")


def test_a_damaged_index_is_no_sign_that_a_file_is_gone(origin):
    note(origin)
    (origin / "cart.py").rename(origin / "basket.py")
    sound = (index := origin / ".git/index").read_bytes()
    index.write_bytes(b"damaged" * 20)
    assert state(origin) == ("cart.py:1",)
    index.write_bytes(sound)
    assert state(origin) == ("basket.py:1",)
