"""`fed.json`: what was fed, from where and how. It holds no text of any file."""

import contextlib
import os
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from helix.store import files
from helix.store.home import Store
from helix.store.layout import FED_FILES
from helix.store.project import REF_TABLES, Project
from helix.text.hashing import hash_bytes, hash_text
from helix.writer.writer import Writer

ABSENT = 0  # the signature of a file that is not there
UNSEEN = 1  # and of one that has not been looked at, or cannot be
NO_WORKTREE = 0  # the key for a file that has pieces, but is not known to have been read here
WHOLE_PROJECT = "."


class FedFile(Struct, frozen=True):
    """A file that is followed. The record outlives the file, which another branch may have."""

    worktree: int = NO_WORKTREE  # the `worktree_key` of the one that it is read in
    signature: int = UNSEEN  # of that worktree's copy, when it was last read
    main_signature: int = UNSEEN  # of the main worktree's copy at that time
    scope: str = ""  # what the user named: this file, or a folder above it
    encoding: str = ""  # if the user gave one

    @property
    def is_adopted(self) -> bool:
        """Whether its pieces came by an import or from an earlier release, with no record."""
        return not self.scope


class FedProject(Struct, frozen=True):
    """A project in which `helix init` was run."""

    worktree: int = NO_WORKTREE
    main_head: int = UNSEEN  # the `head_signature` of the main worktree
    takes_new_documents: bool = False
    head: int = UNSEEN  # that of its own worktree, when new documents were last looked for
    command_folders: tuple[str, ...] = ()
    commands: int = UNSEEN  # a signature of the files that the commands were last read from


class PieceChoices(Struct, frozen=True, omit_defaults=True):
    """What the user gave a piece, beyond what its file gives it."""

    topic: str = ""
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    muted: bool = False


class PieceHashes(Struct, frozen=True, array_like=True):
    """How to know a piece again once the log has no text of it, or only an old one."""

    body: str
    place: str  # of its file's name and its headings
    file: str = ""  # this and the next are empty until a file of 0.9 or earlier is fed again
    headings: str = ""


class FeedLedger(Struct):
    files: dict[str, FedFile] = {}  # by the path that their entries name
    project: FedProject | None = None
    problems: dict[str, str] = {}  # by path, why the job last had to leave it as it was
    hashes: dict[str, PieceHashes] = {}  # by id, of every piece that was ever fed
    choices: dict[str, PieceChoices] = {}  # by id, of the pieces that are withdrawn
    commits: dict[str, str] = {}  # by id, a hash of the message of each commit that was ever fed


def read_ledger(store: Store) -> FeedLedger:
    return files.read_json(store.file(FED_FILES), FeedLedger)


@contextlib.contextmanager
def changing_ledger(writer: Writer) -> Iterator[FeedLedger]:
    """Change the ledger under the store's lock, since a feed and the job may both be at it."""
    view = writer.reader.view()
    with writer.locked(view):
        ledger = read_ledger(view.store)
        before = msgspec.json.encode(ledger)
        yield ledger
        if (after := msgspec.json.encode(ledger)) != before:
            files.replace(view.store.file(FED_FILES), [after], durable=True)


def worktree_key(worktree: Project) -> int:
    """The key of a worktree. It goes by git's folder, which `git worktree move` leaves in place."""
    return folder_key(worktree.git_folder if worktree.is_repository else worktree.root)


def folder_key(folder: str) -> int:
    """A hash of a folder's path, which may not be UTF-8, and so may not fit in JSON."""
    return hash_bytes(os.fsencode(os.path.realpath(folder)))


def signature_of(path: str) -> int:
    """A value that changes when the file does. One in a forbidden folder is not absent."""
    try:
        stamp = files.stamp_of(path)
    except (OSError, ValueError):  # an imported entry may name an impossible path
        return UNSEEN
    return ABSENT if stamp == files.MISSING else hash_text(str(stamp))


def head_signature(worktree: Project) -> int:
    """A value that changes with each commit and checkout."""
    if not worktree.is_repository:
        return ABSENT
    names = ("HEAD", "logs/HEAD", REF_TABLES)
    return hash_text(str([signature_of(f"{worktree.git_folder}/{name}") for name in names]))
