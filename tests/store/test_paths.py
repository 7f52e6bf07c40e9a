import os
import shutil
import unicodedata

import pytest

from helix.index.reader import open_reader
from helix.store import paths
from tests.support.agent import Agent, shown
from tests.support.mac_disk import ignore_case
from tests.support.repository import notes_in, repository, tool, write

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


@pytest.mark.parametrize(
    ("on_disk", "stored", "read"),
    [
        ("api/x.py", "API/x.py", "api/x.py"),
        ("api/x.py", "api/x.py", "Api/X.py"),
        (f"{DECOMPOSED}/x.py", f"{COMPOSED}/x.py", f"{DECOMPOSED}/x.py"),
        (f"{COMPOSED}/x.py", f"{DECOMPOSED}/x.py", "CAFÉ/x.py"),
    ],
)
def test_a_note_comes_with_its_file_in_any_spelling(
    monkeypatch, project, call, reader, on_disk, stored, read
):
    write(project, on_disk, "pass\n")
    ignore_case(monkeypatch)
    entry = call("store", text="Amounts are in cents", source=stored).entries[0].entry
    assert shown(Agent(reader).read(read)) == [entry.id]


def test_where_case_matters_two_files_stay_two(project, call, reader):
    write(project, "api/x.py", "pass\n")
    if (project / "API").exists():
        pytest.skip("needs a disk on which case matters")
    write(project, "API/x.py", "pass\n")
    call("store", text="Amounts are in cents", source="API/x.py")
    assert Agent(reader).read("api/x.py") == ""


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("typed", [DECOMPOSED, "CAFÉ"])
def test_a_store_made_under_another_spelling_is_found(
    monkeypatch, tmp_path, typed, in_git, has_record
):
    folder = repository(tmp_path / COMPOSED)
    if not in_git:
        shutil.rmtree(folder / ".git")
    ignore_case(monkeypatch)
    with monkeypatch.context() as before:  # as a version that took each spelling for a project
        before.setattr(paths, "_listed", lambda folder, name: name)
        tool(tmp_path / typed, "store", text="Made under one spelling")
        store = open_reader(start=str(tmp_path / typed)).view().store
    if not has_record:
        os.remove(store.file("repository.json"))
        write(tmp_path, store.file("roots"), f"{tmp_path / typed}\n")
    tool(folder, "store", text="And under another")
    assert len(notes_in(folder)) == len(notes_in(tmp_path / typed)) == 2
