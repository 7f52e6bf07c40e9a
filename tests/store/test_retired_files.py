from pathlib import Path

import pytest

from helix.store.layout import JOB_FILES, files_in
from helix.store.status import JobStatus, job_statuses, save_job_status
from tests.support.agent import run_job
from tests.support.processes import helix

OUTLINES = "derived/outlines.bin"


@pytest.fixture
def store(call, reader):
    """A store with what the `outline` job of 0.2.0 left in it."""
    call("store", text="The ledger must balance")
    store = reader.view().store
    save_job_status(store, "outline", JobStatus(1, 0, "the old job broke", failures=3))
    Path(store.file(OUTLINES)).parent.mkdir(exist_ok=True)
    Path(store.file(OUTLINES)).write_text("a sentence of a deleted entry")
    return store


def test_the_status_of_a_retired_job_is_not_reported(store):
    assert Path(store.file(f"{JOB_FILES}/outline.json")).exists()
    assert "outline" not in job_statuses(store)
    assert "outline" not in helix("doctor", check=False).stdout


def test_old_outlines_are_erased_with_the_deleted_entries(store, call):
    assert store.file(OUTLINES) in files_in(store.path, lambda file: not file.kept)
    call("edit", action="delete", match_str="ledger")
    call("topics", action="compact", log=True)
    assert not Path(store.file(OUTLINES)).exists()


def test_the_sentences_and_fixes_that_an_earlier_release_left_are_removed(store, reader):
    left = [Path(store.file(name)) for name in ("derived/sayings.bin", "fixes/1.json")]
    for path in left:
        path.parent.mkdir(exist_ok=True)
        path.write_text("words of a conversation")
    run_job(reader, "upkeep")
    assert not any(path.exists() for path in left)
