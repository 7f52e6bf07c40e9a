"""Find the stored piece that each passage of a file continues, and what to write over it.

A passage takes that piece's id, so its links, its uses and its being superseded outlive a change
to its text, to the headings above it or to its file's name. Equal texts pair off first, and then
the most alike of the rest. A piece that is not live is also known by its hashes. Those outlast a
compaction, and they follow a deleted piece's section as it changes, so that the piece stays gone.
"""

import os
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
    pairs = _Pairs(reader, passages, hashes)
    live = [_as_fed(found.view, found.entry.id) or found.entry for found in stored]
    pairs.by_text(live)
    # A deleted passage that is unchanged must not pass for an edit of a live piece.
    pairs.by_hashes(attrgetter("body", "place"))
    pairs.by_hashes(attrgetter("body"), deleted_only=True)
    if pairs.waiting:
        ended = list(_ended_for_good(reader, hashes))
        origins = {passage.entry.origin for passage in passages}
        pairs.by_likeness([*live, *(old for old in ended if old.origin in origins)])
        if pairs.waiting:
            # It may have been fed away under its old name, or have left with another branch.
            absent = [*ended, *_withdrawn(reader)]
            pairs.by_text(absent)
            pairs.by_likeness(absent)
    pairs.by_hashes(attrgetter("body"))
    pairs.by_hashes(attrgetter("place"))
    pairs.by_headings_in_renamed_files()
    pairs.give_new_ids()
    return [structs.replace(p, entry=p.entry.changed(id=pairs.ids[p.entry.id])) for p in passages]


def hashes_of(passage: Passage) -> PieceHashes:
    """The hashes of a passage that still has the id which its file and its headings give it."""
    entry = passage.entry
    return PieceHashes(id_for(_body(entry)), entry.id, entry.file, passage.headings)


def is_deleted(reader: Reader, entry_id: str) -> bool:
    """Whether the user deleted a piece, in this store or after moving it to the other one."""
    last = reader.view().latest(entry_id)
    return bool(last and last.is_marker) and not reader.find(entry_id)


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


class _Pairs:
    """Pairs passages off with earlier pieces. Each method takes some of those still waiting."""

    def __init__(
        self, reader: Reader, passages: list[Passage], hashes: Mapping[str, PieceHashes]
    ) -> None:
        self._reader = reader
        self._hashes = hashes
        self._taken: dict[str, Passage] = {}  # by the id that each was given
        self.waiting = {passage.entry.id: passage for passage in passages}
        self.ids: dict[str, str] = {}  # by each passage's own id, the one that it was given

    def by_text(self, pieces: list[Entry]) -> None:
        for key in (attrgetter("origin", "text"), attrgetter("text"), _body):
            equals = _grouped(self._free(pieces), key)
            for shared, group in _grouped(self._entries(), key).items():
                for entry, earlier in zip(group, equals[shared], strict=False):
                    self._pair(entry.id, earlier.id)

    def by_likeness(self, pieces: list[Entry]) -> None:
        for entry, earlier in _edits(self._entries(), self._free(pieces)):
            if entry.id in self.waiting and earlier.id not in self._taken:
                self._pair(entry.id, earlier.id)

    def by_hashes(self, key: Callable[[PieceHashes], Hashable], deleted_only: bool = False) -> None:
        """Pair with the pieces that are not live, by what the ledger last saw of them."""
        waiting = defaultdict[Hashable, deque[str]](deque)
        for own_id, passage in self.waiting.items():
            waiting[key(hashes_of(passage))].append(own_id)
        for old_id, old in self._hashes.items() if waiting else ():
            equals = waiting.get(key(old))
            if not equals or old_id in self._taken or self._reader.find(old_id):
                continue
            if not deleted_only or is_deleted(self._reader, old_id):
                self._pair(equals.popleft(), old_id)

    def by_headings_in_renamed_files(self) -> None:
        """A file counts as renamed if it is gone, and another has taken some of its pieces."""
        new_names = {
            self._hashes[old_id].file: passage.entry.file
            for old_id, passage in self._taken.items()
            if old_id in self._hashes
        }
        root = self._reader.project.root
        gone = {old for old in new_names if not os.path.exists(os.path.join(root, old))}
        self.by_hashes(lambda h: (new_names[h.file] if h.file in gone else h.file, h.headings))

    def give_new_ids(self) -> None:
        for own_id in list(self.waiting):
            new_id = own_id
            # The piece that first had this id may have taken it to another heading or file.
            while new_id in self._taken or new_id in self._hashes or self._reader.find(new_id):
                new_id = id_for(new_id)
            self._pair(own_id, new_id)

    def _pair(self, own_id: str, given_id: str) -> None:
        self.ids[own_id] = given_id
        self._taken[given_id] = self.waiting.pop(own_id)

    def _entries(self) -> list[Entry]:
        return [passage.entry for passage in self.waiting.values()]

    def _free(self, pieces: list[Entry]) -> list[Entry]:
        """The pieces that no passage has taken, in the order of their files, if any is waiting."""
        free = {old.id: old for old in pieces if self.waiting and old.id not in self._taken}
        return sorted(free.values(), key=lambda old: split_source(old.source))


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
            keeps_place = piece.id == earlier.id or (title and title == titles[earlier.id])
            if keeps_place and piece.origin == earlier.origin:  # enough, even if it is all new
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


def _ended_for_good(reader: Reader, hashes: Mapping[str, PieceHashes]) -> Iterator[Entry]:
    """The pieces that are gone, and must not come back as new: superseded or deleted ones."""
    view = reader.view()
    for entry_id in _dead_ids(view):
        if reader.find(entry_id):
            continue
        is_ended = reader.is_superseded(entry_id) or is_deleted(reader, entry_id)
        if is_ended and (entry := _as_fed(view, entry_id)):
            # Its section may have gone on to another file, which the log does not say.
            file = hashes[entry_id].file if entry_id in hashes else ""
            yield entry.changed(kind=Document(file)) if file else entry
