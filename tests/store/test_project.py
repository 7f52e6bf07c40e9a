import stat

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.store.project import find_project
from helix.writer.writer import Writer
from tests.support.repository import git, repository, tool


def found(folder, query):
    return [hit.entry.text for hit in tool(folder, "search", query=query, mode="or").entries]


def test_a_note_is_found_from_subfolders_and_worktrees_and_never_from_a_namesake(tmp_path):
    ours, namesake = repository(tmp_path / "a/app"), repository(tmp_path / "b/app")
    (ours / "web").mkdir()
    git(ours, "worktree", "add", tmp_path / "feature")
    (tmp_path / "link").symlink_to(ours)
    tool(ours, "store", text="Carts expire")
    for folder in (ours / "web", tmp_path / "feature", tmp_path / "link"):
        assert found(folder, "carts") == ["Carts expire"]
    assert found(namesake, "carts") == []


def test_a_global_note_is_found_from_every_project_and_says_so(tmp_path, project):
    tool(project, "store", text="Prefer tabs", scope="global")
    assert "· global" in tool(repository(tmp_path / "other"), "search", query="tabs").text


def test_in_the_users_home_there_is_only_the_global_store(user_home, project):
    git(user_home, "init")
    (user_home / "notes").mkdir()
    tool(user_home, "store", text="Stored at home")
    tool(user_home / "notes", "store", text="Stored in a plain folder")
    assert found(project, "stored") == ["Stored at home"]


def test_a_named_folder_is_one_store_for_every_project(tmp_path, project):
    named = str(tmp_path / "kb")
    call_tool(Writer(open_reader(named)), "store", {"text": "One store"})
    elsewhere = open_reader(named, start=str(repository(tmp_path / "other")))
    assert "One store" in call_tool(Writer(elsewhere), "search", {"query": "store"}).text
    assert not (tmp_path / "kb/projects").exists()
    assert found(project, "store") == []


def test_sources_are_kept_from_the_root(project):
    [stored] = tool(project, "store", text="x", source=f"{project}/src/./a.py:3").entries
    assert (stored.entry.source, stored.entry.topic) == ("src/a.py:3", "src")


def test_what_is_stored_is_private_and_outside_the_repository(tmp_path, project, monkeypatch):
    monkeypatch.setenv("HELIX_HOME", str(tmp_path / "new/home"))
    tool(project, "store", text="Private")
    modes = {
        (path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in (tmp_path / "new").rglob("*")
    }
    assert modes == {(True, 0o700), (False, 0o600)}
    assert [path.name for path in project.iterdir()] == [".git"]


def test_a_source_may_be_given_from_the_current_folder(project, monkeypatch):
    (project / "api").mkdir()
    (project / "api/refund.py").write_text("def refund():\n    pass\n")
    monkeypatch.chdir(project / "api")
    mistyped = tool(project, "store", text="Rounds down", topic="api", source="refnd.py:1")
    assert mistyped.notices == ['the project has no file "refnd.py" yet']
    [stored] = tool(project, "store", text="Rounds down", source="refund.py:1").entries
    assert (stored.entry.id, stored.entry.source) == (
        mistyped.entries[0].entry.id,
        "api/refund.py:1",
    )


def test_submodules_are_found_whatever_their_paths_and_a_damaged_list_has_none(project, tmp_path):
    library = repository(tmp_path / "library")
    for path in ("vendor/lib", "vendor/c# lib"):
        git(project, "-c", "protocol.file.allow=always", "submodule", "add", library, path)
    roots = [each.root for each in find_project(str(project)).submodules()]
    assert roots == [f"{project}/vendor/lib", f"{project}/vendor/c# lib"]
    (project / ".gitmodules").write_text("<<<<<<< HEAD\n")
    assert find_project(str(project)).submodules() == []
