"""Follow the files that a team shares in its repository."""

from helix.ingest.team import following
from helix.store.home import Store
from pipelines.runtime.job import SOON, Job, Workspace


def team(workspace: Workspace) -> int:
    if has_changed(store := workspace.view.store):
        following.follow(workspace.memory, store.worktrees())
    return 0


def has_changed(store: Store) -> bool:
    return following.has_changed(store, store.worktrees())


JOB = Job("team", team, queue="code", reads=(), reads_outside=True, every=1, backoff=SOON)
