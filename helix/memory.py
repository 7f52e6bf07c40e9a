"""What one project can recall: its own store and the global one."""

from __future__ import annotations

import os

from helix import clock
from helix.clock import Minutes
from helix.disk.files import Stamp, stamp_of
from helix.errors import HelixError
from helix.home import CONFIG, GLOBAL, Home, Store
from helix.index import keys
from helix.index.derived import Place
from helix.index.view import View
from helix.log.entry import Entry
from helix.project import Project, find_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from helix.config import Config
    from helix.embedding.loader import ModelLoader
    from helix.search.meaning import Meaning

LOCK_PATIENCE_SECONDS = 30.0


class Found:
    """An entry, with the store and the row that it was read from."""

    __slots__ = ("entry", "row", "view")

    def __init__(self, view: View, row: int, entry: Entry) -> None:
        self.view = view
        self.row = row
        self.entry = entry

    @property
    def place(self) -> Place:
        return self.view.derived.place(self.entry)

    @property
    def derived_tags(self) -> list[str]:
        return self.view.derived.tags(self.entry)

    @property
    def position(self) -> int:
        """Its index in its topic."""
        arrays = self.view.arrays
        rows = arrays.postings(self.view.cell("topic", self.row))[0]
        return int((arrays["order"][rows] < self.view.cell("order", self.row)).sum())


def load(view: View, rows: Iterable[int]) -> list[Found]:
    """Read these rows from the log, leaving out any that are damaged."""
    return [Found(view, row, entry) for row in rows if (entry := view.entry(row))]


class Memory:
    """Passed to every tool, hook and job. What is slow to import is loaded on first use."""

    def __init__(
        self,
        home: Home,
        project: Project,
        stores: list[Store],
        now: Callable[[], Minutes] = clock.now,
        hurried: bool = False,
    ) -> None:
        self.home = home
        self.project = project
        self.views = [View(store, hurried) for store in stores]
        self.now = now
        self.patience = LOCK_PATIENCE_SECONDS
        self.stored: list[str] = []  # the ids that this process has stored
        self._config: tuple[Stamp, Config] | None = None
        self._loader: ModelLoader | None = None
        self._meaning: Meaning | None = None

    def refresh(self) -> Memory:
        for view in self.views:
            view.refresh()
        return self

    def view(self, scope: str | None = None) -> View:
        """The store that a write with this scope goes to."""
        return self.views[-1] if scope == GLOBAL else self.views[0]

    def views_in(self, scope: str | None) -> list[View]:
        """The stores that a read with this scope covers."""
        return self.views if scope in (None, "all") else [self.view(scope)]

    def find(self, entry_id: str, scope: str | None = None) -> Found | None:
        entry_id = entry_id.removeprefix("#")
        for view in self.views_in(scope):
            if (row := view.row_of(entry_id)) is not None and (entry := view.entry(row)):
                return Found(view, row, entry)
        return None

    def labelled(self, label: str) -> list[Found]:
        return [found for view in self.views for found in load(view, view.labelled(label))]

    def is_superseded(self, entry_id: str) -> bool:
        """From the index alone, without reading the successor."""
        return any(view.labelled(keys.SUPERSEDES + entry_id) for view in self.views)

    def successor(self, entry_id: str) -> Found | None:
        """The latest live entry that supersedes this one."""
        key = keys.key_of(keys.SUPERSEDES + entry_id)
        latest = None
        for view in self.views:
            for found in load(view, rows) if (rows := view.rows(key)) else ():
                if latest is None or found.entry.date >= latest.entry.date:
                    latest = found
        return latest

    @property
    def config(self) -> Config:
        from helix.config import load_config

        stamp = stamp_of(self.home.file(CONFIG))
        if self._config is None or self._config[0] != stamp:
            self._config = (stamp, load_config(self.home))
        return self._config[1]

    @property
    def loader(self) -> ModelLoader:
        if self._loader is None:
            from helix.embedding.loader import ModelLoader

            self._loader = ModelLoader(lambda: self.config.embedding)
        return self._loader

    @loader.setter
    def loader(self, loader: ModelLoader) -> None:
        self._loader = loader

    @property
    def meaning(self) -> Meaning:
        if self._meaning is None:
            from helix.search.meaning import Meaning

            self._meaning = Meaning(self.loader)
        return self._meaning


def open_memory(folder: str | None = None, start: str = "", hurried: bool = False) -> Memory:
    """The memory of the project at `start`, by default where Claude Code or the user is."""
    try:
        project = find_project(start or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    except FileNotFoundError:
        raise HelixError("the current folder no longer exists; change to one that does") from None
    home = Home(folder)
    return Memory(home, project, home.stores_for(project), hurried=hurried)


def open_store(home: Home, store: Store, now: Callable[[], Minutes] = clock.now) -> Memory:
    """One store alone, as a job sees it. Its project's root is "" if it has none."""
    return Memory(home, Project(store.root(), store.root()), [store], now)
