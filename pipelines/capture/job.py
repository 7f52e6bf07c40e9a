"""Cut the conversations that hooks have pointed to into episodes, and append those to the log."""

import time

from msgspec import structs

from helix.clients import present_path
from helix.errors import HelixError
from helix.store import inbox, journal
from helix.store.files import MISSING, stamp_of
from helix.store.inbox import Cursor
from helix.store.project import Project
from helix.writer.writer import Writer
from pipelines.capture.capturer import Capturer, project_of
from pipelines.capture.memory import feed_memory
from pipelines.capture.placement import Placement
from pipelines.runtime.job import SOON, Job, Workspace


def capture(workspace: Workspace) -> int:
    store = workspace.view.store
    project = project_of(workspace.writer)
    settings = workspace.reader.config.capture
    capturer = Capturer(workspace.writer, Placement(workspace.reader, project, pointed=True))
    failure: Exception | None = None
    # Conversations that are under way wait, unless the job was run for some other reason.
    due = inbox.settled(store) or inbox.cursors(store)
    for cursor in inbox.cursors(store):
        is_over = time.time() - max(cursor.changed_at, cursor.began) > inbox.KEPT_SECONDS
        try:
            is_wanted = settings.enabled and cursor in due
            if is_wanted and (signature := cursor.signature) != cursor.seen:
                offset = _read(workspace.writer, project, capturer, cursor)
                inbox.save_cursor(store, structs.replace(cursor, offset=offset, seen=signature))
        except (HelixError, OSError) as error:  # one transcript must not hold the others up
            failure = error
        if is_over or not settings.enabled:
            inbox.drop(store, cursor)
    capturer.finish()
    if failure:
        raise failure
    return 0


def _read(writer: Writer, project: Project, capturer: Capturer, cursor: Cursor) -> int:
    """Capture what is new in one conversation, and give the offset to resume at."""
    feed_memory(writer, project, cursor.memory_folder)
    path = present_path(cursor.path)
    if stamp_of(path) == MISSING:  # the client writes it with the first turn
        return 0
    outcome = capturer.read(path, cursor.offset)
    # A fork repeats the work of another conversation, and so has those episodes before it too.
    folder = journal.journal_folder(writer.reader.home, project)
    journal.note_episodes(folder, cursor.session, outcome.episodes)
    return outcome.resume_at


JOB = Job(
    "capture",
    capture,
    queue="capture",
    reads=(),
    reads_outside=True,
    has_input=lambda store: bool(inbox.settled(store)),
    backoff=SOON,
)
