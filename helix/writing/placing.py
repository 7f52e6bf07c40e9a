"""Choose a new entry's store: a source belongs to the repository that holds its file."""

import os

from msgspec import Struct

from helix.errors import HelixError
from helix.git import Git
from helix.index.memory import Memory
from helix.index.view import View
from helix.store.home import GLOBAL
from helix.store.log.entry import split_source
from helix.store.project import GIT_TIMEOUT_SECONDS, Project


class Destination(Struct, frozen=True):
    view: View
    worktree: Project  # where its code is read
    source: str


def destination_of(memory: Memory, source: str, scope: str) -> Destination:
    """A path is from the worktree's root, unless only the current folder has such a file."""
    here, path = memory.worktree, split_source(source)[0]
    if not path or "://" in source:
        return Destination(memory.view(scope), here, source)
    lines = source[len(path) :]
    if not exists(here, path) and os.path.exists(path):
        path = os.path.abspath(path)
    holder = here.holder(path)
    owner = memory if scope == GLOBAL or _is_ignored(here, holder, path) else memory.of(holder)
    if holder == here or (owner is memory and holder.identity != here.identity):
        return Destination(memory.view(scope), here, here.relative(path) + lines)
    inside = holder.relative(os.path.join(here.root, path))
    return Destination(owner.view(scope), holder, inside + lines)


def exists(worktree: Project, path: str) -> bool:
    return os.path.exists(os.path.join(worktree.root, path))


def _is_ignored(here: Project, holder: Project, path: str) -> bool:
    """Homebrew and pyenv are repositories, but the packages installed in them are not theirs."""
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
