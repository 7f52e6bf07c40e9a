from pathlib import Path

from helix.store import layout
from helix.store.uninstall import remove_derived_files
from tests.support.agent import Agent
from tests.support.old_notes import RETRIES, store_old
from tests.support.processes import helix, helix_bg, run, server, wait_for


def files_of(home):
    return {str(path) for path in Path(home.path).rglob("*") if path.is_file()}


def registered(home, wanted):
    return {path for store in home.store_folders() for path in layout.files_in(store.path, wanted)}


def test_a_home_in_use_has_only_registered_files_and_uninstalling_leaves_the_kept_ones(
    call, reader, project
):
    (project / "a.py").write_text("def total(): ...\n")
    run("git", "add", ".")
    run("git", "commit", "-qm", "Add the total")
    call("read", id=store_old(call, RETRIES, source="a.py:1")[0])
    call("store", text="Tabs, never spaces", scope="global")
    call("topics", action="checkpoint", task="Refunds")
    helix("init")
    helix("config", "daemon.idle_minutes", "1")
    Agent(reader).edit("a.py")
    helix("hook", "nonsense", input="{}")
    with server(env={"HELIX_AUTOSTART": "1"}):
        wait_for(lambda: Path(reader.view().store.file(layout.INSIGHTS)).exists())
    helix_bg("stop")
    home = reader.home
    drafts = {path for store in home.store_folders() for path in layout.drafts_in(store.path)}
    assert files_of(home) - drafts <= registered(home, lambda file: True)

    kept = files_of(home) & registered(home, lambda file: file.kept)
    (theirs := Path(home.file("notes.0123abcd.tmp"))).touch()
    remove_derived_files(home)
    assert files_of(home) == {*kept, str(theirs)}
    assert not list(Path(home.path).rglob("derived"))
