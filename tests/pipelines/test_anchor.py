import os
import shutil

import pytest

from helix.agent.tools.calls import call_tool
from helix.code.history import LATEST_COMMITS
from helix.doctor.projects import check_repositories
from helix.entry.entry import Entry
from helix.index.reader import open_reader
from helix.store.files import stamp_of
from helix.writer.writer import Writer
from pipelines.anchor import JOB
from pipelines.runtime.runner import Runner
from tests.support.processes import helix_bg, ids_in, server
from tests.support.repository import commit, git, write
from tests.support.spiral import Jobs

TOTAL = "def total(items):\n    cents = sum(items)\n    return round(cents)\n"
TAX = "def tax(amount):\n    rate = 20\n    share = amount * rate\n    return share // 100\n"
CART = f"{TOTAL}\n\n{TAX}"


@pytest.fixture(autouse=True)
def cart(project):
    write(project, "src/cart.py", CART)
    commit(project)


@pytest.fixture
def note(call):
    return lambda source, **more: (
        call("store", text=f"about {source}", source=source, **more).entries[0].entry.id
    )


@pytest.fixture
def place(reader):
    """Run the job, and give an entry's source and stale mark."""

    def look(entry_id):
        assert Runner(reader.home, reader.now).run(JOB, reader.view().store, force=True)
        found = reader.refresh().find(entry_id).place
        return found.source, found.stale

    return look


@pytest.fixture
def imported(reader):
    def add(source):
        with Writer(reader).changing(reader.view()) as change:
            return change.add(Entry("old", f"about {source}", 0, source=source)).id

    return add


def test_a_source_shifts_with_its_lines(project, note, place):
    line, span = note("src/cart.py:6"), note("src/cart.py:7-8")
    write(project, "src/cart.py", "import os\n\n" + CART.replace("round", "int"))
    assert place(line) == ("src/cart.py:8", "")
    assert place(span) == ("src/cart.py:9-10", "")


def test_an_entry_is_stale_for_as_long_as_its_code_differs(project, note, place):
    entry = note("src/cart.py:6")
    write(project, "src/cart.py", CART.replace("20", "21"))
    assert place(entry) == ("src/cart.py:6", "its code changed")
    write(project, "src/cart.py", TOTAL)
    assert place(entry) == ("src/cart.py:6", "its code is gone")
    (project / "src/cart.py").unlink()
    assert place(entry) == ("src/cart.py:6", "its file is gone")
    write(project, "src/cart.py", CART)
    assert place(entry) == ("src/cart.py:6", "")


@pytest.mark.parametrize("how", ["moved", "staged", "committed"])
def test_entries_follow_a_renamed_file(project, reader, note, imported, place, how):
    entries = [note("src/cart.py:6"), note("src/cart.py"), imported("src/cart.py:6")]
    (project / "src/cart.py").rename(project / "basket.py")
    if how == "staged":
        git(project, "add", "--all")
    elif how == "committed":
        commit(project)
    sources = ["basket.py:6", "basket.py", "basket.py:6"]
    assert [place(entry) for entry in entries] == [(source, "") for source in sources]
    assert sorted(reader.view().derived.moved_to("basket.py")) == sorted(entries)


def test_a_chain_of_renames_is_followed_with_no_derived_files(project, reader, note, place):
    entry = note("src/cart.py:6")
    git(project, "mv", "src/cart.py", "b é.py")
    commit(project)
    assert place(entry) == ("b é.py:6", "")
    git(project, "mv", "b é.py", "c.py")
    (project / "c.py").rename(project / "d.py")
    shutil.rmtree(reader.view().store.file("derived"))
    assert place(entry) == ("d.py:6", "")


@pytest.mark.parametrize("committed", [False, True])
def test_an_entry_follows_a_function_into_another_file(project, note, place, committed):
    moved, left = note("src/cart.py:6"), note("src/cart.py:1")
    write(project, "src/cart.py", TOTAL)
    write(project, "src/tax.py", f"import os\n\n{TAX}")
    if committed:
        commit(project)
    assert (place(moved), place(left)) == (("src/tax.py:3", ""), ("src/cart.py:1", ""))


def test_an_imported_entry_is_tied_to_the_code_first_seen(project, imported, place):
    entry, foreign = imported("src/cart.py:6"), imported("never/here.py:3")
    assert place(entry) == ("src/cart.py:6", "")
    write(project, "src/cart.py", "import os\n" + CART.replace("20", "21"))
    assert place(entry) == ("src/cart.py:7", "its code changed")
    assert place(foreign) == ("never/here.py:3", "")


