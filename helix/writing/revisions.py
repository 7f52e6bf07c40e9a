"""Judge a version of an entry that comes from elsewhere against the one that a store has."""

from enum import Enum, auto

from helix import clock
from helix.clock import Minutes
from helix.index import keys
from helix.index.view import View
from helix.store.log.entry import DELETED, KNOWN_ANCESTORS, Entry, id_for
from helix.writing.masking import Masking


class Verdict(Enum):
    """What the incoming version is to the store."""

    NEW = auto()  # the store never had its id
    SAME = auto()
    LATER = auto()  # it was made from the store's
    EARLIER = auto()  # the store has edited or moved it since
    DELETED = auto()  # the store has deleted it, and it does not know of that
    DIVERGED = auto()  # each side changed the text without knowing of the other


def judge(view: View, incoming: Entry) -> Verdict:
    if (ours := view.latest(incoming.id)) is None:
        return Verdict.NEW
    if view.row_of(ours.id) is None:
        marker = ours if ours.is_marker else ours.marker(DELETED)  # Helix 0.1 left none
        is_restored = marker.revision in incoming.revisions[1:]
        return Verdict.LATER if is_restored else Verdict.DELETED
    if descends(incoming, ours):
        return Verdict.LATER
    if _same_text(incoming, ours):
        return Verdict.SAME
    if incoming.revisions[:1] == (ours.revision,):  # an export of it, edited by hand
        return Verdict.LATER
    texts = (view.cell("text", row) for row in view.versions(ours.id))
    if descends(ours, incoming) or keys.text_key(incoming.text) in texts:
        return Verdict.EARLIER
    common = (
        old for old in view.entries(view.versions(ours.id)) if old.revision in incoming.revisions
    )
    if incoming.modified and (not ours.modified or any(old.text == ours.text for old in common)):
        return Verdict.LATER  # the store has only tagged it since, or renamed its topic
    # Helix 0.1 recorded no ancestors, and a long line of them is cut. Then the time has to tell.
    is_known = len(incoming.revisions) > 1 and len(ours.revisions) <= KNOWN_ANCESTORS
    is_news = is_known or incoming.modified > ours.modified
    return Verdict.DIVERGED if is_news and incoming.modified else Verdict.EARLIER


def as_received(view: View, later: Entry, now: Minutes) -> Entry:
    """A version that was judged later, as one that descends from the store's."""
    if (ours := view.get(later.id)) is None or descends(later, ours):
        return later
    if later.revision == ours.revision:
        return later.changed(modified=clock.stamp(now)).after(ours)
    tags = tuple(dict.fromkeys((*ours.tags, *later.tags)))
    own, *ancestors = (merged := later.changed(topic=ours.topic, tags=tags).after(later)).revisions
    return merged.changed(revisions=(own, ours.revision, *ancestors))


def deletions_in(other: View) -> list[Entry]:
    """The markers of the entries that another log has deleted."""
    rows = other.arrays.flagged(keys.MARKER).nonzero()[0].tolist()
    last = (row for row in rows if other.history(other.id_at(row))[-1] == row)
    return [marker for marker in other.entries(last) if marker.origin == DELETED]


def ends(marker: Entry, view: View) -> bool:
    """Whether it deleted the very version that the store has, or one made from that."""
    ours = view.get(marker.id)
    return bool(
        ours
        and (ours.revision in marker.revisions or ours.marker(DELETED).revision == marker.revision)
    )


def descends(entry: Entry, ancestor: Entry) -> bool:
    """Every edit of an entry descends from its first version, however many lie between."""
    return ancestor.revision in entry.revisions[1:] or (
        _is_first(ancestor) and not _is_first(entry)
    )


def beside(diverged: Entry) -> Entry:
    """A diverged version as an entry of its own, linked to the one that it could not replace."""
    links = (*diverged.links, f"#{diverged.id}")
    return diverged.changed(id=id_for(diverged.id, diverged.text), links=links, revisions=())


def lacks(view: View, entry: Entry) -> bool:
    """Whether this version holds something that the store never had."""
    if entry.is_marker:
        return ends(entry, view)
    verdict = judge(view, entry)
    if verdict is Verdict.DIVERGED:
        return not view.history(beside(entry).id)
    if verdict is Verdict.NEW:  # an import knows a note by its text too
        return not any(view.rows(keys.text_key(text)) for text in _spellings(entry))
    return verdict is Verdict.LATER


def _is_first(entry: Entry) -> bool:
    return len(entry.revisions) < 2 and not entry.modified


def _same_text(one: Entry, other: Entry) -> bool:
    return one.text == other.text or not _spellings(one).isdisjoint(_spellings(other))


def _spellings(entry: Entry) -> set[str]:
    """Its text, and what an export or an import would have made of that."""
    return {entry.text, Masking().text(entry.text).strip("\r\n").rstrip()}
