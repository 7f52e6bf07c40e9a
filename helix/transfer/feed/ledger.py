"""`fed.json`: which files the user has had fed, from where and how, for the `refeed` job."""

import contextlib
import os
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from helix.store import files
from helix.store.home import Store
from helix.store.layout import FED_FILES
from helix.text.hashing import hash_bytes, hash_text
from helix.writer.writer import Writer

ABSENT = 0  # the signature of a file that is not there
UNSEEN = 1  # and of one that has not been looked at, or cannot be


class FedFile(Struct, frozen=True):
    """A file that is followed. The record outlives the file, which another branch may have."""

    worktree: int = 0  # the `worktree_key` of the one that it was fed in
    signature: int = UNSEEN  # of the copy that was last read
    encoding: str | None = None  # "" if it was detected, and None if that was not recorded


class FedProject(Struct, frozen=True):
    """A project in which `helix init` was run."""

    worktree: int = 0
    takes_new_documents: bool = False
    documents: int = 0  # a signature of HEAD, when new documents were last looked for
    commands: int = 0  # a signature of the files that the commands were last read from


class Ledger(Struct):
    files: dict[str, FedFile] = {}  # by the path that their entries name
    project: FedProject | None = None


def read_ledger(store: Store) -> Ledger:
    return files.read_json(store.file(FED_FILES), Ledger)


@contextlib.contextmanager
def changing_ledger(writer: Writer) -> Iterator[Ledger]:
    """Change the ledger under the store's lock, since a feed and the job may both be at it."""
    view = writer.reader.view()
    with writer.locked(view):
        ledger = read_ledger(view.store)
        before = msgspec.json.encode(ledger)
        yield ledger
        if (after := msgspec.json.encode(ledger)) != before:
            files.replace(view.store.file(FED_FILES), [after], durable=True)


def worktree_key(root: str) -> int:
    """A hash of a worktree's path, which may not be UTF-8, and so may not fit in JSON."""
    return hash_bytes(os.fsencode(root))


def signature_of(path: str) -> int:
    """A value that changes when the file does. One in a forbidden folder is not absent."""
    try:
        stamp = files.stamp_of(path)
    except (OSError, ValueError):  # an imported entry may name an impossible path
        return UNSEEN
    return ABSENT if stamp == files.MISSING else hash_text(str(stamp))
