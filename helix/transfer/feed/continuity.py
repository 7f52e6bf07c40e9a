"""Find the stored piece that each passage of a file continues, and what to write over it.

A passage takes that piece's id, so its links, its uses and its being superseded outlive a change
to its text, to the headings above it or to its file's name. Equal texts pair off first, and then
the most alike of the rest. A piece whose text compaction has erased is known by its hashes.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from operator import attrgetter

from msgspec import structs

from helix.code.definitions import definitions
from helix.entry.entry import Entry, split_source
from helix.entry.ids import id_for, id_text
from helix.entry.kinds import Document
from helix.index.reader import Found, Reader
from helix.index.view import View
from helix.text.categories import RETIRED_TAGS
from helix.text.comparison import share_in_common, wording
from helix.text.names import tag_names
from helix.transfer.feed import file_types
from helix.transfer.feed.documents import heading_of
from helix.transfer.feed.ledger import PieceHashes
from helix.transfer.feed.splitter import Passage
from helix.transfer.metadata import without_details

EDIT_OVERLAP = 0.7  # the share of their words that a piece and an edit of it have in common


def continued(
    reader: Reader, passages: list[Passage], stored: list[Found], hashes: Mapping[str, PieceHashes]
) -> list[Passage]:
    """The passages, each with the id of the piece that it continues, or with an unused one."""
    entries = [passage.entry for passage in passages]
    fed = (_as_fed(found.view, found.entry.id) or found.entry for found in stored)
    ids = _matches(entries, fed)
    if rest := [entry for entry in entries if entry.id not in ids]:
        # It may have been fed away under its old name before it was fed under the new one.
        ids |= _matches(rest, _ended_for_good(reader))
    if rest := [entry for entry in rest if entry.id not in ids]:
        # It may have left with another branch, and be back.
        used = set(ids.values())
        ids |= _matches(rest, (old for old in _withdrawn(reader) if old.id not in used))
    if rest := [entry for entry in rest if entry.id not in ids]:
        ids |= _erased_matches(reader, rest, hashes)
    taken = set(ids.values())
    for entry in rest:
        if entry.id in ids:
            continue
        entry_id = entry.id
        # The piece that first had this id may have taken it to another heading or file.
        while entry_id in taken or reader.find(entry_id):
            entry_id = id_for(entry_id)
        ids[entry.id] = entry_id
        taken.add(entry_id)
    return [structs.replace(p, entry=p.entry.changed(id=ids[p.entry.id])) for p in passages]


def hashes_of(entry: Entry) -> PieceHashes:
    """The hashes of a passage that still has the id which its file and its headings give it."""
    return PieceHashes(body=id_for(_body(entry)), place=entry.id)


def revision(reader: Reader, passage: Passage) -> Entry | None:
    """What to write for a passage, if anything. The user's topic, tags and links stay."""
    entry = passage.entry
    stored = reader.find(entry.id)
    if stored and (stored.entry.modified or stored.view is not reader.view()):
        return None
    old = stored.entry if stored else _as_withdrawn(reader.view(), entry.id)
    if old is None:
        return entry
    is_rewritten = _body(old) != _body(entry)
    kept_tags = [tag for tag in old.tags if tag not in RETIRED_TAGS]
    new = old.changed(
        text=entry.text,
        source=entry.source,
        kind=entry.kind,
        anchor=entry.anchor,
        date=entry.date if is_rewritten or passage.is_dated else min(old.date, entry.date),
        tags=tag_names((*kept_tags, *passage.stated_tags)),
    )
    if old.origin != entry.origin and old.topic == file_types.topic_of(old.file):
        new = new.changed(topic=entry.topic)
    if category_of(old) != category_of(entry):
        kept = (tag for tag in old.tags if tag not in category_of(old))
        new = new.changed(tags=tag_names((*kept, *entry.tags)))
    return None if stored and new == old else new


def _matches(entries: list[Entry], stored: Iterable[Entry]) -> dict[str, str]:
    """The id of the stored piece that each entry continues, by the entry's own id."""
    new = {entry.id: entry for entry in entries}
    old = {entry.id: entry for entry in sorted(stored, key=lambda e: split_source(e.source))}
    ids: dict[str, str] = {}

    def pair_off(pairs: Iterable[tuple[Entry, Entry]]) -> None:
        for entry, earlier in pairs:
            if entry.id in new and earlier.id in old:
                ids[entry.id] = earlier.id
                del new[entry.id], old[earlier.id]

    for key in (lambda entry: (entry.origin, entry.text), lambda entry: entry.text, _body):
        equals = _grouped(old.values(), key)
        for shared, group in _grouped(new.values(), key).items():
            pair_off(zip(group, equals[shared], strict=False))
    if new and old:
        pair_off(_edits(list(new.values()), list(old.values())))
    return ids


