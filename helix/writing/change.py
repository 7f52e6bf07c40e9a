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
from helix.store.log.entry import DELETED, ID_COUNT, MOVED, Entry, id_text
from helix.store.log.writer import LogWriter
from helix.store.project import DETACHED, Project
from helix.text.secrets import mask_secrets, well_formed
from helix.writing.masking import Masking
from helix.writing.screening import check_limits, tidied
from helix.writing.supersession import successors_to_note


class Change:
    """Pending writes to a store. They reach the log when the `changing` block ends without error.

    Until then `view` shows the store as it was before the change.
    """

    def __init__(self, memory: Memory, view: View) -> None:
        self.memory = memory.owner(view)
        self.view = view
        self.writer = LogWriter(view.log, view.tail.end)
        self.masking = Masking(memory.masks)
        self.written: dict[str, Entry] = {}  # by id, the last version or marker
        self._branches: dict[Project, str] = {}
        self._offsets: dict[str, list[int]] = {}  # each touched id's records that still stand
        self._added: dict[tuple[str, str], list[Entry]] = {}

    def screened(self, entry: Entry, place: str = "") -> Entry:
        """A new entry as it would be stored: masked, tidied, and within the limits."""
        check_limits(entry)  # first, so that a huge text is refused before it is scanned
        return tidied(self.masking.entry(entry, place), self.memory.project)

    def anchored(self, entry: Entry, source: str, worktree: Project | None = None) -> Entry:
        """The entry, tied to its source's code as that is now, which also ends its being stale.

        One whose file cannot be read stays as it is. A global one has no code of its own.
        """
        if not source or self.view.store.scope == GLOBAL:
            return entry
        worktree = worktree or self.memory.worktree
        if not (anchor := fingerprint(worktree.root, source, entry.text)):
            return entry
        return entry.changed(source=source, anchor=anchor, branch=self.branch_of(worktree))

    def branch_of(self, worktree: Project) -> str:
        """What an entry written there records as its branch."""
        if worktree not in self._branches:
            has_one = self.view.store.scope != GLOBAL and worktree.branch != DETACHED
            self._branches[worktree] = well_formed(worktree.branch) if has_one else ""
        return self._branches[worktree]

    def latest(self, entry_id: str) -> Entry | None:
        """The id's last version or marker, that of this change included."""
        return self.written.get(entry_id) or self.view.latest(entry_id)

    def copies(self, entry: Entry) -> list[Entry]:
        """The live entries with this text in this topic, those of this change included."""
        stored = self.view.entries(self.view.rows(keys.text_key(entry.text)))
        same = [found for found in stored if found.topic == entry.topic]
        return same + self._added.get((entry.topic, entry.text), [])

    def add(self, entry: Entry) -> Entry:
        """Append an entry that was `screened`. One with no id gets a new one."""
        before = self.latest(entry.id) if entry.id else None  # of a piece or an episode
        muted = entry.muted or bool(before and before.muted)
        entry = self.replace(entry.changed(id=entry.id or self.new_id(), muted=muted))
        self._added.setdefault((entry.topic, entry.text), []).append(entry)
        return entry

    def replace(self, entry: Entry) -> Entry:
        """Write the next revision of the entry with this id."""
        parent = self.latest(entry.id)
        return self.receive(entry.after(parent) if parent else entry)

    def receive(self, entry: Entry) -> Entry:
        """Write a version under the revision that it has: one from elsewhere, or mere upkeep."""
        check_limits(entry)
        replaced = self._standing(entry.id)
        # The new record goes first: a crash in between leaves both, and the later one wins.
        self._offsets[entry.id] = [self.writer.add_entry(entry)]
        for offset in replaced:
            self.writer.add_tombstone(offset)
        self.written[entry.id] = entry
        return entry

    def revise(self, entry: Entry, text: str) -> Entry:
        """Give an entry another text. What it already held unmasked stays so."""
        check_limits(entry.changed(text=text))
        before = old.text if (old := self.latest(entry.id)) else ""
        kept = before if text.startswith(before) and mask_secrets(before)[1] else ""
        text = kept + self.masking.text(text.removeprefix(kept))
        return self.replace(entry.changed(text=text, modified=clock.stamp(self.memory.now())))

    def delete(self, entry_id: str, why: str = DELETED) -> None:
        """Leave a marker, by which the store knows for good that the entry is not to come back."""
        if (entry := self.latest(entry_id)) and not entry.is_marker:
            self.mark(entry.marker(why))

    def mark(self, marker: Entry) -> None:
        self.written[marker.id] = marker
        self._bury(marker.id, self.writer.add_entry(marker))

    def dismiss(self, suggestion_id: str) -> None:
        """A marker keeps a proposal, an insight or a conversation away, without its text."""
        marker, last = Entry("", "", self.memory.now(), suggestion_id), self.latest(suggestion_id)
        self.mark(last.marker(DELETED) if last else marker.changed(origin=DELETED))

    def recall(self, suggestion_id: str) -> None:
        """Undo its dismissal."""
        if last := self.latest(suggestion_id):
            self.mark(last.marker(MOVED))

    def withdraw(self, entry_id: str) -> None:
        """Delete what Helix itself brought in, such as a piece of a file that is gone."""
        self._bury(entry_id)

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

    def _bury(self, entry_id: str, *more: int) -> None:
        """Tombstone every record of the id, which is all that the original and Helix 0.1 go by."""
        offsets = {self.view.cell("offset", row) for row in self.view.history(entry_id)}
        for offset in sorted(offsets.union(self._standing(entry_id), more)):
            self.writer.add_tombstone(offset)
        self._offsets[entry_id] = []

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
def changing(memory: Memory, view: View) -> Iterator[Change]:
    with changing_all(memory, [view]) as [change]:
        yield change


