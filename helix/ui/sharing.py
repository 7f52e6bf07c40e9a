"""How an entry stands to its file in this worktree's `.helix/`."""

from enum import StrEnum, auto

from msgspec import Struct

from helix.entry.entry import Entry
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index.reader import Found, Reader
from helix.transfer.team import publisher, shared_file
from helix.ui.differences import Stretch, differences


class State(StrEnum):
    PRIVATE = auto()
    PUBLISHED = auto()
    CHANGED = auto()  # here, since the file was written
    DELETED = auto()  # here, while the file remains
    UNREAD = auto()  # the file is damaged, or only another worktree has it


class Sharing(Struct, frozen=True):
    state: State
    difference: tuple[list[Stretch], list[Stretch]] | None = None  # the file's text, and ours


def sharing_of(reader: Reader, found: Found) -> Sharing:
    entry = found.entry
    if not entry.team_file:
        return Sharing(State.PRIVATE)
    try:
        file = shared_file.read(shared_file.path_of(entry, reader.worktree.root), [])
        if found.view.get(entry.id) is None:
            return Sharing(State.DELETED)
        ours = publisher.as_shared(reader, entry.id, [], Masking())
    except (HelixError, OSError):
        return Sharing(State.UNREAD)
    # Helix follows code as it moves, which is no change of the user's.
    if _content(ours) == _content(file) and file.source in (entry.source, ours.source):
        return Sharing(State.PUBLISHED)
    is_reworded = file.text != ours.text
    return Sharing(State.CHANGED, differences(file.text, ours.text) if is_reworded else None)


def _content(entry: Entry) -> tuple[object, ...]:
    return entry.wording, entry.moments, entry.topic, set(entry.tags), entry.confidence
