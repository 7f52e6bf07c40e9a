"""The one merge, by which versions of an entry that were made apart become one.

Sync, import, relink, the team's files and undo all come here. Every machine merges the same
versions into the same one. `docs/sharing.md` has the rules as a user sees them.
"""

from collections.abc import Iterable

from msgspec import Struct, structs

from helix.entry.entry import Entry
from helix.entry.history import PARTS, TEXT, history_of, joined, traced, with_part, without_history
from helix.entry.ids import id_for, revision_name
from helix.entry.kinds import Author, Note, Trait

CONFLICT_TAG = "sync-conflict"
_LISTS = ("tags", "links", "supersedes")  # if both sides changed one, it gets the items of both


class Merged(Struct, frozen=True):
    """The version that follows all the others, and the texts that it could not hold."""

    entry: Entry
    conflict_copies: tuple[Entry, ...] = ()


def merge(versions: Iterable[Entry], preferred_text: str | None = None) -> Merged:
    """Merge traced versions. If texts conflict, `preferred_text` stays in the entry."""
    heads = _heads(versions)
    if len(heads) == 1:
        return Merged(heads[0])
    live = [head for head in heads if not head.is_marker]
    markers = [head for head in heads if head.is_marker]
    # A deletion ends the text that it knew of, and not one that was written meanwhile.
    survivors = [head for head in live if not any(_has_seen(m, head, TEXT) for m in markers)]
    ended = joined(*(head.ended for head in heads))
    texts = _latest(TEXT, survivors, live)
    texts = [head for head in texts if not any(_has_replaced(o, head) for o in texts)] or texts
    # Two earlier merges may each have made a conflict copy of the text that the other kept.
    is_crossed = bool(survivors) and not texts
    if is_crossed:
        texts = [head for head in survivors if head.changes.get(TEXT) not in ended] or survivors
    texts.sort(key=lambda head: head.text != preferred_text)

    # The name of a merge stands for its content too, so whatever else decides that is part of it.
    names = [head.revision for head in heads]
    is_plain = preferred_text is None and not is_crossed
    revision = revision_name(names if is_plain else (names, preferred_text))
    revisions = joined([revision], *(head.lineage for head in heads))
    if not texts:
        marker = min(markers, key=lambda each: each.author is Author.HELIX)  # the user's is final
        return Merged(marker.changed(revisions=revisions, ended=ended))

    written = texts[0].changes[TEXT]
    if is_crossed and len({head.text for head in survivors}) > 1:
        written, ended = _anew(written), joined(ended, [written])  # which ends its copy
        revisions = joined(revisions, [written])
    entry = texts[0].changed(revisions=revisions, changes={TEXT: written})
    for part in PARTS:
        if part != TEXT:
            entry = _with_latest(entry, part, _latest(part, live, live) or texts)
    entry = _with_author(entry, live)
    entry = entry.came_up(each for head in live if head.lesson for each in head.lesson.occurrences)
    losers = {head.text: head for head in reversed(texts) if head.text != entry.text}
    copies = tuple(conflict_copy(entry, loser) for loser in losers.values())
    return Merged(entry.changed(ended=ended), copies)


def conflict_copy(kept: Entry, loser: Entry) -> Entry:
    """A text that lost its place, as an entry of its own that is otherwise like the kept one."""
    copy = without_history(loser).changed(
        id=conflict_copy_id(loser.id, loser.changes[TEXT]),
        topic=kept.topic,
        tags=joined(kept.tags, [CONFLICT_TAG]),
        links=(f"#{kept.id}",),
        supersedes=(),
        muted=kept.muted,
        modified="",
        team_file="",
        shared="",
        own=False,
        successor="",
        moved_from="",
    )
    if copy.has(Trait.REPLACED):  # somebody wrote this text, and no feed may withdraw it
        copy = copy.changed(kind=Note())
    copy = copy.with_moments(kept.when, kept.hold) if kept.when else copy
    copy = _with_author(copy, [kept, loser])
    # Two machines may copy one text with different tags. A common root makes it one text.
    root = Entry("", copy.text, 0, copy.id)
    return traced(copy.changed(revisions=(revision_name(structs.astuple(copy)),)), history_of(root))


def conflict_copy_id(entry_id: str, revision: str) -> str:
    """The id under which the text that a revision wrote is kept beside its entry."""
    return id_for(CONFLICT_TAG, entry_id, revision)


def original_of(entry: Entry) -> str:
    """The id of the entry that this is a conflict copy of, or ""."""
    return entry.linked_ids[0] if CONFLICT_TAG in entry.tags and entry.linked_ids else ""


def _with_author(entry: Entry, versions: list[Entry]) -> Entry:
    """The entry as the repository's if that had a hand in it, unless it was accepted as it is."""
    if all(version.author is not Author.REPOSITORY for version in versions):
        return entry
    alike = {version.author for version in versions if version.wording == entry.wording}
    return entry.said_by(next((each for each in Author if each in alike), Author.REPOSITORY))


def _heads(versions: Iterable[Entry]) -> list[Entry]:
    """The versions that no other was made from. Of two with one revision, the first counts."""
    by_revision: dict[str, Entry] = {}
    for version in versions:
        by_revision.setdefault(version.revision, version)
    ancestors = {name for version in by_revision.values() for name in version.lineage[1:]}
    return [by_revision[name] for name in sorted(by_revision) if name not in ancestors]


def _latest(part: str, among: list[Entry], others: list[Entry]) -> list[Entry]:
    """The versions whose change of a part no other has replaced, in a fixed order."""
    changed = [version for version in among if part in version.changes]
    standing = [each for each in changed if not any(_has_seen(o, each, part) for o in others)]
    return sorted(standing, key=lambda version: version.changes[part])


def _has_seen(later: Entry, version: Entry, part: str) -> bool:
    """Whether `later` knew of the version's last change of a part, and has gone on from it."""
    revision = version.changes.get(part)
    return revision in later.lineage and later.changes.get(part) != revision


def _anew(revision: str) -> str:
    """The revision of a text that a merge has written again, unchanged."""
    return revision_name(("anew", revision))


def _has_replaced(later: Entry, version: Entry) -> bool:
    """Whether `later` replaced the text that a merge has meanwhile written again in the version."""
    written = version.changes[TEXT]
    return later.changes[TEXT] != written and written in map(_anew, later.ended)


def _with_latest(entry: Entry, part: str, latest: list[Entry]) -> Entry:
    """The entry with one part as the latest changes of it have left it."""
    first = latest[0]
    entry, revision = with_part(entry, part, first), first.changes.get(part)
    if part in _LISTS:
        items = joined(*(getattr(version, part) for version in latest))
        if items != getattr(first, part):
            entry, revision = entry.changed(**{part: items}), entry.revision
    return entry.changed(changes=entry.changes | {part: revision}) if revision else entry
