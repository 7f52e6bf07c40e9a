"""Follow the files that a team shares in its repository."""

from helix.store.layout import TEAM_ASKED
from helix.transfer.team import intake, status
from pipelines.runtime.job import SOON, Job, Workspace


def team(workspace: Workspace) -> int:
    store = workspace.view.store
    if status.has_changed(store, roots := status.roots_for_job(store)):
        intake.follow(workspace.writer, roots)
    return 0


JOB = Job(
    "team",
    team,
    queue="code",
    yields_to=(),  # a conversation may be waiting for the team's rules
    reads=(TEAM_ASKED,),
    reads_outside=True,
    every=1,
    backoff=SOON,
)
