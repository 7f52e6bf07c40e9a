"""The files in the sync folder and in `.helix/` that could not be taken in."""

from collections.abc import Iterator

from helix.doctor.diagnosis import Diagnosis, ok, problem
from helix.index.reader import Reader
from helix.ingest.bulk import LISTED_PROBLEMS
from helix.ingest.sync.status import sync_status
from helix.ingest.team import intake
from helix.ingest.team.status import team_status
from helix.writer.writer import Writer


def check_sharing(reader: Reader) -> Iterator[Diagnosis]:
    intake.catch_up(Writer(reader.refresh()))
    stores = reader.home.store_folders()
    found = [p for s in stores for p in (*sync_status(s).problems, *team_status(s).problems)]
    for cause in found[:LISTED_PROBLEMS]:
        yield problem(cause, "put that file right; Helix has changed neither it nor its entry")
    if not found:
        folder = reader.config.sync.path
        yield ok(f"a job syncs with {folder}" if folder else "no shared or synced file is unsound")
