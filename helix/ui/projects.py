"""The projects that the page can switch between."""

import gc
import os

from helix.errors import HelixError
from helix.index.elsewhere import distinct_names
from helix.index.reader import OpenProject, Reader
from helix.store.home import GLOBAL, Store
from helix.store.project import Project, find_project

MOST_OPEN = 4  # each holds a dozen files open, and a Mac allows a process 256


def project_of(reader: Reader) -> Project | None:
    """The project whose journals count. None for the global store, which serves them all."""
    return None if reader.view().store.scope == GLOBAL else reader.project


class Projects:
    """The projects by their stores' paths. The one that the page was opened in comes first."""

    def __init__(self, current: Reader) -> None:
        self._current = current
        self._opened = {current.view().store.path: current}

    def names(self) -> dict[str, str]:
        """Each project's name. Those that share one get their paths too."""
        return distinct_names({store.path: self._root(store) for store in self._stores()})

    def reader(self, path: str) -> Reader:
        path = path or self._current.view().store.path
        if path not in self._opened:
            store = next((store for store in self._stores() if store.path == path), None)
            if store is None:
                raise HelixError("there is no such project; reload the page")
            if len(self._opened) >= MOST_OPEN:
                del self._opened[list(self._opened)[1]]
                gc.collect()  # its files close with it
            self._opened[path] = self._open(store)
        return self._opened[path].refresh()

    def _stores(self) -> list[Store]:
        home = self._current.home
        own = [view.store for view in self._current.views]
        others = [] if home.explicit else home.all_stores()
        return own + [store for store in others if all(store.path != s.path for s in own)]

    def _root(self, store: Store) -> str:
        if store.scope == GLOBAL:
            return GLOBAL
        is_current = store is self._current.view().store
        return self._current.project.root if is_current else next(iter(store.roots()), "")

    def _open(self, store: Store) -> Reader:
        shared = self._current.view(GLOBAL).store
        root = store.root()
        stores = [shared] if store.path == shared.path else [store, shared]
        project = find_project(root) if os.path.isdir(root) else Project(root, root)
        loader = self._current.opened.loader
        return OpenProject(self._current.home, project, stores=stores, loader=loader).reader()
