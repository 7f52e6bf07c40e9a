"""Find the stored piece that each passage of a file continues, and what to write over it.

A passage takes that piece's id, so its links, its uses and its being superseded outlive a change
to its text, to the headings above it or to its file's name.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice

from msgspec import Struct, structs

from helix.index import keys
from helix.index.memory import Memory
from helix.index.stores import Found
from helix.index.view import View
from helix.ingest.feed import kinds
from helix.ingest.feed.code import split_code
from helix.ingest.feed.documents import TRAIL
from helix.ingest.feed.splitting import Passage
from helix.ingest.metadata import without_details
from helix.store.log.entry import FROM_FILE, Entry, id_for, id_text, split_source
from helix.text.categories import RETIRED_TAGS
from helix.text.names import tag_names

SHARED_WORDS = 0.5  # of all the words of two bodies, for one to be an edit of the other
COMPARED_PIECES = 50  # of those with one heading, such as "Context" in a thousand records


class Outline(Struct, frozen=True):
    """What a piece is recognised by."""

    id: str
    origin: str
    name: str  # its headings or its definition
    body: str


class Rule(Struct, frozen=True):
    """Two pieces are the same if they have the same key, and perhaps similar bodies too."""

    key: Callable[[Outline], Hashable]
    needs_similar_body: bool = False


# From the surest to the loosest. A key that is empty matches nothing.
_RULES = (
    Rule(lambda piece: (piece.origin, piece.name, piece.body)),
    Rule(lambda piece: (piece.origin, _heading(piece.name), piece.body)),
    Rule(lambda piece: (piece.origin, piece.body)),
    Rule(lambda piece: (_heading(piece.name), piece.body)),
    Rule(lambda piece: piece.body),
    Rule(lambda piece: (piece.origin, piece.name), needs_similar_body=True),
    Rule(lambda piece: piece.name and (piece.origin, piece.name)),
    Rule(lambda piece: (_heading(piece.name),), needs_similar_body=True),
    Rule(lambda piece: piece.id),
)


def continued(memory: Memory, passages: list[Passage], stored: list[Found]) -> list[Passage]:
    """The passages, each with the id of the piece that it continues, or with an unused one."""
    outlines = {number: _outline(each.entry, each.name) for number, each in enumerate(passages)}
    fed = (_as_fed(found.view, found.entry.id) or found.entry for found in stored)
    ids = _matches(outlines, fed)
    if rest := {number: piece for number, piece in outlines.items() if number not in ids}:
        # It may have been fed away under its old name before it was fed under the new one.
        ids |= _matches(rest, _withdrawn_and_superseded(memory))
    taken = set(ids.values())
    for number, piece in rest.items():
        if number not in ids:
            entry_id = piece.id
            # The piece that first had this id may have taken it to another heading or file.
            while entry_id in taken or memory.find(entry_id):
                entry_id = id_for(entry_id)
            taken.add(ids.setdefault(number, entry_id))
    return [
        structs.replace(passage, entry=passage.entry.changed(id=ids[number]))
        for number, passage in enumerate(passages)
    ]


def revision(memory: Memory, passage: Passage) -> Entry | None:
    """What to write for a passage, if anything. The user's topic, tags and links stay."""
    entry = passage.entry
    if (stored := memory.find(entry.id)) is None:
        return entry
    old = stored.entry
    if old.modified or stored.view is not memory.view():
        return None
    is_rewritten = _outline(entry, passage.name).body not in (o.body for o in _readings(old))
    new = old.changed(
        text=entry.text,
        source=entry.source,
        origin=entry.origin,
        anchor=entry.anchor,
        date=entry.date if is_rewritten or passage.is_dated else min(old.date, entry.date),
        tags=tag_names((*(t for t in old.tags if t not in RETIRED_TAGS), *passage.stated_tags)),
    )
    if old.origin != entry.origin and old.topic == kinds.topic_of(old.file):
        new = new.changed(topic=entry.topic)
    if _category(old) != _category(entry):
        kept = (tag for tag in old.tags if tag not in _category(old))
        new = new.changed(tags=tag_names((*kept, *entry.tags)))
    return new if new != old else None


def _matches(passages: dict[int, Outline], stored: Iterable[Entry]) -> dict[int, str]:
    """The id of the stored piece that each passage continues. Equals pair off in their order."""
    entries = sorted(stored, key=lambda entry: split_source(entry.source))
    pieces = [outline for entry in entries for outline in _readings(entry)]
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for rule in _RULES:
        waiting: defaultdict[Hashable, deque[Outline]] = defaultdict(deque)
        for piece in pieces:
            if piece.id not in taken and (key := rule.key(piece)):
                waiting[key].append(piece)
        for number, passage in passages.items():
            if number not in ids and (equals := waiting.get(rule.key(passage))):
                while equals and equals[0].id in taken:
                    equals.popleft()
                free = (old for old in islice(equals, COMPARED_PIECES) if old.id not in taken)
                if rule.needs_similar_body:
                    free = (old for old in free if _are_similar(old.body, passage.body))
                if match := next(free, None):
                    taken.add(ids.setdefault(number, match.id))
    return ids


def _outline(entry: Entry, name: str) -> Outline:
    """A piece of a document that has a name opens with it, on a line of its own."""
    if not _is_prose(entry):
        return Outline(entry.id, entry.origin, name, entry.text)
    opening, _, body = entry.text.partition("\n") if name else ("", "", entry.text)
    return Outline(entry.id, entry.origin, opening.removesuffix(":"), without_details(body))


def _readings(stored: Entry) -> list[Outline]:
    """The store does not keep a piece's name, and a first line may be headings or prose."""
    if not _is_prose(stored):
        names = (piece.name for piece in split_code(stored.file, stored.text))
        return [_outline(stored, next(filter(None, names), ""))]
    opening, _, body = stored.text.partition("\n")
    has_opening = body and opening.endswith((":", "?", "!", "."))
    return [*([_outline(stored, opening)] if has_opening else []), _outline(stored, "")]


def _is_prose(entry: Entry) -> bool:
    return kinds.is_document(entry.origin.partition(":")[2].removesuffix(".gz"))


def _heading(name: str) -> str:
    return name.rpartition(TRAIL)[2]


def _category(entry: Entry) -> tuple[str, ...]:
    """The tag that a piece has from its file's name or its heading."""
    opening = entry.text.partition("\n")[0]
    heading = _heading(opening[:-1]) if opening.endswith(":") else ""
    return kinds.tags_of(entry.file, heading, is_first=False)


def _are_similar(one: str, other: str) -> bool:
    words, others = set(one.split()), set(other.split())
    return len(words & others) >= SHARED_WORDS * len(words | others)


def _as_fed(view: View, entry_id: str) -> Entry | None:
    """The last version of a piece before the user revised it, while the log has one."""
    versions = view.entries(reversed(view.history(entry_id)))
    return next((entry for entry in versions if not entry.modified), None)


def _withdrawn_and_superseded(memory: Memory) -> Iterator[Entry]:
    view = memory.view()
    arrays = view.arrays
    dead = arrays["id"][(arrays["flags"] & keys.FED).astype(bool) & ~arrays.live]
    for entry_id in map(id_text, dict.fromkeys(dead.tolist())):
        if memory.is_superseded(entry_id) and not memory.find(entry_id):
            entry = _as_fed(view, entry_id)
            if entry and entry.kind == FROM_FILE:
                yield entry
