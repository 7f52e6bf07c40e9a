import json
import os
import shutil

import pytest

from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.ui.projects import Projects
from helix.ui.writes import act
from helix.ui.writes.orders import Order
from helix.writer.writer import Writer
from tests.support.processes import helix
from tests.support.repository import git, repository, tool, write


def note_in(folder):
    return tool(folder, "store", text="Refunds round down", terse=True).entries[0].entry.id


def press_share(reader, entry_id):
    return act(Writer(reader), Order(action="share", id=entry_id))["message"]


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("path", "pattern"),
    [(".gitignore", ".helix/"), (".git/info/exclude", ".*"), (".helix/.gitignore", "*.md")],
)
def test_an_ignored_file_is_said_to_be_so_until_it_is_tracked(project, path, pattern):
    write(project, path, pattern)
    entry_id = note_in(project)
    said = [helix("share", entry_id, "--yes").stdout, press_share(open_reader(), entry_id)]
    as_json = json.loads(helix("share", entry_id, "--yes", "--json").stdout)
    for each in (*said, as_json["warning"]):
        assert "git ignores .helix/" in each and "commit" not in each.lower()
    git(project, "add", "--force", *as_json["files"])
    assert "Commit to share" in helix("share", entry_id, "--yes").stdout


def test_a_folder_in_no_repository_is_said_to_be_so(tmp_path):
    (folder := tmp_path / "plain").mkdir()
    said = helix("share", note_in(folder), "--yes", cwd=folder).stdout
    assert "no git repository" in said and "Commit" not in said


def test_a_project_whose_folder_is_gone_is_refused_and_nothing_is_written(tmp_path):
    entry_id = note_in(gone := repository(tmp_path / "gone"))
    running = open_reader(start=str(gone))
    shutil.rmtree(gone)
    before = everything_in(tmp_path)
    for reader in (running, Projects(open_reader()).reader(running.view().store.path)):
        with pytest.raises(HelixError, match="has no folder"):
            press_share(reader, entry_id)
    environment = os.environ | {"CLAUDE_PROJECT_DIR": str(gone)}
    assert "has no folder" in helix("share", entry_id, env=environment, check=False).stderr
    assert everything_in(tmp_path) == before
