"""A store's worktrees: which one a thing is read in, and what git says of each.

What was fed in a linked worktree or a second clone is read there until the main worktree's copy
changes, or until that worktree is removed. From then on it is read in the main one. No other
worktree is ever read, since it may hold an older text.
"""

import os
from functools import cached_property
from unicodedata import normalize

from msgspec import structs

from helix.code.history import Moves
from helix.git import Git
from helix.index.reader import OpenProject, Reader
from helix.store.home import GLOBAL, Store
from helix.store.layout import matching
from helix.store.project import find_project
from helix.store.repository import listed_roots, read_repository
from helix.transfer.feed.files import feedable_files
from helix.transfer.feed.ledger import folder_key, worktree_key
from helix.writer.writer import Writer


class Worktree:
    """One worktree during one run of the job. Each question is asked at most once."""

    def __init__(self, root: str, store_writer: Writer) -> None:
        self.root = root
        self.project = find_project(root)
        self.key = worktree_key(self.project)
        self._store_writer = store_writer
        self._feedable: dict[str, set[str]] = {}

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, name))

    @cached_property
    def moves(self) -> Moves:
        return Moves(Git(self.root))

    @cached_property
    def writer(self) -> Writer:
        """A writer as `helix feed` has it here. It sees what was moved to the global store."""
        reader = self._store_writer.reader
        stores = [reader.view().store]
        if stores[0].path != reader.home.path:
            stores.append(Store(reader.home.path, GLOBAL))
        opened = OpenProject(reader.home, self.project, stores=stores, now=reader.now)
        return structs.replace(self._store_writer, reader=opened.reader())

    def would_feed(self, scope: str, name: str) -> bool:
        """Whether `helix feed SCOPE` would take a file now."""
        if name == scope:
            return True
        if scope not in self._feedable:
            paths = feedable_files(self.project, self.path(scope))
            self._feedable[scope] = {normalize("NFC", path) for path in paths}
        return normalize("NFC", self.path(name)) in self._feedable[scope]

    def is_untracked(self, name: str) -> bool:
        """Whether git does not know a file. In a folder without git, no file counts as such."""
        return self.project.is_repository and normalize("NFC", name) not in self._tracked

    @cached_property
    def _tracked(self) -> set[str]:
        names = Git(self.root).run("ls-files", "-z", "--recurse-submodules")
        return set(normalize("NFC", names).split("\0"))


class Worktrees:
    """The worktrees that are at hand."""

    def __init__(self, writer: Writer, roots: list[str]) -> None:
        self._store = writer.reader.view().store
        at_hand = [Worktree(root, writer) for root in roots]
        self.main = at_hand[0]
        self._by_key = {worktree.key: worktree for worktree in reversed(at_hand)}

    def to_read(self, key: int, has_main_changed: bool) -> Worktree | None:
        """Where to read what was last read in the worktree with this key. None means to wait."""
        if has_main_changed:
            return self.main
        return None if self.is_out_of_reach(key) else self._by_key.get(key, self.main)

    def is_out_of_reach(self, key: int) -> bool:
        """Whether a worktree is missing although nobody removed it, as on an unplugged disk."""
        return key not in self._by_key and key in self._registered

    @cached_property
    def _registered(self) -> set[int]:
        """The keys of the store's clones, and of the linked worktrees that git still lists."""
        clones = {checkout.identity for checkout in read_repository(self._store.path).checkouts}
        clones.add(self.main.project.identity)
        linked = [folder for clone in clones for folder in matching(clone, "worktrees/*")]
        return {folder_key(folder) for folder in (*clones, *linked)}


def roots_at_hand(reader: Reader) -> list[str]:
    """The store's worktrees, or none if its entries may be of several projects, or of none."""
    store = reader.view().store
    if store.scope == GLOBAL:
        return []
    if store.path == reader.home.path and not all(map(is_at_hand, listed_roots(store.path))):
        return []  # the missing one may be another project, whose files have the same names
    return list(filter(is_at_hand, store.worktrees()))


def is_at_hand(folder: str) -> bool:
    """Whether a folder is there. A disk that is not mounted may leave an empty one."""
    try:
        with os.scandir(folder) as children:
            return any(children)
    except OSError:
        return False
