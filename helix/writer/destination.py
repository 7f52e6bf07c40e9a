"""Choose a new entry's store: a source belongs to the repository that holds its file."""

import os

from msgspec import Struct

from helix.entry.entry import split_source
from helix.errors import HelixError
from helix.git import Git
from helix.index.reader import Reader
from helix.index.view import View
from helix.store.home import GLOBAL
from helix.store.project import GIT_TIMEOUT_SECONDS, Project


class Destination(Struct, frozen=True):
    view: View
    worktree: Project  # where its code is read
    source: str


def destination_of(reader: Reader, source: str, scope: str) -> Destination:
    """Where an entry goes. Its path is from the root, unless only the current folder has it."""
    here, path = reader.worktree, split_source(source)[0]
    if not path or "://" in source:
        return Destination(reader.view(scope), here, source)
    lines = source[len(path) :]
    if not exists(here, path) and os.path.exists(path):
        path = os.path.abspath(path)
    holder = here.holder(path)
    owner = reader if scope == GLOBAL or _is_ignored(here, holder, path) else reader.of(holder)
    if holder == here or (owner is reader and holder.identity != here.identity):
        return Destination(reader.view(scope), here, here.relative(path) + lines)
    inside = holder.relative(os.path.join(here.root, path))
    return Destination(owner.view(scope), holder, inside + lines)


def exists(worktree: Project, path: str) -> bool:
    return os.path.exists(os.path.join(worktree.root, path))


def _is_ignored(here: Project, holder: Project, path: str) -> bool:
    """Whether another repository ignores the file, as Homebrew and pyenv do their packages."""
    if holder.identity == here.identity:
        return False
    inside = holder.relative(os.path.join(here.root, path))
    try:
        git = Git(holder.root, GIT_TIMEOUT_SECONDS)
        return bool(
            git.run("ls-files", "--others", "--ignored", "--exclude-standard", "--", inside)
        )
    except HelixError:
        return False
