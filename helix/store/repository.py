"""`repository.json`: which repository a store belongs to, and where that has been checked out."""

import contextlib
import os
import re

import msgspec
from msgspec import Struct

from helix.errors import HelixError
from helix.git import Git
from helix.store import files
from helix.store.layout import CLONES, REPOSITORY, ROOTS
from helix.store.paths import on_disk
from helix.store.project import GIT_TIMEOUT_SECONDS, REF_TABLES, Project, find_project

MOST_LOST_CHECKOUTS = 8  # that are remembered, for their remotes
_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?([^"\n]*[^"\s])', re.MULTILINE)
_ADDRESS = re.compile(r"(?:\w+://)?(?:[^/]*@)?([^/:.][^/:]*)(?::\d+/|:/?|/)(.*)")


class Checkout(Struct, frozen=True):
    """One clone with all its worktrees, or a plain folder."""

    root: str
    identity: str
    birth: str = ""  # differs for a new clone at the same path, and not after a rename
    remote: str = ""
    reflog: int = 0  # a stamp of it, which tells that the commits are worth recording again
    inode: int = 0  # of a plain folder; a hint at a rename, and no proof, since it may be reused
    joined: bool = False  # by the user, so that its remote does not matter
    parted: bool = False  # it got another remote, and has taken its entries to a store of its own

    @classmethod
    def of(cls, project: Project) -> "Checkout":
        if not project.is_repository:
            return cls(project.root, project.identity, inode=files.stamp_of(project.root)[0])
        identity = project.identity
        reflog = files.stamp_of(f"{identity}/logs/HEAD")[1]
        reflog = reflog or files.stamp_of(f"{identity}/{REF_TABLES}")[2]
        return cls(project.main_root, identity, _birth(identity), _remote(project), reflog)

    @property
    def project(self) -> Project:
        return Project(self.root, self.identity)

    @property
    def is_alive(self) -> bool:
        """Whether the checkout is still there, and nothing else has taken its place."""
        if not self.project.is_repository:
            is_project = self.root != "/"  # which Helix 0.2.0 took for one
            return (
                is_project and os.path.isdir(self.root) and find_project(self.root) == self.project
            )
        return os.path.exists(f"{self.identity}/HEAD") and _birth(self.identity) == self.birth

    def is_same(self, other: "Checkout") -> bool:
        return (self.identity, self.birth) == (other.identity, other.birth)

    @property
    def address(self) -> str:
        """The remote that a clone of this checkout would have."""
        return self.identity.removesuffix(".git").rstrip("/")

    @property
    def current_remote(self) -> str:
        return _remote(self.project) if self.is_alive else self.remote

    def shares_a_remote(self, other: "Checkout") -> bool:
        """Whether the two were cloned from one place, or one from the other."""
        ours, theirs = self.current_remote, other.current_remote
        return bool(ours or theirs) and (ours in (theirs, other.address) or theirs == self.address)


class Repository(Struct, frozen=True):
    checkouts: tuple[Checkout, ...] = ()  # the oldest first
    first_commit: str = ""
    last_commit: str = ""
    reached: tuple[str, ...] = ()  # the roots of other repositories that it has stored notes in

    @property
    def first(self) -> Checkout | None:
        """The checkout that keeps the store when clones part."""
        return next((c for c in self.checkouts if not c.parted and c.is_alive), None)

    def has_left(self, checkout: Checkout) -> bool:
        """Whether a living checkout is another project now, as a clone with another remote is."""
        if (first := self.first) is None:
            return checkout.parted
        return not (checkout.is_same(first) or checkout.joined or checkout.shares_a_remote(first))

    def worktrees(self) -> list[str]:
        """The folders that have its code now. Entries are followed in the first."""
        staying = (c for c in self.checkouts if c.is_alive and not self.has_left(c))
        return [root for checkout in staying for root in checkout.project.worktrees()]


def read_repository(store: str) -> Repository:
    """A store's record, with its paths in the spelling that the disk has now."""
    record = files.read_json(f"{store}/{REPOSITORY}", Repository)
    checkouts = tuple(
        msgspec.structs.replace(each, root=on_disk(each.root), identity=on_disk(each.identity))
        for each in record.checkouts
    )
    return msgspec.structs.replace(record, checkouts=checkouts)


