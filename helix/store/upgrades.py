"""What keeps a store safe while processes of two versions of Helix are running."""

import contextlib
import functools
import os
import sys
import time
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

import helix
from helix.errors import HelixError
from helix.store.files import stamp_of
from helix.store.home import Home, Store
from helix.store.layout import SERVERS_V1_LOCK, V1_FENCE
from helix.store.lock import is_held

PACKAGES = ("helix", "pipelines", "workers")


@functools.cache
def build_time() -> int:
    """When the installed code last changed. An upgrade need not raise the version."""
    installed = Path(helix.__file__).parents[1]
    sources = (path for name in PACKAGES for path in (installed / name).rglob("*.py"))
    return max(stamp_of(str(path))[2] for path in sources)


class ImportGuard:
    """Keeps a server from loading a module of a later build among its own."""

    def __init__(self, started_ns: int) -> None:
        self._started = started_ns
        self._package = stamp_of(helix.__file__)

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, _: object = None
    ) -> ModuleSpec | None:
        if not name.startswith("helix."):
            return None
        spec = PathFinder.find_spec(name, path)
        edited = stamp_of(spec.origin)[2] if spec and spec.origin else 0
        if stamp_of(helix.__file__) != self._package or self._started < edited <= time.time_ns():
            raise HelixError("Helix has been upgraded; restart Claude Code, or reconnect in /mcp")
        return spec


def fence_off_v1(home: Home, store: Store) -> None:
    """A server of Helix 0.1 can read and append, but its compaction would drop every marker.

    That begins by deleting whatever is named like a draft, and gives up at a folder.
    """
    if is_held(home.file(SERVERS_V1_LOCK), shared=True):
        os.makedirs(store.file(V1_FENCE), 0o700, exist_ok=True)
    else:
        with contextlib.suppress(FileNotFoundError):
            os.rmdir(store.file(V1_FENCE))
