"""Bring the documentation that bears on recent notes into L6, if the user has turned that on."""

from helix.clock import HOUR
from pipelines.job import Job, Workspace
from pipelines.web.cache import Cache
from pipelines.web.shelf import TOPICS, Shelf


def enrich(workspace: Workspace) -> int:
    Cache(workspace.memory.home).prune()
    shelf = Shelf(workspace.memory, workspace.view)
    if workspace.memory.config.web.enabled:
        from pipelines.web.study import Study  # the HTTP client is loaded only by those who use it

        return Study(workspace, shelf).run()
    if not shelf.is_new:  # what was fetched before it was turned off still expires
        shelf.keep(TOPICS, [], instead_of=[found.entry for found in shelf.expired()])
    return 0


JOB = Job("enrich", enrich, lane="web", every=HOUR, rest_seconds=5.0)
