"""An entry's history: what each version was made from, and what it changed. No clock is trusted.

A version names all its ancestors and, for each part of the entry, the revision that last changed
that part. That is all that `merge.py` needs. Entries that were edited before log format 2 name
their ancestors only, and are traced from whichever of those is still known.
"""

from collections.abc import Iterable, Mapping

from msgspec import Struct, structs

from helix.entry.entry import BOOKKEEPING, Entry
from helix.entry.ids import revision_name
from helix.entry.kinds import Deleted, Kind

TEXT = "text"
_JOINT_PARTS = {
    TEXT: ("text",),
    "source": ("source", "anchor"),
    "when": ("when", "hold"),
    "shared": ("shared", "own"),
}
_NO_PARTS = {*BOOKKEEPING, *_JOINT_PARTS, "kind", "unknown"}
# The parts that change independently, each with its fields. What is in none goes with the text.
PARTS: dict[str, tuple[str, ...]] = _JOINT_PARTS | {
    name: (name,) for name in Entry.__struct_fields__ if name not in _NO_PARTS
}
_BLANK = Entry("", "", 0)


class LastChange(Struct, frozen=True, array_like=True):
    """The revision that last changed a part, and a digest of what the part has held since."""

    revision: str
    digest: str


class History(Struct, frozen=True, omit_defaults=True):
    """A version without its content. A sync folder's files end in one."""

    revision: str
    after: tuple[str, ...] = ()  # every ancestor
    changes: dict[str, LastChange] = {}  # by part; one that was always empty has none
    ended: tuple[str, ...] = ()


def revised(parent: Entry, entry: Entry) -> Entry:
    """The entry as the version that follows `parent`. One edit gets the same name anywhere."""
    return edit_of(history_of(parent), entry)


def edit_of(base: History, entry: Entry) -> Entry:
    """The entry as what somebody made of the version with this history."""
    revision = _name_of_edit(base.revision, entry)
    return ending_text_of(base, traced(without_history(entry).changed(revisions=(revision,)), base))


def ending_text_of(base: History, edit: Entry) -> Entry:
    """A traced edit of `base`, which records that it ended the base's text if it did."""
    if (old := base.changes.get(TEXT)) and edit.changes.get(TEXT) != old.revision:
        return edit.changed(ended=joined(edit.ended, [old.revision]))
    return edit


def marker_after(entry: Entry, kind: Kind, links: tuple[str, ...] = (), by: str = "") -> Entry:
    """The version that ends an entry. A deleted one still says what it superseded."""
    older = entry.supersedes if isinstance(kind, Deleted) else ()
    marker = Entry(entry.topic, "", entry.date, entry.id, links=links, supersedes=older, kind=kind)
    return revised(entry, marker.changed(by=by)).changed(moved_from=entry.moved_from)


def without_history(entry: Entry) -> Entry:
    return entry.changed(revisions=(), changes={}, ended=())


def is_first(entry: Entry) -> bool:
    return len(entry.revisions) < 2 and not entry.modified


def is_traced(entry: Entry) -> bool:
    """Whether the version knows which revision last changed each of its parts."""
    return bool(entry.changes) or entry.is_marker or is_first(entry)


def history_of(entry: Entry) -> History:
    """A version's history. One that is not traced counts as having changed all its parts."""
    changes = entry.changes or traced(entry, None).changes
    sealed = {
        part: LastChange(revision, _digest(entry, part)) for part, revision in changes.items()
    }
    return History(entry.revision, entry.lineage[1:], sealed, entry.ended)


def with_history(entry: Entry, history: History) -> Entry:
    changes = {part: change.revision for part, change in history.changes.items()}
    revisions = (history.revision, *history.after)
    return entry.changed(revisions=revisions, changes=changes, ended=history.ended)


def is_intact(entry: Entry, history: History) -> bool:
    """Whether the content is still what the history says, and so was not edited by hand."""
    return entry.is_marker or all(is_as_in(history, entry, part) for part in PARTS)


def traced(entry: Entry, base: History | None) -> Entry:
    """The version with its history completed from `base`, which is that of it or of an ancestor.

    A part that is as it was in the base takes the base's revision, so that two machines that have
    seen one version agree on it. Any other part was changed since.
    """
    base = base or History(entry.revision)
    seen = {base.revision, *base.after}
    changes = {}
    for part in () if entry.is_marker else PARTS:
        own, theirs = entry.changes.get(part), base.changes.get(part)
        is_unchanged = base.revision == entry.revision or is_as_in(base, entry, part)
        if theirs and is_unchanged and (own is None or own in seen):
            changes[part] = theirs.revision
        elif own or theirs or _values(entry, part) != _values(_BLANK, part):
            changes[part] = own or entry.revision
    revisions = joined(entry.lineage, [base.revision], base.after)
    return entry.changed(
        revisions=revisions, changes=changes, ended=joined(base.ended, entry.ended)
    )


def nearest_known(entry: Entry, known: Mapping[str, History]) -> History | None:
    """The history of this version or else of its latest ancestor, among those known by revision."""
    return next((known[revision] for revision in entry.lineage if revision in known), None)


def as_stored(entry: Entry) -> Entry:
    """The version as the log keeps it, where a first one needs no history."""
    plain = without_history(entry)
    return plain if entry.lineage == plain.lineage else entry


def changed_parts(one: Entry, other: Entry) -> list[str]:
    return [part for part in PARTS if _values(one, part) != _values(other, part)]


def with_part(entry: Entry, part: str, other: Entry) -> Entry:
    """The entry with one part as another version has it."""
    if part == "when":
        return entry.with_moments(other.when, other.hold)
    names = (*PARTS[part], "branch") if part == "source" else PARTS[part]
    return entry.changed(**{name: getattr(other, name) for name in names})


def joined(*lists: Iterable[str]) -> tuple[str, ...]:
    """The items of all the lists, each once and in order."""
    return tuple(dict.fromkeys(item for each in lists for item in each))


def is_as_in(history: History, entry: Entry, part: str) -> bool:
    """Whether a part of the entry holds what it held in the version with this history."""
    if change := history.changes.get(part):
        return change.digest == _digest(entry, part)
    return _values(entry, part) == _values(_BLANK, part)


def _name_of_edit(parent: str, entry: Entry) -> str:
    content = without_history(entry).changed(moved_from="")
    return revision_name((parent, structs.astuple(content)))


def _values(entry: Entry, part: str) -> list[object]:
    return [getattr(entry, name) for name in PARTS[part]]


def _digest(entry: Entry, part: str) -> str:
    return revision_name(_values(entry, part))
