"""Where everything lives: the home, its stores, and the files in each."""

from __future__ import annotations

import os

from helix.disk import files
from helix.project import Project

PROJECT = "project"
GLOBAL = "global"

LOG = "data.log"
INDEX = "index.bin"
VECTORS = "embeddings.bin"
CONFIG = "config.toml"
ROOTS = "roots"


class Store:
    """A folder with one log, and all that is derived from it."""

    __slots__ = ("path", "scope")

    def __init__(self, path: str, scope: str) -> None:
        self.path = path
        self.scope = scope

    def file(self, name: str) -> str:
        return f"{self.path}/{name}"

    @property
    def log(self) -> str:
        return self.file(LOG)

    @property
    def lock(self) -> str:
        return self.file(".lock")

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

    __slots__ = ("explicit", "path")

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
        return [Store(self.file(f"projects/{project.folder_name}"), PROJECT), shared]

    def all_stores(self) -> list[Store]:
        """Every store that has a log."""
        folder = self.file("projects")
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        stores = [Store(f"{folder}/{name}", PROJECT) for name in names]
        top = Store(self.path, PROJECT if os.path.exists(self.file(ROOTS)) else GLOBAL)
        return [store for store in (top, *stores) if os.path.exists(store.log)]


def cache_folder() -> str:
    """Where downloaded models are kept. All homes share it."""
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "helix")
