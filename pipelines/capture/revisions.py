"""Bring a store's episodes into line with a transcript: each once, and as its work now stands."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from helix.entry.entry import Entry
from helix.entry.kinds import Author, Episode
from helix.index import keys
from helix.index.forgotten import Forgotten
from helix.index.view import View
from helix.text.secrets import MASK
from helix.writer.writer import Writer


class Extent(Struct, frozen=True):
    """What a transcript covers, and so which stored episodes it has the last word on."""

    conversation: str
    until: float  # its last moment: a later episode is from a later copy of the transcript
    exchanges: frozenset[str]  # their names
    is_rewound: bool
    gone: frozenset[str]  # the ids of the episodes that it may have had, and has no more

    def reaches(self, stored: Entry) -> bool:
        """Whether a stored episode is from this transcript, as it is now or was earlier."""
        kind = stored.kind
        if not isinstance(kind, Episode) or stored.modified:
            return False
        return kind.conversation == self.conversation and kind.ended <= round(self.until)

    def has_end_of(self, stored: Entry) -> bool:
        """Whether it has the last exchange of a stored episode, which may now be another's."""
        return self.reaches(stored) and not self.exchanges.isdisjoint(stored.conversations[-1:])


def store_episodes(writer: Writer, entries: list[Entry], extent: Extent) -> Counter[str]:
    """Store what is new, and retract what was undone. Count what became of the episodes."""
    view = writer.reader.view()
    view.refresh()
    forgotten = Forgotten(writer.reader, view)
    entries = list(_without_what_the_user_ended(view, entries, extent))
    has_news = any(_next_version(view, forgotten, entry, extent) for entry in entries)
    if not (has_news or any(_undone(view, extent))):
        return Counter(unchanged=len(entries))
    counts: Counter[str] = Counter()
    with writer.changing(view) as change:
        for stored in _undone(view, extent):
            # A fork may have revised its parent's episode, which then stands again.
            earlier = reversed(list(view.entries(view.versions(stored.id))))
            others = (each for each in earlier if each.conversation != stored.conversation)
            change.void(stored, next(others, None))
            counts["retracted"] += 1
        for entry in entries:
            if version := _next_version(view, change.forgotten, entry, extent):
                counts["updated" if change.live(version.id) else "added"] += 1
                change.add(version)
            else:
                counts["unchanged"] += 1
    return counts


def _undone(view: View, extent: Extent) -> Iterator[Entry]:
    """The stored episodes that a rewind, a correction or the rest of a turn has done away with."""
    is_covered = extent.reaches if extent.is_rewound else extent.has_end_of
    return filter(is_covered, view.entries(view.rows_of(sorted(extent.gone))))


def _next_version(view: View, forgotten: Forgotten, new: Entry, extent: Extent) -> Entry | None:
    """What to write for an episode. One that the user has deleted, moved or rewritten stays so."""
    if forgotten.covers(new) or forgotten.hides(new.conversation):
        return None
    if (old := view.last_word(new.id)) is None:
        return None if _parent_has(view, new) else new
    if old.is_marker:
        return new if old.author is Author.HELIX else None
    if old.modified or old.text == new.text:
        return None
    is_behind = new.progress < old.progress and not extent.has_end_of(old)
    # A shorter copy of the transcript may not know yet that a word is a secret.
    knows_less = old.conversation != new.conversation or new.text.count(MASK) < old.text.count(MASK)
    is_rewound = extent.is_rewound and extent.reaches(old)
    if (is_behind or (knows_less and new.progress == old.progress)) and not is_rewound:
        return None
    fresh = ("text", "date", "kind", "branch", "conversations")
    return old.changed(**{name: getattr(new, name) for name in fresh})


def _without_what_the_user_ended(
    view: View, entries: list[Entry], extent: Extent
) -> Iterator[Entry]:
    """The episodes, but for those whose work was part of one that the user deleted or rewrote."""
    ended_until = -1
    for entry in entries:
        old = view.last_word(entry.id)
        if old or entry.date > ended_until:
            yield entry
        is_users = old and (old.author is not Author.HELIX if old.is_marker else old.modified)
        if old and is_users and old.date > entry.date and not _ended_elsewhere(view, old, extent):
            ended_until = old.date


def _ended_elsewhere(view: View, stored: Entry, extent: Extent) -> bool:
    """Whether a fork went on with an episode, which then covers none of this transcript's rest."""
    last = next(view.entries(view.versions(stored.id)[-1:]), None)
    if last is None or last.conversation == extent.conversation:
        return False
    return extent.exchanges.isdisjoint(last.conversations[-1:])


def _parent_has(view: View, new: Entry) -> bool:
    """Whether a fork repeats an episode under another id, as Codex's do once the parent is gone."""
    alike = view.entries(view.rows(keys.text_key(new.text)))
    return any(entry.conversation in new.forked_from for entry in alike)
