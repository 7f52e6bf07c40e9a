"""Find what the user has said again and again, to propose it as a rule."""

from helix.proposals import groups
from helix.proposals.sayings import SAYINGS
from pipelines.runtime.job import Job, Workspace


def propose(workspace: Workspace) -> int:
    groups.propose(workspace.view.store)
    return 0


JOB = Job("propose", propose, reads=(SAYINGS.name,), writes=(groups.PROPOSALS.name,))
