"""Migrate a log of format 1 to format 2: once, atomically, and with the old file kept."""

from helix.index.view import View
from helix.store import files
from helix.store.layout import FORMAT_1_LOG
from helix.writer.repair import repair_log


def migrate(view: View) -> None:
    """Rewrite the log if it is of format 1, with every version in it. Hold the store's lock.

    The log changes in one rename, after the copy is on disk. So a kill or a full disk leaves the
    old log, whole, and the next write tries again.
    """
    old = view.log
    if not old.is_format_1:
        return
    kept = view.store.file(f"{FORMAT_1_LOG}{old.fingerprint(old.size):016x}")
    files.replace(kept, old.chunks(0, old.size), durable=True)
    try:
        repair_log(view)
    except OSError:
        view.refresh(force=True)
        if view.log.is_format_1:
            files.remove(kept)  # which gives a full disk its room back
        raise
