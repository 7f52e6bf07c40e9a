"""The state of an entry that the user saw. A write names it, and is refused if it has passed."""

from helix.entry.entry import Entry
from helix.entry.ids import revision_name
from helix.index.reader import Found, Reader, load


def state_of(reader: Reader, entry_id: str, version: Entry | None = None) -> str:
    """A digest of what an entry says, and of what has replaced it.

    It leaves out tags, muting and a lesson's count, which an edit or an undo keeps as they are.
    """
    if version is None and (found := reader.find(entry_id)):
        version = found.entry
    successors = [each.entry for each in reader.successors(entry_id)]
    return revision_name([_statement(each) for each in (version, *successors)])


def last_known(reader: Reader, entry_id: str) -> Found | None:
    """The live entry, or the last version of a deleted one. None once it has been erased."""
    ended = (
        each for view in reader.searched() for each in load(view, view.versions(entry_id)[-1:])
    )
    return reader.find(entry_id) or next(ended, None)


def _statement(entry: Entry | None) -> tuple[object, ...]:
    if entry is None or entry.is_marker:
        return ()
    return entry.id, entry.wording, entry.moments, entry.source, entry.topic
