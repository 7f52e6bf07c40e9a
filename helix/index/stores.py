"""Look entries up across the stores that a project reads: its own, and the global one."""

from collections.abc import Callable, Iterable, Iterator
from typing import Self

from msgspec import Struct

from helix.clock import Minutes
from helix.index.derived import Place
from helix.index.view import View, superseding
from helix.store.home import GLOBAL
from helix.store.log.entry import FROM_COMMIT, FROM_FILE, Entry


class Found(Struct, eq=False):
    """An entry, with the store and the row that it was read from."""

    view: View
    row: int
    entry: Entry

    @property
    def place(self) -> Place:
        return self.view.derived.place(self.entry)

    @property
    def derived_tags(self) -> list[str]:
        return self.view.derived.tags(self.entry)

    @property
    def is_fed(self) -> bool:
        return self.entry.kind in (FROM_FILE, FROM_COMMIT)

    @property
    def position(self) -> int:
        """Its index in its topic."""
        arrays = self.view.arrays
        rows = arrays.postings(self.view.cell("topic", self.row))[0]
        return int((arrays["order"][rows] < self.view.cell("order", self.row)).sum())


def load(view: View, rows: Iterable[int]) -> list[Found]:
    """Read these rows from the log, leaving out any that are damaged."""
    return [Found(view, row, entry) for row in rows if (entry := view.entry(row))]


class Stores:
    """The views of those stores, the project's first, and the clock that ages their entries."""

    def __init__(self, views: list[View], now: Callable[[], Minutes]) -> None:
        self.views = views
        self.now = now
        self.others: list[View] = []  # of the repositories whose files this project has reached

    def refresh(self) -> Self:
        for view in (*self.views, *self.others):
            view.refresh()
        return self

    def view(self, scope: str | None = None) -> View:
        """The store that a write with this scope goes to."""
        return self.views[-1] if scope == GLOBAL else self.views[0]

    def views_in(self, scope: str | None) -> list[View]:
        """The stores that a read with this scope covers."""
        return self.views if scope in (None, "all") else [self.view(scope)]

    def searched(self, scope: str | None = None) -> list[View]:
        """Those, and the other repositories' stores, which only ids and searches reach."""
        views = self.views_in(scope)
        return views + self.others if self.others and scope != GLOBAL else views

    def find(self, entry_id: str, scope: str | None = None) -> Found | None:
        entry_id = entry_id.removeprefix("#")
        for view in self.searched(scope):
            if (row := view.row_of(entry_id)) is not None and (entry := view.entry(row)):
                return Found(view, row, entry)
        return None

    def labelled(self, label: str) -> list[Found]:
        return [found for view in self.views for found in load(view, view.labelled(label))]

    def is_superseded(self, entry_id: str) -> bool:
        """From the index alone, without reading the successor."""
        return any(superseding(self.searched(), entry_id))

    def successors(self, entry_id: str) -> Iterator[Found]:
        """Its successor, that one's, and so on to the current entry."""
        met = {entry_id}
        while (found := self.successor(entry_id)) and found.entry.id not in met:
            met.add(entry_id := found.entry.id)
            yield found

    def successor(self, entry_id: str) -> Found | None:
        """The latest live entry that supersedes this one."""
        latest = None
        for view, row in superseding(self.searched(), entry_id):
            entry = view.entry(row)
            if entry and entry.id != entry_id and not (latest and entry.date < latest.entry.date):
                latest = Found(view, row, entry)
        return latest
