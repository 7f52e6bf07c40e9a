"""What the jobs found out about a store's entries, as readers get it: from mapped tables."""

from __future__ import annotations

from helix.disk.files import Stamp, stamp_of
from helix.disk.lookup import Lookup
from helix.home import Store
from helix.log.entry import Entry, split_source

# Each table is written by one job. Values are fields with a space between them.
STANDINGS = "derived/standings.bin"  # id -> the level after its last use, that time, its uses
TAGS = "derived/tags.bin"  # id -> tags; "tag:NAME" -> ids
RELATIONS = "derived/relations.bin"  # id -> "kind:id"s, the strongest first
ANCHORS = "derived/anchors.bin"  # see `place`; "file:PATH" -> ids of the entries that moved there
COUPLING = "derived/coupling.bin"  # path -> the paths that change with it, one a line
SUMMARIES = "derived/summaries.bin"
INSIGHTS = "derived/insights.bin"
TRAILS = "derived/trails.bin"  # a source's path -> its Watch, as JSON
TABLES = (STANDINGS, TAGS, RELATIONS, ANCHORS, TRAILS, COUPLING, SUMMARIES, INSIGHTS)


class Place:
    """Where an entry's code is now. `stale` is "", or why the entry may no longer hold."""

    __slots__ = ("source", "stale")

    def __init__(self, source: str, stale: str = "") -> None:
        self.source = source
        self.stale = stale

    @property
    def file(self) -> str:
        return split_source(self.source)[0]


class Derived:
    """Opens a table when it is first wanted, and looks for a newer one once per `refresh`."""

    def __init__(self, store: Store, verify: bool) -> None:
        self._store = store
        self._verify = verify
        self._open: dict[str, tuple[Stamp, Lookup]] = {}
        self._checked: dict[str, Lookup] = {}

    def refresh(self) -> None:
        self._checked.clear()

    def table(self, name: str) -> Lookup:
        if name not in self._checked:
            path = self._store.file(name)
            stamp = stamp_of(path)
            if name not in self._open or self._open[name][0] != stamp:
                self._open[name] = (stamp, Lookup(path, self._verify))
            self._checked[name] = self._open[name][1]
        return self._checked[name]

    def standing(self, entry_id: str) -> tuple[int, int, int] | None:
        """For an entry that was used: the level that it reached, when, and its number of uses."""
        fields = self.table(STANDINGS).get(entry_id).split()
        return (int(fields[0]), int(fields[1]), int(fields[2])) if fields else None

    def tags(self, entry: Entry) -> list[str]:
        """Derived tags. An entry that has tags of its own gets none."""
        return [] if entry.tags else self.table(TAGS).get(entry.id).split()

    def tagged(self, tag: str) -> list[str]:
        return self.table(TAGS).get(f"tag:{tag}").split()

    def related(self, entry_id: str) -> list[tuple[str, str]]:
        """The kind of each relation, and the id at its other end."""
        pairs = (pair.partition(":") for pair in self.table(RELATIONS).get(entry_id).split())
        return [(kind, other) for kind, _, other in pairs]

    def place(self, entry: Entry) -> Place:
        """An anchor's value is three lines: the entry's fingerprint, `source` and `stale`."""
        lines = self.table(ANCHORS).get(entry.id).split("\n") if entry.source else []
        if len(lines) == 3 and lines[0] == entry.anchor and self._store.scope != "global":
            return Place(lines[1], lines[2])
        return Place(entry.source)

    def moved_to(self, path: str) -> list[str]:
        return self.table(ANCHORS).get(f"file:{path}").split()
