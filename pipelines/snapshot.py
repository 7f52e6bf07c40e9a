"""Keep a daily copy of the log, and clear away the drafts that killed processes left."""

import os
import time

from helix.clock import HOUR
from helix.disk import files
from helix.snapshots import SNAPSHOTS, take_snapshot
from pipelines.job import Job, Workspace

ABANDONED_SECONDS = 3600


def snapshot(workspace: Workspace) -> int:
    take_snapshot(workspace.view, workspace.memory.now())
    for folder, subfolders, names in os.walk(workspace.view.store.path):
        if folder != workspace.view.store.path:
            subfolders.clear()  # other stores lie deeper, and have their own turn
        for path in (f"{folder}/{name}" for name in names if files.is_draft(name)):
            if time.time() - files.stamp_of(path)[2] / 1e9 > ABANDONED_SECONDS:
                files.remove(path)
    return 0


JOB = Job("snapshot", snapshot, reads=(), writes=(SNAPSHOTS,), every=HOUR)
