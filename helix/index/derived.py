"""What the jobs found out about each entry of a store, and the tables that they publish it in."""

from types import NoneType
from typing import Any

from msgspec import Struct

from helix.clock import Minutes
from helix.entry.entry import Entry, split_source
from helix.index.table import Cursor, Record, Records, Table
from helix.store import layout
from helix.store.files import Stamp, stamp_of
from helix.store.home import GLOBAL, Store

# The strongest first: what each kind of edge is called where it starts, and where it ends.
_EDGE_NAMES = {
    "link": ("link", "linked"),
    "supersedes": ("supersedes", "superseded"),
    "similar": ("similar", "similar"),
    "worded": ("similar", "similar"),
    "source": ("source", "source"),
}


class TableRecord(Struct, frozen=True, array_like=True, gc=False):
    """The base of every table's records, which are stored without their fields' names."""


class Usage(TableRecord, frozen=True):
    """How an entry has been used. `content`, here and below, is the entry's content hash."""

    level: int  # that it reached with its last use
    since: Minutes  # the time of that use
    uses: int
    content: int


class Tagging(TableRecord, frozen=True):
    """The tags derived for an untagged entry, and how open the vote on them still is."""

    content: int
    tags: tuple[str, ...]
    reach: float = 0.0  # how similar a new example must be to change the vote
    voted: tuple[str, ...] = ()  # every tag that had a share
    options: tuple[str, ...] = ()  # for the language model, until it has been asked


class TaggingCursor(Struct):
    """By id, the tagged entries that voted, and how the language model did on some of them."""

    examples: dict[str, Tagging] = {}
    model: str = ""
    trials: dict[str, bool | None] = {}  # right or wrong; None is an abstention


class Edge(TableRecord, frozen=True):
    """A relation from one entry to another."""

    other: str
    kind: str  # one of _EDGE_NAMES
    strength: float = 1.0  # the cosine if `similar`, and the share of common words if `worded`

    @property
    def is_similarity(self) -> bool:
        return self.kind in ("similar", "worded")


class Relations(TableRecord, frozen=True):
    """An entry's own edges. The table's labels lead back along them."""

    content: int
    edges: tuple[Edge, ...]


class Place(TableRecord, frozen=True):
    """Where an entry's code is now."""

    anchor: str  # the entry's, when its code was looked for
    source: str
    stale: str = ""  # why the entry may no longer hold
    moved: bool = False  # to another file
    unmerged: str = ""  # the branch that alone has the code

    @property
    def file(self) -> str:
        return split_source(self.source)[0]


USAGE = Table(layout.USAGE, Usage, NoneType)
TAGS = Table(layout.TAGS, Tagging, TaggingCursor, labels=lambda tagging: tagging.tags)
RELATIONS = Table(
    layout.RELATIONS, Relations, NoneType, labels=lambda of: {edge.other for edge in of.edges}
)
ANCHORS = Table(layout.ANCHORS, Place, NoneType, labels=lambda at: [at.file] if at.moved else [])
# By path, the paths that change with it. The cursor is the commit that was read up to.
COUPLING = Table(layout.COUPLING, list[str], str)


class Derived:
    """A store's tables. Each is opened when first wanted, and checked once per `refresh`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[str, tuple[Stamp, Records[Any, Any]]] = {}
        self._checked: set[str] = set()

    def refresh(self) -> None:
        self._checked.clear()

    def table(self, table: Table[Record, Cursor]) -> Records[Record, Cursor]:
        if (name := table.name) not in self._checked:
            stamp = stamp_of(self._store.file(name))
            if name not in self._open or self._open[name][0] != stamp:
                self._open[name] = (stamp, table.open(self._store))
            self._checked.add(name)
        return self._open[name][1]

    def usage(self, entry_id: str) -> Usage | None:
        return self.table(USAGE).get(entry_id)

    def tags(self, entry: Entry) -> list[str]:
        """Derived tags. An entry that has tags of its own gets none."""
        tagging = None if entry.tags else self.table(TAGS).get(entry.id)
        return list(tagging.tags) if tagging else []

    def edges(self, entry_id: str) -> list[tuple[str, str]]:
        """The name and the other end of each edge at an entry, the strongest first."""
        table, edges = self.table(RELATIONS), []
        for start in (entry_id, *table.labelled(entry_id)):
            for edge in relations.edges if (relations := table.get(start)) else ():
                if entry_id in (start, edge.other):
                    incoming, rank = start != entry_id, list(_EDGE_NAMES).index(edge.kind)
                    other = start if incoming else edge.other
                    edges.append((rank, -edge.strength, incoming, other, edge.kind))
        return [(_EDGE_NAMES[kind][end], other) for *_, end, other, kind in sorted(edges)]

    def place(self, entry: Entry) -> Place:
        place = self.table(ANCHORS).get(entry.id) if entry.source else None
        if place and place.anchor == entry.anchor and self._store.scope != GLOBAL:
            return place
        return Place(entry.anchor, entry.source)

    def moved_to(self, path: str) -> list[str]:
        return self.table(ANCHORS).labelled(path)
