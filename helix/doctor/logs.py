"""Read every byte of every log, and compare it with its snapshots."""

import contextlib
import os
import shlex
from collections.abc import Iterator
from functools import partial
from itertools import islice

from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.errors import HelixError, NewerFormatError
from helix.index.backups import loss, losses, snapshots, stray_logs
from helix.index.reader import Reader
from helix.index.view import View
from helix.store import files
from helix.store.home import Store
from helix.store.layout import DAMAGED_RECORDS, TORN_TAIL, matching
from helix.store.lock import LOCK_TIMEOUT_SECONDS, hold
from helix.store.log.reader import LogReader, Record
from helix.text.formatting import plural
from helix.writer.compaction import compaction_hint
from helix.writer.repair import damaged_spans, repair_log, torn_tails

COPY = f"{TORN_TAIL}copy-"  # named so that a compaction erases it


def check_logs(reader: Reader) -> Iterator[Diagnosis]:
    stores = [
        store
        for store in reader.home.store_folders()
        if os.path.exists(store.log) or snapshots(store)
    ]
    if not stores:
        yield ok("nothing is stored yet")
    for store in stores:
        try:
            yield from _check_log(View(store))
        except NewerFormatError as error:
            yield problem(str(error), "upgrade Helix; the file has not been touched")
        except (HelixError, OSError) as error:
            then = "".join(f", then run `helix import {path}`" for path in snapshots(store)[:1])
            yield problem(str(error), f"make the file readable, or move it away{then}")


def keep_copy(store: Store, path: str) -> str:
    """Copy a file that is about to be repaired."""
    copy = store.file(f"{COPY}{os.urandom(4).hex()}-{os.path.basename(path)}")
    with open(path, "rb") as file:
        files.replace(copy, file, durable=True)
    return copy


def _check_log(view: View) -> Iterator[Diagnosis]:
    store = view.store
    aside = torn_tails(store) + matching(store.path, f"{DAMAGED_RECORDS}*")
    if damage := _damage(store):
        yield problem(
            f"{store.log} is damaged in {plural(len(damage), 'place')}, "
            f"first at byte {damage[0].offset:,}",
            "`helix doctor --repair` restores what the snapshots hold, and sets the rest aside",
            partial(_repair, view),
        )
    view.refresh()
    if not damage:
        yield ok(f"{store.log}: {plural(view.arrays.count, 'entry')}, all sound")
        yield from _check_copies(view)
    if hint := compaction_hint(view):
        yield remark(*hint.rsplit("; ", 1))
    for path in aside:
        what = (
            "a copy from before a repair or a relink" if COPY in path else "a torn, damaged record"
        )
        yield remark(f"{path} holds {what}", "save any text that you miss, then delete it")


def _damage(store: Store) -> list[Record]:
    if not damaged_spans(LogReader(store.log)):
        return []
    with contextlib.ExitStack() as held:
        # Only under the lock is an unfinished record sure to be torn.
        with contextlib.suppress(OSError):  # a read-only home has no writers
            held.enter_context(hold(store.lock, LOCK_TIMEOUT_SECONDS))
        return damaged_spans(LogReader(store.log))


def _repair(view: View) -> str:
    with hold(view.store.lock, LOCK_TIMEOUT_SECONDS):
        copy = keep_copy(view.store, view.store.log)
        view.rescan()
        before = view.size
        repair_log(view)
    restored = plural(view.size - before, "record")
    return f"rewrote it, with {restored} restored from snapshots; the old file is {copy}"


def _check_copies(view: View) -> Iterator[Diagnosis]:
    """Compare a log with its copies. It only grows, so what only a copy has was lost."""
    store = view.store
    for path in snapshots(store):
        try:
            LogReader(path)
        except HelixError:
            yield remark(f"the snapshot {path} is unreadable", "delete it")
    for found in islice(losses(view, snapshots(store)), 1):  # the others have much the same
        yield problem(*loss(store, *found))
    for path in stray_logs(store):
        if lost := [problem(*loss(store, *found)) for found in losses(view, [path])]:
            yield from lost
        else:
            advice = f"delete it; `helix import {shlex.quote(path)}` would add no note"
            yield remark(f"{path} is a stray copy of the log", advice)
