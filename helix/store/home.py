"""The home and its stores."""

import os

from msgspec import Struct

from helix.store import files
from helix.store.layout import LOG, PROJECTS, ROOTS, STORE_LOCK, matching
from helix.store.project import Project

PROJECT = "project"
GLOBAL = "global"


class Store(Struct, frozen=True):
    """A folder with one log, and all that is derived from it."""

    path: str
    scope: str

    def file(self, name: str) -> str:
        return f"{self.path}/{name}"

    @property
    def log(self) -> str:
        return self.file(LOG)

    @property
    def lock(self) -> str:
        return self.file(STORE_LOCK)

    def roots(self) -> list[str]:
        """The folders whose code this store's entries were written about."""
        return os.fsdecode(files.read_or_empty(self.file(ROOTS))).splitlines()

    def root(self) -> str:
        """The folder that workers read sources from, or "" if there is no single one."""
        roots = self.roots()
        return roots[0] if len(roots) == 1 else ""

    def remember_root(self, project: Project) -> None:
        if self.scope == PROJECT and project.main_root not in self.roots():
            files.append(self.file(ROOTS), os.fsencode(project.main_root + "\n"))


class Home:
    """The folder of all stores. One that the user names has a single store and no projects."""

    def __init__(self, folder: str | None = None) -> None:
        self.explicit = bool(folder)
        chosen = folder or os.environ.get("HELIX_HOME") or "~/.helix-kb"
        self.path = os.path.abspath(os.path.expanduser(chosen))

    def file(self, name: str) -> str:
        return f"{self.path}/{name}"

    def stores_for(self, project: Project) -> list[Store]:
        """The stores that this project reads. It writes to the first."""
        if self.explicit:
            return [Store(self.path, PROJECT)]
        shared = Store(self.path, GLOBAL)
        if project.identity == os.path.realpath(os.path.expanduser("~")):
            return [shared]
        return [Store(self.file(f"{PROJECTS}/{project.folder_name}"), PROJECT), shared]

    def store_folders(self) -> list[Store]:
        """Every store, whether or not it has a log."""
        top = Store(self.path, PROJECT if os.path.exists(self.file(ROOTS)) else GLOBAL)
        return [top, *(Store(path, PROJECT) for path in matching(self.file(PROJECTS), "*"))]

    def all_stores(self) -> list[Store]:
        """Every store that has a log."""
        return [store for store in self.store_folders() if os.path.exists(store.log)]


def cache_folder() -> str:
    """Where downloaded models are kept. All homes share it."""
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "helix")
