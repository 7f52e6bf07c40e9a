"""Migrate a log of format 1 to format 2: once, atomically, and with the old file kept."""

import os

from helix.index.view import View
from helix.store import files
from helix.store.layout import FORMAT_1_LOG, ORIGINALS_DRAFT
from helix.store.log import records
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
    if _has_originals_records(view):
        # The original ignores the header's version, and its compaction would drop every record
        # that it cannot read. It gives up if it cannot create this file.
        os.makedirs(view.store.file(ORIGINALS_DRAFT), 0o700, exist_ok=True)
    try:
        repair_log(view)
    except OSError:
        view.refresh(force=True)
        if view.log.is_format_1:
            files.remove(kept)  # which gives a full disk its room back
        raise


def _has_originals_records(view: View) -> bool:
    heads = (view.log.read(at, records.LONGEST_HEAD) for at in view.arrays["offset"].tolist())
    return not all(map(records.has_checksum, heads))
