"""Keep a daily copy of the log, and clear away the drafts that killed processes left."""

import time

from helix.clock import HOUR
from helix.store import files
from helix.store.layout import SNAPSHOTS, drafts_in
from helix.writing.snapshots import take_snapshot
from pipelines.runtime.job import Job, Workspace

ABANDONED_SECONDS = 3600


def snapshot(workspace: Workspace) -> int:
    take_snapshot(workspace.view, workspace.memory.now())
    for path in drafts_in(workspace.view.store.path):
        if time.time() - files.stamp_of(path)[2] / 1e9 > ABANDONED_SECONDS:
            files.remove(path)
    return 0


JOB = Job("snapshot", snapshot, reads=(), writes=(SNAPSHOTS,), every=HOUR)
