"""What an entry point assembles for a project: its stores, settings and embedding model."""

import os
from collections.abc import Callable
from functools import cached_property

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.index.embedding.loader import ModelLoader
from helix.index.embedding.query import QueryEmbedder
from helix.index.embedding.thresholds import Thresholds, thresholds_for
from helix.index.stores import Stores
from helix.index.view import View
from helix.store.config import Config, load_config
from helix.store.files import Stamp, stamp_of
from helix.store.home import Home, Store
from helix.store.layout import CONFIG
from helix.store.project import Project, find_project

LOCK_TIMEOUT_SECONDS = 30.0


class Memory(Stores):
    """For what writes or searches; a function that only looks entries up takes `Stores`.

    One thread uses it at a time.
    """

    def __init__(
        self,
        home: Home,
        project: Project,
        stores: list[Store],
        now: Callable[[], Minutes] = clock.now,
        fail_fast: bool = False,
    ) -> None:
        super().__init__([View(store, fail_fast) for store in stores], now)
        self.home = home
        self.project = project
        self.lock_timeout = LOCK_TIMEOUT_SECONDS
        self.loader = ModelLoader(lambda: self.config.embedding)
        self.masks = True  # only a person at the terminal can turn masking off
        self.stored: list[str] = []  # the ids that this process has stored
        self._config: tuple[Stamp, Config] | None = None

    @property
    def config(self) -> Config:
        stamp = stamp_of(self.home.file(CONFIG))
        if self._config is None or self._config[0] != stamp:
            self._config = (stamp, load_config(self.home))
        return self._config[1]

    @cached_property
    def embedder(self) -> QueryEmbedder:
        return QueryEmbedder(self.loader)

    @property
    def thresholds(self) -> Thresholds:
        try:
            return thresholds_for(self.config.embedding.model)
        except HelixError:  # with wrong settings no model loads, and no cosine is compared
            return thresholds_for("")


def open_memory(folder: str | None = None, start: str = "", fail_fast: bool = False) -> Memory:
    """The memory of the project at `start`, by default where Claude Code or the user is."""
    try:
        project = find_project(start or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    except FileNotFoundError:
        raise HelixError("the current folder no longer exists; change to one that does") from None
    home = Home(folder)
    return Memory(home, project, home.stores_for(project), fail_fast=fail_fast)
