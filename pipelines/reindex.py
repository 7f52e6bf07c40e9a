"""Publish an index that covers the whole log. Only the new records are tokenized."""

from helix.home import INDEX
from pipelines.job import Job, Workspace


def reindex(workspace: Workspace) -> int:
    workspace.view.publish()
    return 0


JOB = Job("reindex", reindex, lane="index", writes=(INDEX,), rest_seconds=1.0)
