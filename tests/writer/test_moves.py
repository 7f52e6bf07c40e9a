import pytest

from helix.index.reader import open_reader
from tests.support.agent import Agent, shown
from tests.support.repository import commit, git, notes_in, repository, tool, write

TAX = "def tax(amount):\n    return amount * 0.2\n"


def given_for(folder, path):
    return shown(
        Agent(open_reader(start=str(folder)), str(folder)).use("Read", file_path=str(path))
    )


@pytest.mark.parametrize("place", [".claude/worktrees/a1", ".trees/a1", "../sibling"])
@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_source_in_any_worktree_is_the_repositorys_file(project, place, is_absolute):
    write(project, "src/tax.py", TAX)
    commit(project)
    git(project, "worktree", "add", "-b", "a1", place)
    path = f"{place}/src/tax.py"
    source = f"{(project / path).resolve() if is_absolute else path}:1"
    [stored] = tool(project, "store", text="VAT is fixed", source=source).entries
    entry = stored.entry
    assert (entry.source, entry.topic, entry.branch) == ("src/tax.py:1", "src", "a1")
    assert given_for(project, project / path) == [entry.id]
    git(project, "worktree", "remove", place)
    assert tool(project, "topics", action="stale").entries == ()
    assert given_for(project / "src", project / "src/tax.py") == [entry.id]


@pytest.fixture(params=["submodule", "added folder"])
def library(request, project, tmp_path):
    write(library := repository(tmp_path / "lib"), "tax.py", TAX)
    commit(library)
    if request.param == "submodule":
        git(project, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/lib")
        return project / "vendor/lib"
    return library


def test_another_repositorys_file_has_its_notes_from_either_side(project, library, call):
    [inside] = tool(library, "store", text="Stored in the library", source="tax.py:1").entries
    reply = call("store", text="Stored from the shop", source=f"{library}/tax.py:1")
    [outside] = reply.entries
    assert outside.entry.source == "tax.py:1" and str(library) in reply.notices[0]
    assert (notes_in(project), len(notes_in(library))) == ([], 2)
    for folder in (project, library):
        assert set(given_for(folder, library / "tax.py")) == {inside.entry.id, outside.entry.id}

    write(project, "tax.py", TAX)
    assert given_for(project / ".", project / "tax.py") == []
    assert "of the repository lib" in call("search", query="shop").text
    call("edit", action="revise", id=outside.entry.id, text="Revised from the shop")
    assert notes_in(library) == ["Revised from the shop", "Stored in the library"]


def test_a_package_that_another_repository_ignores_is_not_that_repositorys(project, tmp_path):
    write(tools := repository(tmp_path / "pyenv"), ".gitignore", "versions/\n")
    write(tools, path := "versions/3.12/tax.py", TAX)
    [stored] = tool(project, "store", text="It rounds", source=f"{tools / path}:1").entries
    assert (notes_in(project), notes_in(tools)) == (["It rounds"], [])
    assert given_for(project, tools / path) == [stored.entry.id]


def test_a_folder_of_repositories_finds_what_was_stored_from_it(tmp_path):
    write(api := repository(tmp_path / "work/api"), "tax.py", TAX)
    [stored] = tool(api.parent, "store", text="VAT is fixed", source="api/tax.py:1").entries
    assert notes_in(api) == ["VAT is fixed"]
    assert tool(api.parent, "search", query="VAT").entries[0].entry.id == stored.entry.id
    tool(api.parent, "edit", action="delete", match_str="VAT")
    assert notes_in(api) == []
