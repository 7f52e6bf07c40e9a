"""The files in the sync folder and in `.helix/` that could not be taken in."""

from collections.abc import Iterator

from helix.doctor.diagnosis import Diagnosis, ok, problem
from helix.index.memory import Memory
from helix.ingest.bulk import LISTED_PROBLEMS
from helix.ingest.sync.syncing import sync_status
from helix.ingest.team import following


def check_sharing(memory: Memory) -> Iterator[Diagnosis]:
    following.catch_up(memory.refresh())
    stores = memory.home.store_folders()
    found = [
        p for s in stores for p in (*sync_status(s).problems, *following.team_status(s).problems)
    ]
    for cause in found[:LISTED_PROBLEMS]:
        yield problem(cause, "put that file right; Helix has changed neither it nor its entry")
    if not found:
        folder = memory.config.sync.path
        yield ok(f"a job syncs with {folder}" if folder else "no shared or synced file is unsound")
