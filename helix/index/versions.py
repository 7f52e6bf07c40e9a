"""Hand the merge a store's version of an entry, and one that comes from an export or another log.

Nothing is written here, so a reader too can ask whether a snapshot has what the log lacks.
"""

from collections.abc import Callable, Iterable

from helix.entry.entry import Entry
from helix.entry.history import (
    History,
    changed_parts,
    ending_text_of,
    history_of,
    is_first,
    is_traced,
    nearest_known,
    revised,
    traced,
)
from helix.entry.ids import first_revision
from helix.entry.masking import Masking
from helix.entry.merge import Merged, merge
from helix.index import keys
from helix.index.view import View
from helix.text.formatting import trimmed


def our_version(
    view: View,
    entry_id: str,
    known: Iterable[History] = (),
    as_seen: Callable[[Entry], Entry] = lambda entry: entry,
    revision: str = "",
) -> Entry | None:
    """The store's last word on an id, or the version with this `revision`, traced.

    `known` are the histories that others have of the entry. `as_seen` gives a version as those
    others see it, so that its digests compare with theirs.
    """
    if (last := view.last_word(entry_id)) is None:
        return None
    histories = {history.revision: history for history in known}
    if is_traced(last) and not last.is_marker and not revision:
        return traced(as_seen(last), nearest_known(last, histories))
    exchanged = nearest_known(last, histories)
    versions = _replayed(map(as_seen, [*view.entries(view.history(entry_id)), last]), histories)
    if revision:
        return next((each for each in versions[::-1] if each.revision == revision), None)
    # A merge is always exchanged, so whatever came after that version was an edit made here.
    return ending_text_of(exchanged, versions[-1]) if exchanged and not last.ended else versions[-1]


def merged_into(view: View, incoming: Entry, its_past: Iterable[Entry] = ()) -> Merged | None:
    """What the store should have once it has taken a version in, or None if it has that already.

    `its_past` are the earlier versions that came with it.
    """
    if (last := view.last_word(incoming.id)) is None:
        return Merged(incoming)
    logged = [*view.entries(view.history(incoming.id)), last]
    histories = _roots(logged[0], incoming)
    ours = _replayed(logged, histories)
    incoming = _as_edited_by_hand(incoming, ours)
    if set(incoming.lineage).isdisjoint(ours[-1].lineage):
        if _is_earlier(incoming, ours):
            return None
        if incoming.modified and not any(version.modified for version in ours):
            incoming = traced(incoming, history_of(ours[0]))  # an edit follows the first version
    if not is_traced(incoming):
        past = list(its_past)
        if last.is_marker and not _is_fork_known(incoming, [*ours, *past], last):
            return None  # its text may be the very one that was deleted
        incoming = _replayed([*past, incoming], histories, is_one_log=False)[-1]
    result = merge([ours[-1], traced(incoming, None)])
    if result.entry.revision == last.revision:
        return None
    if result.entry.text in _spellings(last.text):  # ours may have been kept unmasked
        return Merged(result.entry.changed(text=last.text), result.conflict_copies)
    return result


def lacks(view: View, entry: Entry) -> bool:
    """Whether this version holds something that the store never had."""
    if (last := view.last_word(entry.id)) is None:
        # An import knows a note by its text too.
        is_stored = any(view.rows(keys.text_key(text)) for text in _spellings(entry.text))
        return not (entry.is_marker or is_stored)
    merged = merged_into(view, entry)
    return merged is not None and is_news(last, merged)


def is_news(last: Entry, merged: Merged) -> bool:
    """Whether a merge changes more of the store's version than its history."""
    if last.is_marker and merged.entry.is_marker:
        return False
    return bool(merged.conflict_copies or changed_parts(last, merged.entry))


def _replayed(
    versions: Iterable[Entry], histories: dict[str, History], is_one_log: bool = True
) -> list[Entry]:
    """Trace each version from those before it, and add its history to `histories`."""
    result: list[Entry] = []
    for version in versions:
        base = nearest_known(version, histories)
        names_no_parent = len(version.lineage) == 1 and not is_first(version)
        if base is None and is_one_log and result and names_no_parent:
            base = history_of(result[-1])  # as in Helix 0.1, where it followed the one before
        result.append(traced(version, base))
        histories[version.revision] = history_of(result[-1])
    return result


def _is_fork_known(incoming: Entry, known: list[Entry], last: Entry) -> bool:
    """Whether the latest version that both were made from is still at hand, to compare with."""
    fork = next((name for name in incoming.lineage if name in last.lineage), "")
    return any(version.revision == fork for version in known) or fork == last.lineage[-1]


def _roots(*versions: Entry) -> dict[str, History]:
    """For an edit whose past is lost: the first version's text, if the edit has kept that."""
    roots = [
        Entry("", version.text, 0, version.id)
        for version in versions
        if not is_traced(version)
        and first_revision(version.id, version.text) in version.lineage[1:]
    ]
    return {root.revision: history_of(root) for root in roots}


def _as_edited_by_hand(incoming: Entry, ours: list[Entry]) -> Entry:
    """The incoming version as an edit of ours, if it has our revision and another text."""
    named = [version for version in ours if incoming.revisions[:1] == (version.revision,)]
    if incoming.is_marker or not named or any(same_text(incoming, each) for each in named):
        return incoming
    edit = revised(named[-1], incoming)
    return edit.changed(modified=edit.written)


def _is_earlier(incoming: Entry, ours: list[Entry]) -> bool:
    """Judge a version that shares no ancestor with ours, as only those of older formats can."""
    last = ours[-1]
    if last.is_marker or any(same_text(incoming, version) for version in ours):
        return True
    if incoming.modified:
        return incoming.modified <= last.modified
    # Two first versions conflict, unless Helix itself made them from something that changes.
    return not (is_first(last) and incoming.is_synced)


def same_text(one: Entry, other: Entry) -> bool:
    return one.text == other.text or not _spellings(one.text).isdisjoint(_spellings(other.text))


def _spellings(text: str) -> set[str]:
    """A text, and what an export or an import would have made of it."""
    return {text, trimmed(Masking().text(text))}
