"""What an entry point assembles for a project: its stores, settings and embedding model."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Self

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
from helix.store.layout import CONFIG, PROJECTS
from helix.store.log.entry import Entry
from helix.store.project import Project, current_folder, current_project, find_project
from helix.store.repository import read_repository, record_reached

LOCK_TIMEOUT_SECONDS = 30.0
MOST_SUBMODULES = 30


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
        self.worktree = project  # where the agent works, which may have changed since it began
        self.folder = project.root  # and the folder there
        self.lock_timeout = LOCK_TIMEOUT_SECONDS
        self.loader = ModelLoader(lambda: self.config.embedding)
        self.masks = True  # only a person at the terminal can turn masking off
        self.wakes_workers = True  # with each write, unless it is a worker itself
        self.precondition: Callable[[], None] | None = None  # of the next write, under its lock
        # While somebody wants them: by id, the versions before and after this memory's own writes.
        self.rewritten: dict[str, tuple[Entry | None, Entry]] | None = None
        self.stored: list[str] = []  # the ids that this process has stored
        self._config: tuple[tuple[Stamp, Stamp], Config] | None = None

    @property
    def config(self) -> Config:
        store = self.views[0].store
        stamp = stamp_of(self.home.file(CONFIG)), stamp_of(store.file(CONFIG))
        if self._config is None or self._config[0] != stamp:
            self._config = (stamp, load_config(self.home, store))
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

    def of(self, repository: Project) -> "Memory":
        """The memory that has the notes on a repository's files."""
        return self

    def owner(self, view: View) -> "Memory":
        """The memory whose project writes to this store."""
        return self

    def bind(self, view: View) -> None:
        """Called before a write to the store."""

    def open_others(self) -> None:
        """Let searches and ids reach its submodules, and the repositories that it wrote to."""


class ProjectMemory(Memory):
    """The memory of a folder that someone works in. It follows the repository while it is open."""

    def __init__(self, home: Home, project: Project, fail_fast: bool = False) -> None:
        self._stamps = _stamps(home, project)
        super().__init__(home, project, home.stores_for(project), fail_fast=fail_fast)
        self._fail_fast = fail_fast
        self._reached: dict[str, ProjectMemory] = {}  # by their repositories' identities
        self._reached_from: ProjectMemory | None = None
        self._has_opened_others = False

    def refresh(self) -> Self:
        self.follow()
        for memory in self._reached.values():
            memory.follow()
        self.others = [
            m.view() for m in self._reached.values() if m.view().store != self.view().store
        ]
        return super().refresh()

    def follow(self) -> None:
        """Choose the store anew after `git init`, a relink, or another clone's first note."""
        stamps = _stamps(self.home, self.project)
        if stamps == self._stamps:
            return
        self._stamps, project = stamps, find_project(self.project.root)
        if not os.path.isdir(project.root) or project.is_repository < self.project.is_repository:
            return  # it was moved or taken apart under us, and its notes are still the right ones
        if project != self.project:
            self.project = self.worktree = project
        if (store := self.home.stores_for(project)[0]) != self.views[0].store:
            self.views[0] = View(store, self._fail_fast)

    def of(self, repository: Project) -> Memory:
        if repository.identity == self.project.identity or len(self.views) == 1:
            return self
        if repository.identity not in self._reached:
            other = self._reached[repository.identity] = ProjectMemory(
                self.home, repository, self._fail_fast
            )
            other.views[-1], other.loader, other.now = self.views[-1], self.loader, self.now
            other.lock_timeout, other.masks = self.lock_timeout, self.masks
            other._reached_from = self
            self.refresh()
        other = self._reached[repository.identity]
        return other if other.view() in self.others else self

    def owner(self, view: View) -> Memory:
        return next((m for m in self._reached.values() if m.view() is view), self)

    def bind(self, view: View) -> None:
        self.home.bind(view.store, self.project)
        if (parent := self._reached_from) and view is self.view():
            parent.bind(parent.view())
            record_reached(parent.view().store.path, self.project.main_root)

    def open_others(self) -> None:
        if not self._has_opened_others:
            self._has_opened_others = True
            reached = filter(os.path.isdir, read_repository(self.view().store.path).reached)
            for other in (
                *self.project.submodules()[:MOST_SUBMODULES],
                *map(find_project, reached),
            ):
                self.of(other)


def open_memory(folder: str | None = None, start: str = "", fail_fast: bool = False) -> Memory:
    """The memory of the project at `start`, by default where Claude Code or the user is."""
    memory = ProjectMemory(Home(folder), current_project(start), fail_fast)
    memory.folder = current_folder(start)
    return memory


def _stamps(home: Home, project: Project) -> tuple[Stamp, Stamp]:
    """They change when the project, or the set of stores, may have."""
    git_folder = project.identity if project.is_repository else f"{project.root}/.git"
    return stamp_of(f"{git_folder}/config"), stamp_of(home.file(PROJECTS))
