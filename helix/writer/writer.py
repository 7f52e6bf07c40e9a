"""The writer. A change is decided under a lock, written in one piece, and synced to disk."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct, structs

from helix.entry.entry import Entry
from helix.entry.kinds import Author
from helix.errors import HelixError, NewerFormatError
from helix.index.reader import Reader
from helix.index.view import LONGEST_TAIL, View
from helix.store.clones import record_clone
from helix.store.daemon import ensure_daemon
from helix.store.home import GLOBAL
from helix.store.lock import LOCK_TIMEOUT_SECONDS, hold
from helix.store.repository import record_reached
from helix.writer.appender import append
from helix.writer.change import Change, Draft
from helix.writer.conflicts import settle_conflicts
from helix.writer.migration import migrate
from helix.writer.supersession import successors_to_note

Rewritten = dict[str, tuple[Entry | None, Entry]]  # by id, the versions before and after


class Writer(Struct, frozen=True):
    """The right to write to a reader's stores, with the options of one call."""

    reader: Reader
    masks: bool = True  # only a person at the terminal can turn masking off
    author: Author = Author.AGENT  # of the notes that it stores and rewrites
    conversation: str = ""  # the id of the one that it writes for, if that is known
    lock_timeout: float = LOCK_TIMEOUT_SECONDS
    wakes_workers: bool = True  # with each write, unless it is a worker itself
    is_local: bool = True  # what is new comes from this checkout, and not from another machine
    precondition: Callable[[], None] | None = None  # it may raise, under the lock, to stop a write
    on_commit: Callable[[Rewritten], None] | None = None

    def refresh(self) -> "Writer":
        """A writer with the same options, whose reader has caught up."""
        return structs.replace(self, reader=self.reader.refresh())

    def draft(self, view: View) -> Draft:
        return Draft(self.reader_of(view), view, self.masks)

    def reader_of(self, view: View) -> Reader:
        """The reader of the project that a store belongs to, which may be another repository."""
        owner = self.reader.opened.owner(view)
        return self.reader if owner is self.reader.opened else owner.reader()

    def bind(self, view: View) -> None:
        """Record which repository the store belongs to. It comes before any write there."""
        reader, owner = self.reader, self.reader.opened.owner(view)
        reader.home.bind(view.store, owner.project)
        if owner is not reader.opened:
            reader.home.bind(reader.view().store, reader.project)
            record_reached(reader.view().store.path, owner.project.main_root)

    @contextlib.contextmanager
    def locked(self, view: View) -> Iterator[None]:
        """Hold a store's lock, with the view caught up, and explain any failure of the disk."""
        try:
            with hold(view.store.lock, self.lock_timeout):
                view.refresh(force=True)
                yield
        except OSError as error:
            raise _disk_failure(view, error, "nothing changed") from error

    @contextlib.contextmanager
    def changing(self, view: View) -> Iterator[Change]:
        with self.changing_all([view]) as [change]:
            yield change

    @contextlib.contextmanager
    def changing_all(self, views: Sequence[View]) -> Iterator[list[Change]]:
        """Change several stores. They are written in the order given."""
        with contextlib.ExitStack() as locks:
            # Every writer locks in the same order, so that two cannot wait for each other.
            for view in sorted(views, key=lambda v: (v.store.scope == GLOBAL, v.store.path)):
                locks.enter_context(self.locked(view))
            if self.precondition:
                self.precondition()
            changes = {view: self._change(view) for view in views}
            yield list(changes.values())
            for change in changes.values():
                settle_conflicts(change)
            self._note_successors(changes, locks)
            written = [change for change in changes.values() if change.pending]
            for done, change in enumerate(written):
                self._commit(change, written[:done])
        for change in written:
            change.view.refresh(force=True)
            if len(change.pending) > LONGEST_TAIL:
                # The view has just indexed all this, and every hook would otherwise do so again.
                with contextlib.suppress(OSError, NewerFormatError):
                    change.view.publish()
        if written and self.wakes_workers:
            ensure_daemon(self.reader.home)

    def _change(self, view: View) -> Change:
        return Change(self.reader_of(view), view, self.masks, self.author)

    def _note_successors(self, changes: dict[View, Change], locks: contextlib.ExitStack) -> None:
        written = {view: change.written for view, change in changes.items()}
        for view, older in successors_to_note(self.reader, written):
            if view not in changes:
                locks.enter_context(self.locked(view))
                changes[view] = self._change(view)
            if view.get(older.id) and (entry := changes[view].latest(older.id)):
                changes[view].put(entry.changed(successor=older.successor))

    def _commit(self, change: Change, committed: list[Change]) -> None:
        view = change.view
        try:
            self.bind(view)
            if self.is_local:
                record_clone(view.store, change.reader.project, change.new_ids())
            migrate(view)
            if torn_file := append(view, change.pending):
                change.warnings.append(
                    f"warning: the log ended in a damaged, torn record, now in {torn_file}"
                )
        except OSError as error:
            changed = " and ".join(f"only the {done.view.store.scope} store" for done in committed)
            raise _disk_failure(view, error, f"{changed or 'nothing'} changed") from error
        if self.on_commit:
            self.on_commit({name: (view.latest(name), new) for name, new in change.written.items()})


def _disk_failure(view: View, error: OSError, outcome: str) -> HelixError:
    return HelixError(f"cannot write to {view.store.path}: {error.strerror or error}; {outcome}")
