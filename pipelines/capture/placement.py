"""Tell which project each exchange took place in, and whether that lets it be captured."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from msgspec import Struct

from helix.clients.exchange import Command, Exchange
from helix.clients.origins import has_commit, is_origin, is_removed
from helix.index.reader import Reader
from helix.store.home import GLOBAL, Store
from helix.store.project import Project, find_project
from helix.store.switches import Switches, places_in, places_named

TURNED_OFF = "conversations from where or when capture was off"
OF_NO_PROJECT = "conversations outside any project"
OF_ANOTHER = "conversations in other projects"


class Stay(Struct, frozen=True):
    """A run of exchanges in one project, or one that is left out for a reason."""

    project: Project | None
    reason_to_leave: str
    exchanges: list[Exchange]


class Placement:
    """Places the exchanges of the transcripts that one project's capture reads.

    If a hook has `pointed` to them, an exchange whose folder is gone took place in that project.
    """

    def __init__(self, reader: Reader, project: Project, *, pointed: bool) -> None:
        self._home = reader.home
        self._project = project
        self._pointed = pointed
        self._switches = Switches(reader.home)
        self._around = cache(find_project)
        self._is_origin, self._has_commit = cache(is_origin), cache(has_commit)
        self._store_of = cache(lambda each: reader.home.stores_for(each)[0])
        self._own_store = reader.view().store

    def stays(self, exchanges: list[Exchange], saved: float) -> Iterator[Stay]:
        """Group a transcript's exchanges. `saved` is when its file was last written."""
        placed = zip(self._placed(exchanges, saved), exchanges, strict=True)
        for (project, reason), pairs in groupby(placed, key=lambda pair: pair[0]):
            yield Stay(project, reason, [exchange for _, exchange in pairs])

    def _placed(
        self, exchanges: list[Exchange], saved: float
    ) -> Iterator[tuple[Project | None, str]]:
        """Each exchange's project, or else the reason to leave it out."""
        base = project = None
        is_kept_out, folder = False, None
        for exchange in exchanges:
            base = self._at(exchange, base)
            files, paths = _files_of(exchange), _paths_of(exchange)
            # A mere question goes on about whatever the agent last looked at.
            if exchange.has_acted or exchange.folder != folder:
                project, is_kept_out = base and (self._within(base, files) or base), False
            is_kept_out |= self._switches.keeps_out(paths, exchange.began or saved, saved)
            folder = exchange.folder
            if project is None:
                yield None, OF_ANOTHER
            elif (store := self._store(project)).scope == GLOBAL:
                yield None, OF_NO_PROJECT
            elif is_kept_out or self._switches.is_off(store, exchange.began or saved, saved):
                yield None, TURNED_OFF
            elif store == self._own_store or self._pointed:
                yield self._project if project.identity == self._project.identity else project, ""
            else:
                yield None, OF_ANOTHER

    def _at(self, exchange: Exchange, before: Project | None) -> Project | None:
        """The project of a working folder. A shell that has wandered off makes no new one."""
        if not os.path.isabs(folder := exchange.folder):
            return self._project
        found = self._around(folder)
        if (origin := exchange.origin) and is_removed(folder):
            if self._is_origin(self._project, origin):
                return self._project
            if found.is_repository and not self._has_commit(found, origin.commit):
                return None  # another repository was checked out inside that one
        if found == self._project:
            return found
        if found.is_repository:
            is_submodule = before and before.is_repository and _is_in(found.root, before.root)
            return before if is_submodule else found
        if not os.path.isdir(folder):
            return before or (self._project if self._pointed else None)
        return found if before is None or os.path.isdir(self._store(found).path) else before

    def _within(self, base: Project, files: list[str]) -> Project | None:
        """The repository that the agent worked in, if it was started in a folder above that."""
        if base.is_repository or self._store(base).scope == GLOBAL:
            return None
        folders = (path if os.path.isdir(path) else os.path.dirname(path) for path in files)
        inside = (each for each in map(self._around, folders) if _is_in(each.root, base.root))
        counts = Counter(each if each.is_repository else base for each in inside)
        return next((each for each, _ in counts.most_common(1)), None)

    def _store(self, project: Project) -> Store:
        is_own = project.identity == self._project.identity
        return self._own_store if is_own else self._store_of(project)


def _files_of(exchange: Exchange) -> list[str]:
    """The files that the agent edited or, if it edited none, those that it looked at."""
    return _absolute(exchange, [edit.path for edit in exchange.edits] or exchange.paths)


def _paths_of(exchange: Exchange) -> Iterator[str]:
    """Every path that the exchange may have touched."""
    named = [exchange.folder, *exchange.paths, *(edit.path for edit in exchange.edits)]
    yield from _absolute(exchange, named)
    for said in (*map(str, exchange.said), *exchange.prose):
        yield from filter(os.path.isabs, places_named(said, exchange.folder))
    for command in exchange.each(Command):
        yield from filter(os.path.isabs, places_in(command.text, exchange.folder))


def _absolute(exchange: Exchange, paths: list[str]) -> list[str]:
    joined = (os.path.join(exchange.folder, path) for path in paths if "\0" not in path)
    return list(filter(os.path.isabs, joined))


def _is_in(path: str, root: str) -> bool:
    return f"{path}/".startswith(f"{root}/")
