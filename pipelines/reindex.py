"""Publish an index that covers the whole log. Only the new records are tokenized."""

from helix.store.layout import INDEX
from pipelines.runtime.job import SOON, Job, Workspace


def reindex(workspace: Workspace) -> int:
    workspace.view.publish()
    return 0


JOB = Job(
    "reindex", reindex, queue="index", yields_to=(), backoff=SOON, writes=(INDEX,), min_interval=1.0
)
