"""The versions of an entry that machines exchange, and how those made apart become one.

No clock is trusted. A version names all that it was made from, and for each part of the entry,
the revision that last changed it. Every machine merges the same versions into the same one.
"""

from collections.abc import Iterable, Sequence

from msgspec import Struct, structs

from helix.store.log.entry import DELETED, KNOWN_ANCESTORS, Entry, id_for, revision_name
from helix.text.categories import SYNC_CONFLICT

TEXT = "text"
# The parts that change independently: the fields that count as a change, and those that follow.
_PARTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    TEXT: (("text",), ("modified", "origin", "date", "unknown")),
    "source": (("source", "anchor"), ("branch",)),
    "when": (("when", "hold"), ()),
    "shared": (("shared", "own"), ()),
    **{name: ((name,), ()) for name in ("topic", "confidence", "muted")},
    **{name: ((name,), ()) for name in ("tags", "links", "supersedes")},
}
_LISTS = ("tags", "links", "supersedes")  # if both sides changed one, it gets the items of both
_BLANK = Entry("", "", 0)


class Change(Struct, frozen=True, order=True, array_like=True):
    """The last change of one part."""

    revision: str
    digest: str


class History(Struct, frozen=True, omit_defaults=True):
    """All that is known of a version but its content."""

    revision: str
    after: tuple[str, ...] = ()  # every ancestor, the latest first
    changes: dict[str, Change] = {}  # by part; one that was always empty has none
    ended: tuple[str, ...] = ()  # the revisions of the texts that somebody replaced or deleted


class Version(Struct, frozen=True):
    entry: Entry
    history: History

    @property
    def as_stored(self) -> Entry:
        history, entry = self.history, self.entry.changed(revisions=())
        if history.revision == entry.revision:
            return entry
        return entry.changed(revisions=(history.revision, *history.after[:KNOWN_ANCESTORS]))


def following(base: History | None, entry: Entry, revisions: Sequence[str]) -> Version:
    """The version that a person made of `base`. `revisions` are its own, and then ancestors'."""
    revision, before = revisions[0], base.changes if base else {}
    changes = {}
    for part in () if entry.is_marker else _PARTS:
        digest = _digest(entry, part)
        if part in before and before[part].digest == digest:
            changes[part] = before[part]
        elif part in before or digest != _digest(_BLANK, part):
            changes[part] = Change(revision, digest)
    after = _joined(revisions[1:], (base.revision, *base.after) if base else ())
    ended = base.ended if base else ()
    if TEXT in before and changes.get(TEXT) != before[TEXT]:
        ended = (*ended, before[TEXT].revision)
    return Version(entry, History(revision, after, changes, ended))


def resealed(entry: Entry, history: History) -> Version:
    """A known version after upkeep, such as the pinning of a link, which is no change by anyone."""
    changes = following(history, entry, [history.revision]).history.changes
    for part in changes.keys() & history.changes.keys():
        changes[part] = Change(history.changes[part].revision, changes[part].digest)
    return Version(entry, structs.replace(history, changes=changes))


def is_intact(version: Version) -> bool:
    """Whether its content is still what its history says, and so was not edited by hand."""
    again = following(version.history, version.entry, ["another"])
    return again.history.changes == version.history.changes


def heads_of(versions: Iterable[Version]) -> list[Version]:
    """Those that no other was made from. Of two with one revision, the first."""
    by_revision: dict[str, Version] = {}
    for version in versions:
        by_revision.setdefault(version.history.revision, version)
    older = {name for each in by_revision.values() for name in each.history.after}
    return [by_revision[name] for name in sorted(by_revision) if name not in older]


def merged(heads: list[Version]) -> tuple[Version, list[Version]]:
    """The one version that follows them, and the texts that it could not hold, as new entries."""
    if len(heads) == 1:
        return heads[0], []
    revision = revision_name([each.history.revision for each in heads])
    after = _joined(*((each.history.revision, *each.history.after) for each in heads))
    ended = _joined(*(each.history.ended for each in heads))
    live = [each for each in heads if not each.entry.is_marker]
    # A deletion ends the text that it knew of, and not one that was written meanwhile.
    if not (texts := _current(TEXT, live, heads)):
        markers = (each.entry for each in heads if each.entry.is_marker)
        marker = next(
            markers, Entry("", "", heads[0].entry.date, heads[0].entry.id, origin=DELETED)
        )
        return Version(marker, History(revision, after, {}, ended)), []
    entry, changes = texts[0].entry, {}
    for part, (counted, others) in _PARTS.items():
        current = texts if part == TEXT else _current(part, live, live) or texts
        values = {name: getattr(current[0].entry, name) for name in (*counted, *others)}
        if part in _LISTS:
            values[part] = _joined(*(getattr(each.entry, part) for each in current))
        entry = entry.changed(**values)
        if change := current[0].history.changes.get(part):
            digest = _digest(entry, part)
            changes[part] = change if change.digest == digest else Change(revision, digest)
    rivals = {each.entry.text: each for each in reversed(texts) if each.entry.text != entry.text}
    return Version(entry, History(revision, after, changes, ended)), [
        *map(_beside, rivals.values())
    ]


def rival_id(entry_id: str, revision: str) -> str:
    """The id under which the text that a revision wrote is kept beside its entry."""
    return id_for(SYNC_CONFLICT, entry_id, revision)


def _current(part: str, among: list[Version], others: list[Version]) -> list[Version]:
    """Those whose last change of the part no other has seen and gone on from, in a fixed order."""

    def is_outdated(change: Change) -> bool:
        return any(
            change.revision in other.history.after and other.history.changes.get(part) != change
            for other in others
        )

    changed = [each for each in among if part in each.history.changes]
    current = (each for each in changed if not is_outdated(each.history.changes[part]))
    return sorted(current, key=lambda each: each.history.changes[part])


def _beside(rival: Version) -> Version:
    old = rival.entry
    entry = Entry(
        old.topic,
        old.text,
        old.date,
        rival_id(old.id, rival.history.changes[TEXT].revision),
        tags=(*old.tags, SYNC_CONFLICT),
        source=old.source,
        links=(f"#{old.id}",),
        origin=old.origin,
        anchor=old.anchor,
        when=old.when,
    )
    # Two machines may set one text beside with different tags. A common root makes it one text.
    root = following(None, _BLANK.changed(text=entry.text), [entry.revision])
    return following(root.history, entry, [revision_name(entry)])


def _digest(entry: Entry, part: str) -> str:
    return revision_name([getattr(entry, name) for name in _PARTS[part][0]])


def _joined(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for each in lists for item in each))
