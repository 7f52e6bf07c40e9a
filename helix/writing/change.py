"""A change to one store: decided under its lock, written in one piece, synced before it returns."""

import contextlib
import os
from collections.abc import Iterator

from helix import clock
from helix.code.anchor import fingerprint
from helix.errors import HelixError, NewerFormatError
from helix.index import keys
from helix.index.memory import Memory
from helix.index.view import LONGEST_TAIL, View
from helix.store.daemon import ensure_daemon
from helix.store.home import GLOBAL
from helix.store.lock import hold
from helix.store.log.entry import ID_COUNT, Entry, id_text
from helix.store.log.writer import LogWriter
from helix.writing.masking import Masking
from helix.writing.screening import check_limits, tidied


class Change:
    """Pending writes to a store. They reach the log when the `changing` block ends without error.

    Until then `view` shows the store as it was before the change.
    """

    def __init__(self, memory: Memory, view: View) -> None:
        self.memory = memory
        self.view = view
        self.writer = LogWriter(view.log, view.tail.end)
        self.masking = Masking(memory.masks)
        self._offsets: dict[str, list[int]] = {}  # each touched id's records that still stand
        self._added: dict[tuple[str, str], list[Entry]] = {}

    def screened(self, entry: Entry, place: str = "") -> Entry:
        """A new entry as it would be stored: masked, tidied, and within the limits."""
        check_limits(entry)  # first, so that a huge text is refused before it is scanned
        return tidied(self.masking.entry(entry, place), self.memory.project)

    def anchored(self, entry: Entry, source: str) -> Entry:
        """The entry, tied to its source's code as that is now, which also ends its being stale.

        One whose file cannot be read stays as it is. A global one has no code of its own.
        """
        if not source or self.view.store.scope == GLOBAL:
            return entry
        anchor = fingerprint(self.memory.project.root, source, entry.text)
        return entry.changed(source=source, anchor=anchor) if anchor else entry

    def copies(self, entry: Entry) -> list[Entry]:
        """The live entries with this text in this topic, those of this change included."""
        stored = self.view.entries(self.view.rows(keys.text_key(entry.text)))
        same = [found for found in stored if found.topic == entry.topic]
        return same + self._added.get((entry.topic, entry.text), [])

    def add(self, entry: Entry) -> Entry:
        """Append an entry that was `screened`. One with no id gets a new one."""
        entry = self._write(entry if entry.id else entry.changed(id=self.new_id()))
        self._added.setdefault((entry.topic, entry.text), []).append(entry)
        return entry

    def replace(self, entry: Entry) -> Entry:
        """Write a new version of the entry with this id."""
        check_limits(entry)
        return self._write(self.masking.entry(entry))

    def revise(self, entry: Entry, text: str) -> Entry:
        return self.replace(entry.changed(text=text, modified=clock.stamp(self.memory.now())))

    def delete(self, entry_id: str) -> None:
        """Tombstone every record of the id, so that no earlier version can come back."""
        view = self.view
        offsets = {view.cell("offset", row) for row in view.history(entry_id)}
        for offset in sorted(offsets.union(self._standing(entry_id))):
            self.writer.add_tombstone(offset)
        self._offsets[entry_id] = []

    def withdraw(self, entry_id: str) -> None:
        """Delete what Helix itself brought in, such as a piece of a file that is gone."""
        self.delete(entry_id)

    def new_id(self) -> str:
        while True:
            entry_id = id_text(int.from_bytes(os.urandom(8)) % ID_COUNT)
            taken = any(view.history(entry_id) for view in self.memory.views)
            if not taken and entry_id not in self._offsets:
                self._offsets[entry_id] = []
                return entry_id

    def notices(self) -> list[str]:
        """What the reply must tell about this change."""
        notices = self.masking.notices()
        if self.writer.torn_file:
            notices.append(
                f"warning: the log ended in a damaged, torn record, now in {self.writer.torn_file}"
            )
        return notices

    def _write(self, entry: Entry) -> Entry:
        check_limits(entry)
        replaced = self._standing(entry.id)
        # The new record goes first: a crash in between leaves both, and the later one wins.
        self._offsets[entry.id] = [self.writer.add_entry(entry)]
        for offset in replaced:
            self.writer.add_tombstone(offset)
        return entry

    def _standing(self, entry_id: str) -> list[int]:
        if entry_id in self._offsets:
            return self._offsets[entry_id]
        row = self.view.row_of(entry_id)
        return [] if row is None else [self.view.cell("offset", row)]


@contextlib.contextmanager
def locked(memory: Memory, view: View) -> Iterator[None]:
    """Hold a store's write lock, with the view caught up, and explain any failure of the disk."""
    try:
        with hold(view.store.lock, memory.lock_timeout):
            view.refresh(force=True)
            yield
    except OSError as error:
        raise _disk_failure(view, error, "nothing changed") from error


@contextlib.contextmanager
def changing(memory: Memory, view: View, *, wake_workers: bool = True) -> Iterator[Change]:
    with changing_all(memory, [view], wake_workers=wake_workers) as [change]:
        yield change


@contextlib.contextmanager
def changing_all(
    memory: Memory, views: list[View], *, wake_workers: bool = True
) -> Iterator[list[Change]]:
    """Change several stores. They are written in the order given."""
    with contextlib.ExitStack() as locks:
        # Every writer locks in the same order, so that two cannot wait for each other.
        for view in sorted(views, key=memory.views.index):
            locks.enter_context(locked(memory, view))
        changes = [Change(memory, view) for view in views]
        yield changes
        written = [change for change in changes if change.writer.records]
        for done, change in enumerate(written):
            _commit(change, written[:done])
    for change in written:
        change.view.refresh(force=True)
        if change.writer.records > LONGEST_TAIL:
            # The view has just indexed all this, and every hook would otherwise do so again.
            with contextlib.suppress(OSError, NewerFormatError):
                change.view.publish()
    if written and wake_workers:
        ensure_daemon(memory.home)


def _commit(change: Change, committed: list[Change]) -> None:
    try:
        if change.memory.project.root:
            change.view.store.remember_root(change.memory.project)
        change.writer.commit()
    except OSError as error:
        changed = " and ".join(f"only the {done.view.store.scope} store" for done in committed)
        raise _disk_failure(change.view, error, f"{changed or 'nothing'} changed") from error


def _disk_failure(view: View, error: OSError, outcome: str) -> HelixError:
    return HelixError(f"cannot write to {view.store.path}: {error.strerror or error}; {outcome}")
