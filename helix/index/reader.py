"""The reader: what one call or event may look at. It is frozen, and cannot write.

An entry point opens a project once, and takes a reader from it for each piece of work.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from msgspec import Struct, structs

from helix import clock
from helix.clock import Minutes
from helix.entry.entry import Entry
from helix.index.derived import Place
from helix.index.elsewhere import EVERYWHERE, Elsewhere, OtherProjects, OtherView
from helix.index.embedding.loader import ModelLoader
from helix.index.embedding.query import QueryEmbedder
from helix.index.view import View, superseding
from helix.store.config import Config, load_config
from helix.store.files import Stamp, stamp_of
from helix.store.home import GLOBAL, Home, Store
from helix.store.layout import CONFIG, PROJECTS
from helix.store.project import Project, current_folder, find_project
from helix.store.repository import read_repository

MOST_SUBMODULES = 30
LONGEST_PATH = 4_096


class Found(Struct, eq=False):
    """An entry, with the store and the row that it was read from."""

    view: View
    row: int
    entry: Entry

    @property
    def place(self) -> Place:
        return self.view.derived.place(self.entry)

    @property
    def identity(self) -> tuple[str, View | None]:
        """What tells it from the other hits: its id, which another project may have too."""
        return self.entry.id, self.view if isinstance(self.view, OtherView) else None

    @property
    def derived_tags(self) -> list[str]:
        return self.view.derived.tags(self.entry)

    @property
    def position(self) -> int:
        """The entry's index in its topic."""
        arrays = self.view.arrays
        rows = arrays.postings(self.view.cell("topic", self.row))[0]
        return int((arrays["order"][rows] < self.view.cell("order", self.row)).sum())


def load(view: View, rows: Iterable[int]) -> list[Found]:
    """Read these rows from the log, leaving out any that are damaged."""
    return [Found(view, row, entry) for row in rows if (entry := view.entry(row))]


class Reader(Struct, frozen=True):
    """A project's stores, settings and embedding model, as seen from one folder."""

    opened: "OpenProject"
    project: Project
    worktree: Project  # where the agent works, which may have changed since it began
    folder: str  # and the folder there
    views: tuple[View, ...]  # the project's store first, and the global one last
    others: tuple[View, ...] = ()  # of the repositories whose files this project has reached
    elsewhere: Elsewhere = Elsewhere()  # empty, but in a reader that `everywhere` gave

    def refresh(self) -> "Reader":
        """A reader in the same folder, caught up with the repository and the logs."""
        reader = self.opened.reader()
        if reader.project != self.project:
            return reader.at(self.folder)
        return structs.replace(reader, worktree=self.worktree, folder=self.folder)

    def at(self, folder: str) -> "Reader":
        """The reader for an agent in this folder, which may be in another worktree."""
        if not folder or folder == self.folder:
            return self
        holder = self.project.holder(f"{folder[:LONGEST_PATH]}/")
        worktree = holder if holder.identity == self.project.identity else self.project
        return structs.replace(self, worktree=worktree, folder=folder[:LONGEST_PATH])

    def of(self, repository: Project) -> "Reader":
        """The reader that has the notes on a repository's files."""
        other = self.opened.reach(repository)
        return other.reader() if other else self

    def everywhere(self) -> "Reader":
        """The reader that has every other project too, for the scope of that name."""
        elsewhere = self.opened.other_projects.beside(self.views, self.project.root)
        return structs.replace(self, elsewhere=elsewhere)

    def around(self, view: View) -> "Reader":
        """The reader in which a store's entries have their links and their successors."""
        if not isinstance(view, OtherView):
            return self
        return structs.replace(self, views=(view, self.views[-1]), others=())

    def now(self) -> Minutes:
        return self.opened.now()

    @property
    def home(self) -> Home:
        return self.opened.home

    @property
    def config(self) -> Config:
        return self.opened.config()

    @property
    def embedder(self) -> QueryEmbedder:
        return self.opened.embedder

    @property
    def is_empty(self) -> bool:
        return not any(view.size for view in self.views)

    def view(self, scope: str | None = None) -> View:
        """The store that a write with this scope goes to."""
        return self.views[-1] if scope == GLOBAL else self.views[0]

    def views_in(self, scope: str | None) -> tuple[View, ...]:
        """The stores that a read with this scope covers."""
        return self.views if scope in (None, "all") else (self.view(scope),)

    def searched(self, scope: str | None = None) -> tuple[View, ...]:
        """The stores that ids and searches reach, those of other repositories included."""
        if scope == EVERYWHERE:
            return (*self.views, *self.elsewhere.projects)
        return self.views_in(scope) + (() if scope == GLOBAL else self.others)

    def find(self, entry_id: str, scope: str | None = None) -> Found | None:
        entry_id = entry_id.removeprefix("#")
        for view in self.searched(scope):
            if (row := view.row_of(entry_id)) is not None and (entry := view.entry(row)):
                return Found(view, row, entry)
        return None

    def labelled(self, label: str) -> list[Found]:
        return [found for view in self.views for found in load(view, view.labelled(label))]

    def is_superseded(self, entry_id: str) -> bool:
        """Whether a live entry supersedes this one. Only the index is read."""
        return any(superseding(self.searched(), entry_id))

    def current(self, found: Found) -> Found:
        """The last of an entry's successors, or the entry itself if nothing supersedes it."""
        return [found, *self.successors(found.entry.id)][-1]

    def successors(self, entry_id: str) -> Iterator[Found]:
        """The entry's successor, that one's, and so on to the current entry."""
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


