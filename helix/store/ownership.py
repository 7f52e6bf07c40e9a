"""Decide which store is a project's. `docs/sharing.md` has the rules as a user sees them."""

import os
from enum import Enum, auto
from functools import cached_property

from helix.errors import HelixError
from helix.git import Git
from helix.store import files
from helix.store.layout import matching
from helix.store.paths import on_disk
from helix.store.project import GIT_TIMEOUT_SECONDS, Project, find_project
from helix.store.repository import Checkout, Repository, is_shallow, listed_roots, read_repository
from helix.text.hashing import hash_text


class Claim(Enum):
    """A project's claim to a store, from the strongest."""

    BOUND = auto()  # the store knows this very checkout
    CERTAIN = auto()  # it is the same repository: renamed, cloned again, or just put under git
    DOUBTFUL = auto()  # only the user can tell
    NONE = auto()


class Ownership:
    """One project's claims to the stores in a folder. Git is asked at most once, and seldom."""

    def __init__(self, folder: str, project: Project) -> None:
        self._folder = folder
        self._project = project
        self._here = Checkout.of(project)
        self._by_path = f"{folder}/{project.folder_name}"

    def store(self) -> str:
        """The path of the project's store, which need not exist yet."""
        is_taken = bool(read_repository(self._by_path).checkouts)
        if os.path.isdir(self._by_path) and self.claim(self._by_path) is Claim.BOUND:
            return self._by_path
        claims = self.claims()
        bound = [path for path, claim in claims.items() if claim is Claim.BOUND]
        certain = [path for path, claim in claims.items() if claim is Claim.CERTAIN]
        if len(certain) > 1:  # then its history says more than its path
            certain = [
                path for path in certain if self._records[path].first_commit in self._commits
            ]
        if bound or len(certain) == 1:
            return (bound or certain)[0]
        if is_taken:
            # With no birth to go by, the start of the reflog tells two repositories apart.
            start = "" if self._here.birth else self._first_reflog_line().hex()
            mark = f"{self._here.birth} {self._here.remote} {start}"
            return f"{self._by_path}-{hash_text(mark) >> 48:04x}"
        return self._by_path

    def claims(self) -> dict[str, Claim]:
        return {path: self.claim(path) for path in self._records}

    def claim(self, store: str) -> Claim:
        record = read_repository(store)
        if not record.checkouts and store == self._by_path:
            return Claim.BOUND
        here = self._here
        record = record if record.checkouts else _guessed(store)
        if known := next((c for c in record.checkouts if c.is_same(here)), None):
            return Claim.BOUND if self._is_still(known, record) else Claim.DOUBTFUL
        checkouts = [c for c in record.checkouts if not c.parted]
        lost = [c for c in checkouts if not c.is_alive]
        if any(map(self._became_this, lost)):
            return Claim.CERTAIN
        alive = [c for c in checkouts if c not in lost]
        if any(map(here.shares_a_remote, alive[:1] or checkouts)):
            return Claim.CERTAIN if self._has_its_history(record) else Claim.DOUBTFUL
        if alive:  # elsewhere, so a first commit in common may be a template's
            return Claim.NONE
        has_another_remote = here.remote and any(c.remote for c in lost)
        if record.last_commit in self._commits and not has_another_remote:
            return Claim.CERTAIN
        was_here = any(
            c.root == here.root or c.inode == here.inode > 0 or self._swallowed(c) for c in lost
        )
        return Claim.DOUBTFUL if was_here or record.first_commit in self._commits else Claim.NONE

    def _is_still(self, known: Checkout, record: Repository) -> bool:
        """Whether a known checkout still belongs. Clones with different remotes have parted."""
        if not known.birth and not self._has_its_history(record):
            return False
        return not record.has_left(known)

    def _became_this(self, lost: Checkout) -> bool:
        if lost.project.is_repository:
            return bool(lost.birth) and lost.birth == self._here.birth
        return lost.root == self._here.root and b"\tclone: " not in self._first_reflog_line()

    def _swallowed(self, lost: Checkout) -> bool:
        """Whether a checkout is a plain folder, above which a repository has been made since."""
        return not lost.project.is_repository and lost.root.startswith(f"{self._here.root}/")

    def _has_its_history(self, record: Repository) -> bool:
        if not record.first_commit or is_shallow(self._project):
            return True
        return not self._commits.isdisjoint((record.first_commit, record.last_commit))

    def _first_reflog_line(self) -> bytes:
        return files.read_or_empty(f"{self._project.identity}/logs/HEAD").partition(b"\n")[0]

    @cached_property
    def _records(self) -> dict[str, Repository]:
        return {path: read_repository(path) for path in matching(self._folder, "*")}

    @cached_property
    def _commits(self) -> set[str]:
        """The commits in the stores' records that this repository has."""
        recorded = {
            c for each in self._records.values() for c in (each.first_commit, each.last_commit)
        }
        wanted = list(filter(str.isalnum, recorded))
        if not (self._project.is_repository and wanted):
            return set()
        try:
            git = Git(self._project.root, GIT_TIMEOUT_SECONDS)
            return set(git.run("rev-list", "--no-walk", "--ignore-missing", *wanted, "--").split())
        except HelixError:
            return set()


def _guessed(store: str) -> Repository:
    """The record of a store that has none yet, from its folder and the hash in its name."""
    for root in listed_roots(store):
        for named in (Project(root, root), Project(root, f"{root}/.git"), find_project(root)):
            if named.folder_name == os.path.basename(store):
                project = Project(on_disk(named.root), on_disk(named.identity))
                return Repository((Checkout.of(project),))
    return Repository(
        tuple(Checkout(root, f"{root}/.git", "unknown") for root in listed_roots(store))
    )
