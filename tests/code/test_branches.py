import shutil
from pathlib import Path

import pytest

from helix.index.reader import open_reader
from helix.search import render
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner
from tests.support.repository import commit, git, tool, write

OLD = "def total(cart):\n    return sum(cart)\n"
NEW = "def priced(cart, rate):\n    return round(sum(cart) * rate)\n"
UNMERGED = ["from the unmerged branch feature"]


@pytest.fixture(autouse=True)
def committed(project):
    write(project, "cart.py", OLD)
    commit(project)


def marks(folder):
    """Of each note, once the anchor job has looked."""
    reader = open_reader(start=str(folder))
    assert Runner(reader.home).run_all([JOBS["anchor"]], reader.home.all_stores()) == {}
    found = tool(folder, "search", after="2000-01-01").entries
    return [mark for each in found for mark in render.marks(reader.refresh(), each)]


@pytest.mark.parametrize("source", ["cart.py:1", "new.py:1", "new.py"])
@pytest.mark.parametrize("merge", ["--no-ff", "--squash"])
def test_code_on_an_unmerged_branch_is_said_to_be_so_until_it_is_merged(project, source, merge):
    git(project, "switch", "-c", "feature")
    write(project, path := source.partition(":")[0], NEW)
    tool(project, "store", text="decision: prices are rounded", source=source)
    commit(project)
    assert marks(project) == []
    git(project, "switch", "main")
    assert marks(project) == UNMERGED
    assert tool(project, "topics", action="stale").entries == ()

    git(project, "merge", merge, "--no-edit", "feature")
    assert marks(project) == []
    (project / path).write_text("") if ":" in source else (project / path).unlink()
    assert marks(project)[0].startswith("stale")


def test_the_note_of_an_abandoned_branch_is_stale(project):
    git(project, "switch", "-c", "feature")
    write(project, "cart.py", NEW)
    tool(project, "store", text="Prices are rounded", source="cart.py:1")
    commit(project)
    git(project, "switch", "main")
    assert marks(project) == UNMERGED
    git(project, "branch", "-D", "feature")
    assert marks(project)[0].startswith("stale")


def test_code_that_this_branch_changed_is_stale_whatever_the_other_has(project):
    tool(project, "store", text="Totals are exact", source="cart.py:1")
    write(project, "other.py", "")
    commit(project)
    git(project, "switch", "-c", "feature", "HEAD~")
    write(project, "cart.py", NEW)
    assert marks(project)[0].startswith("stale")


def test_uncommitted_code_in_another_worktree_is_that_branchs(project, tmp_path):
    git(project, "worktree", "add", "-b", "feature", worktree := tmp_path / "feature")
    write(worktree, "cart.py", NEW)
    tool(worktree, "store", text="Prices are rounded", source="cart.py:1")
    assert marks(project) == UNMERGED


@pytest.mark.parametrize("changed", ["one", "two"])
def test_the_worktrees_of_a_bare_repository_go_stale_as_any_other(project, tmp_path, changed):
    git(tmp_path, "clone", "--bare", project, bare := tmp_path / "shop.git")
    for name in ("one", "two"):
        git(bare, "worktree", "add", "-b", name, tmp_path / name)
        tool(tmp_path / name, "store", text=f"Totals are exact in {name}", source="cart.py:1")
    assert marks(tmp_path / changed) == []
    write(tmp_path / changed, "cart.py", NEW)
    stale = tool(tmp_path / changed, "topics", action="stale").entries
    assert f"Totals are exact in {changed}" in [found.entry.text for found in stale]


@pytest.mark.parametrize("is_there", [True, False])
def test_an_imported_note_stays_stale_without_the_derived_files(project, is_there):
    path = "cart.py" if is_there else "later.py"
    tool(project, "topics", action="import", json=f'{{"text": "Exact", "source": "{path}:1"}}')
    write(project, path, OLD)
    assert marks(project) == []
    write(project, path, NEW)
    [before] = marks(project)
    shutil.rmtree(Path(open_reader().view().store.path, "derived"))
    assert marks(project) == [before] and before.startswith("stale")


def test_notes_and_checkpoints_follow_a_branch_that_is_renamed(project):
    git(project, "switch", "-c", "draft")
    write(project, "cart.py", NEW)
    tool(project, "store", text="Prices are rounded", source="cart.py:1")
    tool(project, "topics", action="checkpoint", task="Rounding")
    commit(project)
    git(project, "branch", "-m", "feature")
    assert "Rounding" in tool(project, "topics", action="resume").text
    git(project, "switch", "main")
    assert marks(project) == UNMERGED
    assert "Rounding" in tool(project, "topics", action="resume", topic="draft").text