class OpenProject:
    """What is kept between a project's readers: its views, settings and model.

    One thread uses it at a time. Unless its `stores` are given, it follows the repository while it
    is open. With `fail_fast`, as in a process that answers one hook, a stale index is an error.
    """

    def __init__(
        self,
        home: Home,
        project: Project,
        *,
        stores: list[Store] | None = None,
        now: Callable[[], Minutes] = clock.now,
        loader: ModelLoader | None = None,
        fail_fast: bool = False,
    ) -> None:
        self.home = home
        self.project = project
        self.now = now
        self.loader = loader or ModelLoader(
            lambda: self.config().embedding, calibrate=not fail_fast
        )
        self._fail_fast = fail_fast
        self._stamps = None if stores else self._current_stamps()
        self._views = [View(store, fail_fast) for store in stores or home.stores_for(project)]
        self._reached: dict[str, OpenProject] = {}  # by their repositories' identities
        self._has_reached_known = False
        self._config: tuple[tuple[Stamp, Stamp], Config] | None = None

    def reader(self, *, catch_up: bool = True) -> Reader:
        """A reader at the project's root, caught up with the repository and the logs.

        One that does not `catch_up` has read no log yet, so it serves even if a log cannot be read.
        """
        for opened in (self, *self._reached.values()):
            opened._follow()
        own = self._views[0].store
        others = [each._views[0] for each in self._reached.values() if each._views[0].store != own]
        for view in (*self._views, *others) if catch_up else ():
            view.refresh()
        project = self.project
        return Reader(self, project, project, project.root, tuple(self._views), tuple(others))

    def config(self) -> Config:
        store = self._views[0].store
        stamp = stamp_of(self.home.file(CONFIG)), stamp_of(store.file(CONFIG))
        if self._config is None or self._config[0] != stamp:
            self._config = (stamp, load_config(self.home, store))
        return self._config[1]

    @cached_property
    def embedder(self) -> QueryEmbedder:
        return QueryEmbedder(self.loader)

    @cached_property
    def other_projects(self) -> OtherProjects:
        return OtherProjects(self.home, self.loader)

    def reach(self, repository: Project) -> "OpenProject | None":
        """Open another repository, which searches then cover. None if it has no store apart."""
        is_alone = self._stamps is None or len(self._views) == 1
        if is_alone or repository.identity == self.project.identity:
            return None
        if repository.identity not in self._reached:
            other = OpenProject(
                self.home, repository, now=self.now, loader=self.loader, fail_fast=self._fail_fast
            )
            other._views[-1] = self._views[-1]
            self._reached[repository.identity] = other
        other = self._reached[repository.identity]
        return other if other._views[0].store != self._views[0].store else None

    def reach_known(self) -> None:
        """Reach the project's submodules, and the repositories that it has written to."""
        if self._has_reached_known or self._stamps is None:
            return
        self._has_reached_known = True
        written_to = filter(os.path.isdir, read_repository(self._views[0].store.path).reached)
        for other in (*self.project.submodules()[:MOST_SUBMODULES], *map(find_project, written_to)):
            self.reach(other)

    def owner(self, view: View) -> "OpenProject":
        """The project that writes to this store."""
        is_own = view in self._views
        reached = (each for each in self._reached.values() if each._views[0] is view)
        return self if is_own else next(reached, self)

    def _follow(self) -> None:
        """Choose the store anew after `git init`, a relink, or another clone's first note."""
        if self._stamps is None or (stamps := self._current_stamps()) == self._stamps:
            return
        self._stamps, project = stamps, find_project(self.project.root)
        is_taken_apart = self.project.is_repository and not project.is_repository
        if is_taken_apart or not os.path.isdir(project.root):
            return  # its notes are still the right ones
        self.project = project
        if (store := self.home.stores_for(project)[0]) != self._views[0].store:
            self._views[0] = View(store, self._fail_fast)

    def _current_stamps(self) -> tuple[Stamp, Stamp]:
        """The stamps that change when the project, or the set of stores, may have."""
        project = self.project
        git_folder = project.identity if project.is_repository else f"{project.root}/.git"
        return stamp_of(f"{git_folder}/config"), stamp_of(self.home.file(PROJECTS))


def open_reader(
    folder: str | None = None,
    start: str = "",
    *,
    now: Callable[[], Minutes] = clock.now,
    fail_fast: bool = False,
    catch_up: bool = True,
) -> Reader:
    """A reader of the project at `start`, by default where Claude Code or the user is."""
    here = current_folder(start)
    opened = OpenProject(Home(folder), find_project(here), now=now, fail_fast=fail_fast)
    return structs.replace(opened.reader(catch_up=catch_up), folder=here)
