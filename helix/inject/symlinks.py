"""The paths by which notes and rules may know one file, given the symbolic links to it."""

import os
from functools import lru_cache

from helix.entry.moments import EDIT, values
from helix.index import keys
from helix.index.reader import Reader
from helix.inject.rules.rulebook import rulebook
from helix.store.files import Stamp, stamp_of

MOST_FOLDERS = 2_000  # that are searched for links, from the top down
CACHED_PROJECTS = 4


def resolved(path: str) -> str:
    """The path with its links followed. A tool may be given any text for a path."""
    try:
        return os.path.realpath(path)
    except ValueError:
        return path


def leading_to(real: str, reader: Reader, root: str) -> list[str]:
    """The paths from `root` that lead to a file through a link that a source or a rule names.

    A link that is newer than the last note is noticed within a minute.
    """
    version = [reader.now(), *(view.cache_key for view in reader.views)]
    names = [
        link + real.removeprefix(target)
        for link, target in _named_links(reader, root, tuple(version)).items()
        if real == target or real.startswith(f"{target}/")
    ]
    return [name for name in names if resolved(f"{root}/{name}") == real]


@lru_cache(CACHED_PROJECTS)
def _named_links(reader: Reader, root: str, _version: tuple[object, ...]) -> dict[str, str]:
    """Each link that is a source or a glob, or a folder in one, with the real path of its end."""
    paths = {source for view in reader.views for source in view.listed(keys.FILE)}
    for rule in rulebook(reader).rules:
        paths.update(glob.lstrip("/") for glob in values(rule.entry.when, EDIT))
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    links = {}
    for folder in sorted(folders, key=len)[:MOST_FOLDERS]:
        for name in _links_in(f"{root}/{folder}"):
            if (link := os.path.join(folder, name)) in paths or link in folders:
                links[link] = resolved(f"{root}/{link}")
    return links


def _links_in(folder: str) -> tuple[str, ...]:
    try:
        return _listed_links(folder, stamp_of(folder))
    except (OSError, ValueError):  # a source is any text, and need not be a possible path
        return ()


@lru_cache(MOST_FOLDERS)
def _listed_links(folder: str, _: Stamp) -> tuple[str, ...]:
    with os.scandir(folder) as entries:
        return tuple(entry.name for entry in entries if entry.is_symlink())
