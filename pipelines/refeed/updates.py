"""Work out what a followed file needs: to be fed again, to lose its pieces, or nothing.

A file that cannot be judged now raises `HelixError`, and so keeps its pieces and its record.
"""

import contextlib
import os
from collections.abc import Container
from enum import Enum, auto

from msgspec import Struct, structs

from helix.errors import HelixError
from helix.transfer.decoder import read_text
from helix.transfer.feed.conflicts import is_conflicted
from helix.transfer.feed.files import is_continued_in
from helix.transfer.feed.ledger import ABSENT, NO_WORKTREE, WHOLE_PROJECT, FedFile, signature_of
from pipelines.refeed.worktrees import Worktree, Worktrees, is_at_hand


class ChangedFile(Struct, frozen=True):
    """A followed file that is not as it was last seen, in the worktree where it is to be read."""

    name: str
    record: FedFile
    worktree: Worktree
    signature: int
    main_signature: int

    @property
    def path(self) -> str:
        return self.worktree.path(self.name)

    @property
    def is_missing(self) -> bool:
        return self.signature == ABSENT


class PieceAction(Enum):
    FEED = auto()
    DROP = auto()
    KEEP = auto()


class FileUpdate(Struct, frozen=True):
    """What is to be done with the pieces of a changed file."""

    file: ChangedFile
    action: PieceAction
    encoding: str = ""  # to feed it in, or "" to detect that

    @property
    def record(self) -> FedFile:
        """The file's record once this is done."""
        file = self.file
        is_kept = self.action is PieceAction.KEEP
        return structs.replace(
            file.record,
            worktree=file.record.worktree if is_kept else file.worktree.key,
            signature=file.signature,
            main_signature=file.main_signature,
        )


def change_in(name: str, record: FedFile, worktrees: Worktrees) -> ChangedFile | None:
    """The file as it is now, unless it is unchanged or out of reach. Nothing is read."""
    main_signature = signature_of(worktrees.main.path(name))
    worktree = worktrees.to_read(record.worktree, main_signature != record.main_signature)
    if worktree is None:
        return None
    is_main = worktree is worktrees.main
    signature = main_signature if is_main else signature_of(worktree.path(name))
    if signature == record.signature:
        return None
    return ChangedFile(name, record, worktree, signature, main_signature)


def updates_for(file: ChangedFile, worktrees: Worktrees, known: Container[str]) -> list[FileUpdate]:
    """The update of a file and, if it was renamed to a name that is not `known`, that one's."""
    if not file.is_missing:
        return [_update_of_present(file)]
    if os.path.isabs(file.name):
        is_gone = is_at_hand(os.path.dirname(file.name))
        return [FileUpdate(file, PieceAction.DROP)] if is_gone else []
    if renamed := _update_of_renamed(file, worktrees, known):
        return [FileUpdate(file, PieceAction.DROP), renamed]
    return [FileUpdate(file, PieceAction.DROP if _is_gone(file, worktrees) else PieceAction.KEEP)]


def _update_of_present(file: ChangedFile) -> FileUpdate:
    if os.path.realpath(file.path) != file.path:
        raise HelixError("it has become a link, which may lead anywhere")
    if not (os.path.isfile(file.path) and os.access(file.path, os.R_OK)):
        raise HelixError("it is not a file that can be read")
    if _may_be_read(file):
        return FileUpdate(file, PieceAction.FEED, _checked_encoding(file))
    # Pieces that an import brought are not from this file, and so are not out of date.
    was_read_here = file.record.worktree != NO_WORKTREE
    return FileUpdate(file, PieceAction.DROP if was_read_here else PieceAction.KEEP)


def _may_be_read(file: ChangedFile) -> bool:
    """Whether the user's own feed would still take a file. An import can name any path."""
    worktree, name = file.worktree, file.name
    if file.record.is_adopted:
        return not worktree.is_untracked(name) and worktree.would_feed(WHOLE_PROJECT, name)
    return worktree.would_feed(file.record.scope, name)


def _update_of_renamed(
    old: ChangedFile, worktrees: Worktrees, known: Container[str]
) -> FileUpdate | None:
    """The update that feeds a missing file under its new name, if it has one that may be read."""
    worktree, record = old.worktree, old.record
    name = next(iter(worktree.moves.renamed(old.name)), "")
    if not name or name in known:
        return None
    if not (record.is_adopted or name.startswith(f"{record.scope}/")):
        record = structs.replace(record, scope=WHOLE_PROJECT)  # the user did not name that place
    signatures = signature_of(worktree.path(name)), signature_of(worktrees.main.path(name))
    new = ChangedFile(name, record, worktree, *signatures)
    if not _may_be_read(new):
        return None
    encoding = _checked_encoding(new)
    # Git also tells of renames from before the name was given to this file.
    if not is_continued_in(worktree.writer, old.name, new.path, encoding):
        return None
    return FileUpdate(new, PieceAction.FEED, encoding)


def _is_gone(file: ChangedFile, worktrees: Worktrees) -> bool:
    """Whether a missing file has left the project. Raises `GitError` if git cannot tell."""
    moves, key = file.worktree.moves, file.record.worktree
    may_be_elsewhere = key == NO_WORKTREE or worktrees.is_out_of_reach(key)
    is_left_out = moves.is_left_out(file.name)
    moves.confirm_loss(file.name)  # after the other questions, since it raises their refusals
    return not is_left_out and (moves.was_deleted(file.name) or not may_be_elsewhere)


def _checked_encoding(file: ChangedFile) -> str:
    """The encoding to feed a file in. Raises `HelixError` if its text is not fit to be fed."""
    # UTF-8 comes first, since the file may have been converted to it.
    encoding, text = "utf-8", _plain_utf8(file.path)
    if text is None:
        if file.record.is_adopted:
            raise HelixError("it is not UTF-8; run `helix feed` on it once more")
        encoding = file.record.encoding
        text = read_text(file.path, encoding)
    if is_conflicted(file.path, text):
        raise HelixError("it has an unresolved merge conflict")
    return encoding


def _plain_utf8(path: str) -> str | None:
    """A file's text, unless it is in another encoding or cannot be read."""
    with contextlib.suppress(HelixError):
        text = read_text(path, "utf-8")
        if "\0" not in text and "\x1b" not in text:  # as UTF-16 and ISO-2022 have
            return text
    return None