@contextlib.contextmanager
def changing_all(memory: Memory, views: list[View]) -> Iterator[list[Change]]:
    """Change several stores. They are written in the order given."""
    with contextlib.ExitStack() as locks:
        # Every writer locks in the same order, so that two cannot wait for each other.
        for view in sorted(views, key=lambda view: (view.store.scope == GLOBAL, view.store.path)):
            locks.enter_context(locked(memory, view))
        if check := memory.precondition:
            memory.precondition = None
            check()
        changes = {view: Change(memory, view) for view in views}
        yield list(changes.values())
        for view, older in successors_to_note(memory, {v: c.written for v, c in changes.items()}):
            if view not in changes:
                locks.enter_context(locked(memory, view))
                changes[view] = Change(memory, view)
            if view.get(older.id) and (entry := changes[view].latest(older.id)):
                changes[view].receive(entry.changed(successor=older.successor))
        written = [change for change in changes.values() if change.writer.records]
        for done, change in enumerate(written):
            _commit(change, written[:done])
            _note_rewritten(memory, change)
    for change in written:
        change.view.refresh(force=True)
        if change.writer.records > LONGEST_TAIL:
            # The view has just indexed all this, and every hook would otherwise do so again.
            with contextlib.suppress(OSError, NewerFormatError):
                change.view.publish()
    if written and memory.wakes_workers:
        ensure_daemon(memory.home)


def _commit(change: Change, committed: list[Change]) -> None:
    try:
        change.memory.bind(change.view)
        change.writer.commit()
    except OSError as error:
        changed = " and ".join(f"only the {done.view.store.scope} store" for done in committed)
        raise _disk_failure(change.view, error, f"{changed or 'nothing'} changed") from error


def _note_rewritten(memory: Memory, change: Change) -> None:
    if (noted := memory.rewritten) is not None:
        for name, new in change.written.items():
            noted[name] = noted[name][0] if name in noted else change.view.latest(name), new


def _disk_failure(view: View, error: OSError, outcome: str) -> HelixError:
    return HelixError(f"cannot write to {view.store.path}: {error.strerror or error}; {outcome}")
