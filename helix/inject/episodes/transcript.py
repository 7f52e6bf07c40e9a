"""Point the workers to the transcript of the conversation that is under way."""

import contextlib
import os

from helix.errors import HelixError
from helix.inject.context import HookContext
from helix.store import inbox
from helix.store.daemon import ensure_daemon
from helix.store.home import GLOBAL
from helix.store.switches import note_switches


def point_to_transcript(context: HookContext) -> None:
    """Point the workers to the transcript, unless it is of the home folder, which is no project."""
    reader, path = context.reader, context.event.text("transcript_path")
    store = reader.view().store
    try:
        settings = reader.config.capture
        if not settings.enabled:  # perhaps by hand, and `helix init` must know of this time
            note_switches(reader.home, store)
    except (HelixError, OSError):  # the settings may have been meant to turn it off
        return
    if store.scope == GLOBAL or not (path.endswith(".jsonl") and os.path.isabs(path)):
        return
    # The client makes the transcript's own folder only with the first turn.
    if settings.enabled and os.path.isdir(os.path.dirname(os.path.dirname(path))):
        with contextlib.suppress(OSError):  # in a read-only home, the notes are still worth giving
            if inbox.point_to(store, path, context.event.text("session_id")):
                reader.home.bind(store, reader.project)
                ensure_daemon(reader.home)
