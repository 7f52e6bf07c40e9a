"""What hooks leave for the capture job: transcripts, each with the job's cursor in it."""

import os
import time

from msgspec import Struct, structs

from helix.store import files
from helix.store.home import Store
from helix.store.layout import CAPTURE_HEALTH, INBOX, matching
from helix.text.hashing import hash_text

# A client that was killed sends no event, so a conversation counts as settled once it is quiet.
QUIET_SECONDS = 40
KEPT_SECONDS = 3600  # if it goes on after that, a hook points to it again, and it is read anew
HEADLESS = "headless conversations"  # the reason to leave out what a script began


class Cursor(Struct, frozen=True):
    path: str = ""
    session: str = ""
    began: float = 0.0  # when a hook first pointed to it
    offset: int = 0  # where its last piece of work begins, which may yet go on
    seen: int = 0  # its `signature` when it was last read
    memory: tuple[str, ...] = ()  # the folders of Claude Code's own memory, once the job has looked
    is_urgent: bool = False  # it is to be read at once, and not when it has gone quiet

    @property
    def signature(self) -> int:
        return hash_text(str(self._stamps()))

    @property
    def changed_at(self) -> float:
        return max(stamp[2] for stamp in self._stamps()) / 1e9

    def _stamps(self) -> list[files.Stamp]:
        try:
            saved = (path for folder in self.memory for path in matching(folder, "*.md"))
            return [files.stamp_of(path) for path in (self.path, *saved)]
        except (OSError, ValueError):  # reading it will say why
            return [files.MISSING]


class Health(Struct, frozen=True):
    """What the last capture met that the user should know of."""

    unreadable: str = ""  # a transcript in which no turn could be found, and none since
    broken_lines: int = 0  # in all
    left_out: dict[str, list[str]] = {}  # the reasons, by a hash of each conversation's name

    @property
    def problem(self) -> str:
        return self.unreadable and (
            f"no turn could be read in {self.unreadable}, so conversations are not being captured; "
            "the client may have changed its format"
        )


def point_to(store: Store, path: str, session: str) -> bool:
    """Put a transcript in the inbox. False if it was there already."""
    if os.path.exists(_file(store, path)):
        return False
    save_cursor(store, Cursor(path, session, time.time()))
    return True


def hurry(store: Store, path: str) -> None:
    """Have a transcript that waits read at once, since the next conversation may need it."""
    if (cursor := files.read_json(_file(store, path), Cursor)).path:
        save_cursor(store, structs.replace(cursor, is_urgent=True))


def cursors(store: Store) -> list[Cursor]:
    """The transcripts that wait, the oldest first, so that a parent is read before its fork."""
    found = (files.read_json(path, Cursor) for path in matching(store.file(INBOX), "*.json"))
    return sorted((cursor for cursor in found if cursor.path), key=lambda cursor: cursor.began)


def settled(store: Store) -> list[Cursor]:
    """The transcripts that have grown, and are urgent, quiet, or left for a new conversation."""
    waiting = cursors(store)
    settled_by = max([time.time() - QUIET_SECONDS, *(cursor.began for cursor in waiting)])

    def is_under_way(cursor: Cursor) -> bool:
        return settled_by <= max(cursor.changed_at, cursor.began) <= time.time() + QUIET_SECONDS

    grown = (cursor for cursor in waiting if cursor.signature != cursor.seen)
    return [cursor for cursor in grown if cursor.is_urgent or not is_under_way(cursor)]


def save_cursor(store: Store, cursor: Cursor) -> None:
    files.write_json(_file(store, cursor.path), cursor)


def drop(store: Store, cursor: Cursor) -> None:
    files.remove(_file(store, cursor.path))


def capture_health(store: Store) -> Health:
    return files.read_json(store.file(CAPTURE_HEALTH), Health)


def _file(store: Store, transcript: str) -> str:
    return store.file(f"{INBOX}/{hash_text(transcript):016x}.json")
