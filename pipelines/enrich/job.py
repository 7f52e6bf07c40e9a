"""Bring the documentation that bears on recent notes into L6, if the user has turned that on."""

from helix.clock import HOUR
from pipelines.enrich.cache import Cache
from pipelines.enrich.entries import TOPICS, WebEntries
from pipelines.runtime.job import AFTER_EMBEDDING, Job, Workspace


def enrich(workspace: Workspace) -> int:
    Cache(workspace.reader.home).prune()
    web_entries = WebEntries(workspace.writer, workspace.view)
    if workspace.reader.config.web.enabled:
        from pipelines.enrich.study import Study  # it loads the HTTP client

        return Study(workspace, web_entries).run()
    if not web_entries.is_new:  # what was fetched before it was turned off still expires
        web_entries.keep(TOPICS, [], instead_of=[found.entry for found in web_entries.expired()])
    return 0


JOB = Job("enrich", enrich, queue="web", yields_to=AFTER_EMBEDDING, every=HOUR, min_interval=5.0)
