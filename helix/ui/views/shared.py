"""What the team has, and how that differs from what is here."""

from enum import StrEnum, auto

from helix.agent.tools.targets import checked_id
from helix.entry.entry import Entry
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Found, Reader
from helix.transfer.team import publisher, shared_file, status
from helix.ui.cards import editable_card, last_known
from helix.ui.differences import differences
from helix.ui.questions import Json, Question, paged


class Sharing(StrEnum):
    """How an entry stands to its file in this worktree's `.helix/`."""

    PRIVATE = auto()
    PUBLISHED = auto()
    CHANGED = auto()  # here, since the file was written
    DELETED = auto()  # here, while the file remains
    UNREAD = auto()  # the file is damaged, or only another worktree has it


def shared(reader: Reader, question: Question) -> Json:
    status.ask_for_changes(reader)
    view = reader.view()
    ids = {*map(view.id_at, view.labelled(keys.IN_TEAM)), *status.team_status(view.store).seen}
    known = filter(None, (last_known(reader, name) for name in ids))
    entries = [found for found in known if found.entry.team_file]
    entries.sort(key=lambda found: found.entry.team_file)

    def show(found: Found) -> Json:
        return editable_card(reader, found) | {"sharing": sharing_of(reader, found)}

    return paged(entries, question, show)


def preview(reader: Reader, question: Question) -> Json:
    """An entry as the team would get it."""
    entry = publisher.as_shared(reader, checked_id(question.id), [], Masking())
    facts = filter(None, (entry.topic, entry.source, *entry.tags, *entry.moments))
    return {"text": entry.text, "facts": " · ".join(facts), "revision": entry.revision}


def sharing_of(reader: Reader, found: Found) -> Json:
    """An entry's state and, if its file has another text, the difference."""
    entry = found.entry
    if not entry.team_file:
        return {"state": Sharing.PRIVATE}
    try:
        file = shared_file.read(shared_file.path_of(entry, reader.worktree.root), [])
        if found.view.get(entry.id) is None:
            return {"state": Sharing.DELETED}
        ours = publisher.as_shared(reader, entry.id, [], Masking())
    except (HelixError, OSError):
        return {"state": Sharing.UNREAD}
    # Helix follows code as it moves, which is no change of the user's.
    if _content(ours) == _content(file) and file.source in (entry.source, ours.source):
        return {"state": Sharing.PUBLISHED}
    texts = differences(file.text, ours.text) if file.text != ours.text else None
    return {"state": Sharing.CHANGED, "difference": texts}


def _content(entry: Entry) -> tuple[object, ...]:
    return entry.text, entry.topic, set(entry.tags), entry.moments, entry.hold, entry.confidence
