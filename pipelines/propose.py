"""Find what the user has said again and again, to propose it as a rule."""

from helix.index.sayings import SAYINGS
from helix.proposals import groups
from pipelines.runtime.job import Job, Workspace


def propose(workspace: Workspace) -> int:
    groups.propose(workspace.reader)
    return 0


JOB = Job("propose", propose, reads=(SAYINGS.name,), writes=(groups.PROPOSALS.name,))
