"""Move each entry's source along with its code, and mark the entry stale when that code changes."""

from helix.code.trails import has_code, track
from helix.git import Git
from helix.store.layout import ANCHORS, CODE_TOUCHED, LOG, TRAILS
from pipelines.runtime.job import SOON, Job, Workspace


def anchor(workspace: Workspace) -> int:
    view, root = workspace.view, workspace.reader.project.root
    return track(view, Git(root), workspace.out_of_time) if has_code(view, root) else 0


JOB = Job(
    "anchor",
    anchor,
    queue="code",
    reads=(LOG, CODE_TOUCHED),
    writes=(ANCHORS, TRAILS),
    reads_outside=True,
    every=1,
    min_interval=2.0,
    backoff=SOON,
)