def _erased_matches(
    reader: Reader, entries: list[Entry], hashes: Mapping[str, PieceHashes]
) -> dict[str, str]:
    """Like `_matches`, for the deleted and withdrawn pieces that the log has no text of."""
    view = reader.view()
    new = {entry.id: hashes_of(entry) for entry in entries}
    ids: dict[str, str] = {}
    taken: set[str] = set()
    for key in (attrgetter("body", "place"), attrgetter("body"), attrgetter("place")):
        waiting = defaultdict[Hashable, deque[str]](deque)
        for entry_id in new:
            if entry_id not in ids:
                waiting[key(new[entry_id])].append(entry_id)
        for old_id, old in hashes.items():
            equals = waiting.get(key(old))
            if equals and not (old_id in taken or view.versions(old_id) or reader.find(old_id)):
                ids[equals.popleft()] = old_id
                taken.add(old_id)
    return ids


def _edits(new: list[Entry], old: list[Entry]) -> list[tuple[Entry, Entry]]:
    """New pieces, each with an old one of its file or heading that it may edit, the best first."""
    titles = {piece.id: _title(piece) for piece in old}
    words = {piece.id: wording(_body(piece)) for piece in old}
    by_file = _grouped(old, lambda piece: piece.origin)
    by_heading = _grouped(old, lambda piece: heading_of(titles[piece.id]))
    scored: list[tuple[float, Entry, Entry]] = []
    for piece in new:
        title = _title(piece)
        its_words = wording(_body(piece))
        for earlier in (*by_file[piece.origin], *by_heading[heading_of(title)]):
            score = share_in_common(its_words, words[earlier.id])
            keeps_title = title and (piece.origin, title) == (earlier.origin, titles[earlier.id])
            if keeps_title or piece.id == earlier.id:  # enough, even if it was written anew
                score += EDIT_OVERLAP
            if score >= EDIT_OVERLAP:
                scored.append((score, piece, earlier))
    return [(piece, earlier) for _, piece, earlier in sorted(scored, key=lambda each: -each[0])]


def _grouped(
    entries: Iterable[Entry], key: Callable[[Entry], Hashable]
) -> defaultdict[Hashable, list[Entry]]:
    groups = defaultdict[Hashable, list[Entry]](list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups


def _title(entry: Entry) -> str:
    """The line of headings that a piece of a document opens with, or the name that code defines."""
    if not _is_prose(entry):
        return next((name for name, _ in definitions(entry.file, entry.text)), "")
    opening, _, rest = without_details(entry.text).partition("\n")
    return opening if rest and opening.endswith((":", "?", "!", ".")) else ""


def _body(entry: Entry) -> str:
    """A piece's text, without what its headings and its front matter gave it."""
    if not _is_prose(entry):
        return entry.text
    return without_details(entry.text).removeprefix(_title(entry)).lstrip()


def _is_prose(entry: Entry) -> bool:
    kind = entry.provenance
    return isinstance(kind, Document) and file_types.is_document(kind.path.removesuffix(".gz"))


def category_of(entry: Entry) -> tuple[str, ...]:
    """The tag that a piece has from its file's name or its heading."""
    opening = entry.text.partition("\n")[0]
    heading = heading_of(opening) if opening.endswith(":") else ""
    return file_types.tags_of(entry.file, heading, is_first=False)


def _as_fed(view: View, entry_id: str) -> Entry | None:
    """The last version of a piece before the user revised it, while the log has one."""
    versions = view.entries(reversed(view.versions(entry_id)))
    return next((entry for entry in versions if not entry.modified), None)


def _as_withdrawn(view: View, entry_id: str) -> Entry | None:
    """The last version of a piece that is not live, if it went with its section or its file."""
    last = view.latest(entry_id)
    is_piece = last and isinstance(last.kind, Document) and last.kind.path
    return last if last and is_piece and not last.modified else None


def _dead_ids(view: View) -> Iterator[str]:
    """The ids of the pieces that have a version which is not live."""
    arrays = view.arrays
    dead = arrays["id"][arrays.of_kind(Document) & ~arrays.live]
    return map(id_text, dict.fromkeys(dead.tolist()))


def _withdrawn(reader: Reader) -> Iterator[Entry]:
    """The pieces that went with their sections or files, while the log has them."""
    view = reader.view()
    ids = (entry_id for entry_id in _dead_ids(view) if not reader.find(entry_id))
    return filter(None, (_as_withdrawn(view, entry_id) for entry_id in ids))


def _ended_for_good(reader: Reader) -> Iterator[Entry]:
    """The pieces that are gone, and must not come back as new: superseded or deleted ones."""
    view = reader.view()
    for entry_id in _dead_ids(view):
        is_ended = reader.is_superseded(entry_id) or view.is_dismissed(entry_id)
        is_wanted = is_ended and not reader.find(entry_id)
        if is_wanted and (entry := _as_fed(view, entry_id)):
            yield entry
