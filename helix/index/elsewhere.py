"""The other projects of a home, opened to be read by a search of everywhere."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from helix.errors import HelixError
from helix.hook_list import ALL_HOOKS
from helix.index.embedding.loader import ModelLoader
from helix.index.embedding.query import QueryEmbedder
from helix.index.view import View
from helix.store.config import parse_config
from helix.store.files import MISSING, Stamp, read_or_empty, stamp_of
from helix.store.home import GLOBAL, Home, Store
from helix.store.layout import CONFIG, REPOSITORY
from helix.store.paths import is_within
from helix.store.project import find_project
from helix.text.formatting import cause_of, plural

EVERYWHERE = "everywhere"

# What stays open between two searches. The stores beyond it are opened for each.
MOST_KEPT_STORES = 64
MOST_KEPT_ROWS = 200_000
MOST_NAMED = 5


class ProjectName(Struct, frozen=True):
    """What a store is called among all those of its home."""

    name: str
    folder: str  # where its code is or last was; the global store has none


class OtherView(View):
    """A view of another project's store. It keeps no file open, so there can be hundreds."""

    def refresh(self, force: bool = False) -> None:
        super().refresh(force)
        self.log.release()


class OtherProject:
    """Another project's store, with its vectors and what its own files say of it."""

    def __init__(self, store: Store, loader: ModelLoader) -> None:
        self.view: View = OtherView(store)
        self.embedder = QueryEmbedder(loader)  # its own, since an embedder holds on to its views
        self.folder = ""
        self.is_off = False
        self._stamps: tuple[Stamp, Stamp] | None = None

    def read_settings(self) -> None:
        """Catch up with where the project is, and whether the user has switched it off."""
        store = self.view.store
        stamps = stamp_of(store.file(CONFIG)), stamp_of(store.file(REPOSITORY))
        if stamps == self._stamps:
            return
        self.folder = next(iter(store.roots()), "")
        self.is_off = stamps[0] != MISSING and _is_switched_off(store)
        self._stamps = stamps


class Elsewhere(Struct, frozen=True, eq=False):
    """The other projects that one call reads."""

    projects: dict[View, OtherProject] = {}
    names: dict[View, ProjectName] = {}  # of this project's stores too
    notices: list[str] = []


class OtherProjects:
    """Opens the other projects of a home, and keeps some open. It writes nothing."""

    def __init__(self, home: Home, loader: ModelLoader) -> None:
        self._home = home
        self._loader = loader
        self._kept: dict[Store, OtherProject] = {}

    def beside(self, own: Sequence[View], folder: str) -> Elsewhere:
        """Every project but the one in this folder, whose views are `own`, caught up."""
        stores = [] if self._home.explicit else self._home.store_folders()[1:]
        others = (store for store in stores if store.path != own[0].store.path)
        known = [self._kept.get(store) or OtherProject(store, self._loader) for store in others]
        failures: dict[OtherProject, str] = {}
        for each in known:
            try:
                each.read_settings()
            except (HelixError, OSError) as error:  # then it may be switched off, for all we know
                failures[each] = cause_of(error)
        off = _switched_off(known)
        shown = [each for each in known if each not in off]
        for each in shown:
            try:
                if each not in failures:
                    each.view.refresh()
            except (HelixError, OSError) as error:
                failures[each] = str(error).replace(each.view.store.log, "its log")
        folders = {view: GLOBAL if view.store.scope == GLOBAL else folder for view in own}
        names = _names(folders | {each.view: each.folder for each in shown})
        projects = {each.view: each for each in shown if each not in failures and each.view.size}
        self._keep(projects.values())
        notices = _troubles(names, shown, failures)
        if off:
            notices.append(f"left out: {plural(len(off), 'project')} that you have switched off")
        if self._home.explicit:
            notices.append("a home that is given by its folder has one store, and no projects")
        return Elsewhere(projects, names, notices)

    def _keep(self, projects: Iterable[OtherProject]) -> None:
        self._kept, room = {}, MOST_KEPT_ROWS
        for each in projects:
            if len(self._kept) < MOST_KEPT_STORES and each.view.size <= room:
                self._kept[each.view.store] = each
                room -= each.view.size


def distinct_names(folders: dict[str, str]) -> dict[str, str]:
    """A name for each store, by its path: its folder's name, with the path if others share that."""
    folders = {store: _on_one_line(folder) for store, folder in folders.items()}
    names = {store: os.path.basename(folder or store) for store, folder in folders.items()}
    counts, sharing = Counter(names.values()), Counter(folders.values())
    for store, folder in folders.items():
        if counts[names[store]] > 1 and folder != GLOBAL:
            names[store] += f" ({folder if sharing[folder] == 1 else os.path.basename(store)})"
    return names


def _names(folders: dict[View, str]) -> dict[View, ProjectName]:
    names = distinct_names({view.store.path: folder for view, folder in folders.items()})
    return {
        view: ProjectName(names[view.store.path], "" if folder == GLOBAL else _on_one_line(folder))
        for view, folder in folders.items()
    }


def _on_one_line(path: str) -> str:
    """A path as text, which can neither fail to be encoded nor pose as another hit."""
    return os.fsencode(path).decode(errors="replace").replace("\n", " ")


def _is_switched_off(store: Store) -> bool:
    """Whether the project's own settings turn off its capture, or all its hooks."""
    try:
        config = parse_config(read_or_empty(store.file(CONFIG)).decode("utf-8-sig", "replace"))
    except HelixError as error:
        raise HelixError(f"its {CONFIG} cannot be used: {error}") from None
    return not config.capture.enabled or ALL_HOOKS in config.hooks.disabled


def _switched_off(projects: list[OtherProject]) -> set[OtherProject]:
    """Those that are off, and the plain folders inside them. A repository has its own settings."""
    off = {each for each in projects if each.is_off}
    folders = [each.folder for each in off if each.folder]
    inside = (each for each in projects if any(is_within(each.folder, top) for top in folders))
    return off | {each for each in inside if not find_project(each.folder).is_repository}


def _troubles(
    names: dict[View, ProjectName], projects: list[OtherProject], failures: dict[OtherProject, str]
) -> list[str]:
    """One line on the projects that could not be read, or only in part."""
    troubles = []
    for each in projects:
        name = names[each.view].name
        if each in failures:
            troubles.append(f"{name} was not searched: {failures[each]}")
        elif damage := each.view.damage():
            troubles.append(f"{name} has {plural(len(damage), 'damaged record')}")
    if len(troubles) > MOST_NAMED:
        troubles[MOST_NAMED:] = [f"and {len(troubles) - MOST_NAMED:,} more"]
    return [f"warning: {' · '.join(troubles)} · run `helix doctor`"] if troubles else []
