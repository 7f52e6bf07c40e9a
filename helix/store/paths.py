"""One spelling for each path, on a disk that ignores case and Unicode form, as a Mac's does."""

import os
import unicodedata
from functools import lru_cache

CACHED_FOLDERS = 256


def real_path(path: str) -> str:
    """A path with its links resolved, and in the disk's own spelling."""
    return on_disk(os.path.realpath(path))


def on_disk(path: str, root: str = "/") -> str:
    """The path, from `root`, with each name that exists spelt as its folder lists it."""
    names = path.split("/")
    folder = root
    for place, name in enumerate(names):
        names[place] = _listed(folder, name)
        folder = f"{folder}/{names[place]}"
    return "/".join(names)


def as_source(path: str, root: str) -> str:
    """A path in the disk's spelling, but composed, as git on a Mac and people write names."""
    spelt = on_disk(path, root)
    composed = spelt if spelt.isascii() else unicodedata.normalize("NFC", spelt)
    return composed if composed == spelt or _are_one(root, composed, spelt) else spelt


def is_within(path: str, folder: str) -> bool:
    """Whether a path is a folder or lies below it, going by their names alone."""
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _listed(folder: str, name: str) -> str:
    """A name as its folder lists it."""
    others = {name.swapcase()} if name.isascii() else {name.swapcase(), *_forms(name)}
    # On most other disks, one look for another spelling settles it.
    if not any(_are_one(folder, other, name) for other in others - {name}):
        return name
    try:
        names = _names_in(folder, os.stat(folder).st_mtime_ns)
    except OSError:  # a folder may be entered, and yet not listed
        return name
    return names.get(name) or names.get(_folded(name), name)


def _are_one(folder: str, one: str, other: str) -> bool:
    try:
        return os.path.samestat(os.lstat(f"{folder}/{one}"), os.lstat(f"{folder}/{other}"))
    except (OSError, ValueError):
        return False


@lru_cache(CACHED_FOLDERS)
def _names_in(folder: str, _modified: int) -> dict[str, str]:
    """A folder's names, each by itself and by its folded form."""
    names = os.listdir(folder)
    return {_folded(name): name for name in names} | {name: name for name in names}


def _forms(name: str) -> tuple[str, str]:
    return unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