def listed_roots(store: str) -> list[str]:
    """The folders that wrote to a store with no record: a `--dir` one, or one of Helix 0.1."""
    return os.fsdecode(files.read_or_empty(f"{store}/{ROOTS}")).splitlines()


def record_checkout(store: str, project: Project, timeout: float = GIT_TIMEOUT_SECONDS) -> None:
    """Bind the project's checkout to the store, and bring the record up to date."""
    known, here = read_repository(store), Checkout.of(project)
    checkouts = list(known.checkouts)
    if earlier := next((c for c in checkouts if c.is_same(here)), None):
        # A bare repository has no main worktree, so the one that came first stays in that role.
        root = earlier.root if os.path.isdir(earlier.root) else here.root
        here = msgspec.structs.replace(
            here, root=root, joined=earlier.joined, parted=earlier.parted
        )
        checkouts[checkouts.index(earlier)] = here
    else:
        # A clone that was renamed keeps its turn, which decides who keeps the store.
        renamed = (n for n, c in enumerate(checkouts) if c.birth and c.birth == here.birth)
        checkouts.insert(next(renamed, len(checkouts)), here)
        checkouts = [c for c in checkouts if not _gives_way(c, here)]
    if len(checkouts) > 1:
        files.make_folder(f"{store}/{CLONES}")
    is_complete = known.first_commit or timeout == GIT_TIMEOUT_SECONDS
    if (here == earlier and is_complete) or here.parted or not here.is_alive:
        return
    lost = [c for c in checkouts if not c.is_alive][:-MOST_LOST_CHECKOUTS]
    kept = tuple(c for c in checkouts if c not in lost)
    record = Repository(kept, *_commits(project, known, timeout), known.reached)
    if record != known:
        write_repository(store, record)


def record_parted(store: str, checkout: Checkout, parted: bool) -> None:
    known = read_repository(store)
    checkouts = tuple(
        msgspec.structs.replace(c, parted=parted) if c.is_same(checkout) else c
        for c in known.checkouts
    )
    write_repository(store, msgspec.structs.replace(known, checkouts=checkouts))


def record_reached(store: str, root: str) -> None:
    if root not in (known := read_repository(store)).reached:
        write_repository(store, msgspec.structs.replace(known, reached=(*known.reached, root)))


def write_repository(store: str, record: Repository) -> None:
    with contextlib.suppress(UnicodeEncodeError):  # a path that is not UTF-8 stays its only key
        files.replace(f"{store}/{REPOSITORY}", [msgspec.json.encode(record)], durable=True)


def is_shallow(project: Project) -> bool:
    return os.path.exists(f"{project.identity}/shallow")


def _gives_way(old: Checkout, new: Checkout) -> bool:
    """Whether the new checkout is what became of the old one."""
    return not old.is_alive and (old.root == new.root or old.birth == new.birth)


def _commits(project: Project, known: Repository, timeout: float) -> tuple[str, str]:
    git, first, last = Git(project.main_root, timeout), known.first_commit, known.last_commit
    with contextlib.suppress(HelixError):  # the coupling job asks again, and can wait longer
        if project.is_repository:
            last = git.head() or last
        if last and not (first or is_shallow(project)):
            first = git.run("rev-list", "--first-parent", "--max-parents=0", last, "--").strip()
    return first, last


def _birth(identity: str) -> str:
    """What tells a repository from a later one at the same path.

    Git writes `description` once, when it makes a repository. An inode alone would be reused.
    """
    inode, _, changed = files.stamp_of(f"{identity}/description")
    return f"{inode}-{changed}" if inode else ""


def _remote(project: Project) -> str:
    """The address of `origin`."""
    config = files.read_or_empty(f"{project.identity}/config").decode(errors="replace")
    if not (project.is_repository and (found := _ORIGIN.search(config))):
        return ""
    return address_of(found[1], project.main_root)


def address_of(url: str, root: str) -> str:
    """A remote's address, the same by any protocol, and without a user or a password."""
    url = url.removeprefix("file://")
    if ":" in url.partition("/")[0] and (address := _ADDRESS.fullmatch(url)):
        url = f"{address[1]}/{address[2]}".lower()
    else:
        url = os.path.realpath(os.path.join(root, url))
    return url.rstrip("/").removesuffix(".git").rstrip("/")