def test_an_imported_entry_stays_stale_though_its_file_was_deleted_long_ago(
    project, imported, place
):
    entry = imported("src/cart.py:6")
    (project / "src/cart.py").unlink()
    commit(project)
    for number in range(LATEST_COMMITS + 2):
        write(project, "notes.txt", str(number))
        commit(project)
        assert place(entry) == ("src/cart.py:6", "its file is gone")


def test_code_is_still_compared_when_git_refuses(project, note, place):
    write(project, "gone.py", TOTAL.replace("total", "due"))  # which no other file has
    changed, gone = note("src/cart.py:6"), note("gone.py:1")
    (project / "gone.py").unlink()
    write(project, "src/cart.py", CART.replace("20", "21"))
    (project / ".git/config").write_text("[broken")
    assert [place(changed)[1], place(gone)[1]] == ["its code changed", "its file is gone"]


def test_a_global_entry_is_never_stale(project, reader, note):
    entry = note("src/cart.py:6", scope="global")
    (project / "src/cart.py").unlink()
    Runner(reader.home).run(JOB, reader.view("global").store, force=True)
    assert reader.refresh().find(entry).place.stale == ""


def test_a_missing_project_folder_marks_nothing(project, note, place):
    entry = note("src/cart.py:6")
    project.rename(project.with_name("unmounted"))
    assert place(entry) == ("src/cart.py:6", "")


def test_code_on_a_worktrees_branch_is_not_stale_in_the_main_one(project, place):
    branch = project.with_name("branch")
    git(project, "worktree", "add", "--quiet", branch)
    write(branch, "src/cart.py", CART.replace("20", "25"))
    arguments = {"text": "the rate is 25", "source": "src/cart.py:6"}
    [found] = call_tool(Writer(open_reader(start=str(branch))), "store", arguments).entries
    assert place(found.entry.id) == ("src/cart.py:6", "")
    git(project, "worktree", "remove", "--force", branch)
    assert place(found.entry.id) == ("src/cart.py:6", "its code changed")


def test_the_job_falls_due_with_no_new_entry_and_a_quiet_run_writes_nothing(
    reader, clock, note, place
):
    entry, store = note("src/cart.py:6"), reader.view().store
    place(entry)
    stamps = [stamp_of(store.file(name)) for name in JOB.writes]
    assert not Runner(reader.home, clock).is_due(JOB, store)
    clock.advance(minutes=1)
    assert Runner(reader.home, clock).is_due(JOB, store)
    place(entry)
    assert [stamp_of(store.file(name)) for name in JOB.writes] == stamps


def test_a_one_shot_sees_an_edit_made_just_before(project, reader, note, place):
    entry = note("src/cart.py:6")
    place(entry)
    write(project, "src/cart.py", CART.replace("20", "21"))
    helix_bg("one-shot")
    assert reader.refresh().find(entry).place.stale == "its code changed"


def test_stale_lists_entries_with_their_code_until_they_are_revised(project):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    with server() as tool:
        [entry] = ids_in(tool("store", text="tax is 20%", source="src/cart.py:6", terse=True))
        tool("store", text="totals are rounded", source="src/cart.py:1")
        assert tool("topics", action="stale") == "no stale entries"
        write(project, "src/cart.py", CART.replace("20", f'rate_from("{key}")'))
        listed = tool("topics", action="stale")
        assert ids_in(listed) == [entry] and "its code changed" in listed
        assert "rate_from" not in listed
        shown = tool("topics", action="stale", refresh=True)
        assert "7 |     rate = rate_from(" in shown and key not in shown
        assert tool("topics", action="stale", topic="other") == "no stale entries"
        assert "stale: its code changed" in tool("search", query="tax", mode="or")
        tool("edit", action="revise", id=entry, text="the tax rate is looked up")
        assert tool("topics", action="stale") == "no stale entries"


def test_a_file_that_may_not_be_read_changes_nothing_and_the_doctor_says_why(
    call, reader, project, monkeypatch
):
    def refusing(path, *arguments, **options):
        if str(path).endswith("tax.py"):
            raise PermissionError(1, "Operation not permitted")
        return real(path, *arguments, **options)

    (project / "tax.py").write_text("def rate():\n    return 1\n")
    call("store", text="Rates are in basis points", source="tax.py:1")
    Jobs(reader)("anchor")
    (project / "tax.py").write_text("def rate():\n    return 2\n")
    with monkeypatch.context() as patch:
        real = os.open
        patch.setattr(os, "open", refusing)
        Jobs(reader)("anchor")
    assert "stale" not in call("search", query="rates").text
    assert "may not read 1 file" in list(check_repositories(reader))[-1].message
    Jobs(reader)("anchor")
    assert "its code changed" in call("search", query="rates").text
    assert len(list(check_repositories(reader))) == 1
