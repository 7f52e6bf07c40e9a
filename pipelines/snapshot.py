"""Keep a daily copy of the log, and clear away the drafts that killed processes left."""

from helix.clock import HOUR
from helix.store import files
from helix.store.layout import SNAPSHOTS, drafts_in
from helix.writer.snapshots import take_snapshot
from pipelines.runtime.job import Job, Workspace

ABANDONED_SECONDS = 3600


def snapshot(workspace: Workspace) -> int:
    take_snapshot(workspace.view, workspace.reader.now())
    files.remove_older_than(ABANDONED_SECONDS, drafts_in(workspace.view.store.path))
    return 0


JOB = Job("snapshot", snapshot, reads=(), writes=(SNAPSHOTS,), every=HOUR)
