"""The files behind the paths that a call writes, which may be folders or a shell's patterns."""

import contextlib
import fnmatch
import glob
import os
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from helix.inject.shell.files import ANY_DEPTH
from helix.store.paths import is_within
from helix.text.globs import without_braces
from helix.transfer.walk import INSTALLED

MOST_PATHS = 100  # each takes a tenth of a millisecond to place in its repository
MOST_INSIDE = 30  # of one folder or pattern
MOST_WILD = 3  # parts of a path with a wildcard, since each multiplies the search
MOST_LISTED = 2_000  # names that are looked at in one folder and below it


def files_at(paths: Iterable[str], root: str) -> list[str]:
    """Each path, and then the files that it stands for.

    A call on the whole project, such as `ruff format .`, names no file: it would match every rule.
    """
    spelt = (each for path in dict.fromkeys(paths) for each in without_braces(path) or [path])
    named = [path for path in islice(spelt, MOST_PATHS) if not is_within(root, path)]
    inside = (each for path in named for each in islice(_inside(path, root), MOST_INSIDE))
    plain = [path for path in named if ANY_DEPTH not in path]
    return [*dict.fromkeys(islice(chain(plain, inside), MOST_PATHS))]


def names_on_disk(path: str, root: str) -> list[str]:
    """A file's names for a glob such as `/etc/hosts` or `~/.ssh/**`.

    `/app/**` means the project's own `app`, if it has one, and not the disk's.
    """
    path, home = os.path.normpath(path), os.path.expanduser("~")
    is_ambiguous = os.path.exists(os.path.join(root, path.split("/")[1]))
    from_home = [f"~{path.removeprefix(home)}"] if is_within(path, home) else []
    return from_home if is_ambiguous else [path, *from_home]


def _inside(path: str, root: str) -> Iterator[str]:
    folder, is_search, pattern = path.rpartition(ANY_DEPTH)
    with contextlib.suppress(OSError, ValueError):  # a command may name any text as a path
        if is_search and not (pattern == "*" and is_within(root, folder)):
            names = islice(_below(folder or "/"), MOST_LISTED)
            yield from (name for name in names if fnmatch.fnmatch(os.path.basename(name), pattern))
        elif not is_search and len([*filter(glob.has_magic, path.split("/"))]) <= MOST_WILD:
            places = [path] if os.path.lexists(path) else [*islice(glob.iglob(path), MOST_INSIDE)]
            yield from places
            yield from (name for each in filter(os.path.isdir, places) for name in _below(each))


def _below(folder: str) -> Iterator[str]:
    """What a folder holds, the nearest first, without installed code and git's own files."""
    waiting = deque([folder])
    while waiting:
        if os.path.basename(here := waiting.popleft()) not in (*INSTALLED, ".git", ".venv"):
            with os.scandir(here) as children:
                for child in children:
                    yield child.path
                    if child.is_dir(follow_symlinks=False):
                        waiting.append(child.path)
