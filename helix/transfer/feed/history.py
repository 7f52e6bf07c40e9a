"""Ask git for a project's commits, and find the files that each is about, as they are today."""

import contextlib
import os
import re
from collections.abc import Iterator

from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.git import SHOW_GRAFTS, Git
from helix.store.project import Project
from helix.text.scripts import spaced
from helix.transfer.decoder import read_text
from helix.transfer.feed import file_types

TIMEOUT_SECONDS = 120.0  # git is silent while it reverses a long history
MOST_NAMED_PATHS = 500  # with more, it is quicker to list every file
SWEEPING_FILES = 30  # a commit that touches more is about none of them

_MARK = "\x01"
_WORD = re.compile(r"\w+")
_IDENTIFIER = re.compile(
    r"_*[A-Za-z][A-Za-z\d]*(_[A-Za-z\d]+)+_*|[A-Za-z][a-z\d]+([A-Z][a-z\d]{2,})+"
)
_ADDRESS_OR_FILE = re.compile(r"\S*://\S*|[\w/-]{1,200}\.[a-z]{1,3}\b(?![(.])")
# Written like identifiers, and yet no code is expected to name them.
_BRANDS = frozenset(("GitHub", "GitLab", "JavaScript", "TypeScript", "FreeBSD"))


class LoggedCommit(Struct, frozen=True):
    hash: str
    date: Minutes
    author: str
    message: str
    is_grafted: bool  # git lacks its true parents, and so cannot tell what it changed


class CommitLog:
    """The commits up to the one checked out, from after `after` if git still has that one."""

    def __init__(self, root: str, after: str) -> None:
        self._git = Git(root, TIMEOUT_SECONDS)
        self.head = self._git.head()
        self._span = ("--ignore-missing", self.head, *([f"^{after}"] if after else []), "--")

    def is_shallow(self) -> bool:
        return self._git.run("rev-parse", "--is-shallow-repository").strip() == "true"

    def authors(self) -> set[str]:
        return set(self._git.log("--format=%an%x00%cn"))

    def commits(self) -> Iterator[LoggedCommit]:
        """The commits but for merges, oldest first."""
        if not self.head:
            return
        options = ("--no-merges", "--reverse", *SHOW_GRAFTS, "--format=%H%n%D%n%at%n%an%n%B")
        for record in filter(None, self._git.log(*options, *self._span)):
            commit, graft, seconds, author, message = record.split("\n", 4)
            date = clock.from_unix(int(seconds or 0))
            yield LoggedCommit(commit, date, author, message, bool(graft))

    def merges(self) -> int:
        if not self.head:
            return 0
        return int(self._git.run("rev-list", "--count", "--merges", *self._span))

    def changes(self, commits: list[str]) -> dict[str, dict[str, int]]:
        """For each commit, the number of lines that it changed in each file."""
        options = ("--no-walk=unsorted", "--numstat", "-M", f"--format={_MARK}%H")
        fields = iter(self._git.log(*options, *commits, "--"))
        changes: dict[str, dict[str, int]] = {}
        files: dict[str, int] = {}
        for field in fields:
            if field.startswith(_MARK):
                files = changes[field[1:]] = {}
            elif field.strip():
                added, removed, path = field.lstrip("\n").split("\t", 2)
                if not path:  # a rename, whose old and new names follow
                    _, path = next(fields), next(fields)
                files[path] = int(added) + int(removed) if added != "-" else 0
        return changes

    def renames(self) -> dict[str, list[str]]:
        """The later names of each file that was renamed, in their order."""
        options = ("--diff-filter=R", "-M", "--name-status", "--format=")
        fields = self._git.log(*options, *self._span)
        later: dict[str, list[str]] = {}
        for old, new in zip(fields[1::3], fields[2::3], strict=False):  # newest first
            later[old] = list(dict.fromkeys((new, *later.get(new, ()), *later.get(old, ()))))
        return later


class Subjects(Struct, frozen=True):
    """The files that a commit is about."""

    paths: tuple[str, ...] = ()  # by their names today, the main one first
    left_out: str = ""  # why there is none


class CurrentFiles:
    """The project's files as they are today, for finding what old commits are about."""

    def __init__(self, root: str, renames: dict[str, list[str]]) -> None:
        self._root = root
        self._renames = renames
        self._texts: dict[str, str] = {}

    def subjects(self, changed: dict[str, int], message: str) -> Subjects:
        # What a commit says about a document, the document says better.
        paths = [
            p for p in changed if not (file_types.is_document(p) or file_types.is_bookkeeping(p))
        ]
        if not paths:
            return Subjects(left_out="documents only" if changed else "no change")
        if len(changed) > SWEEPING_FILES:
            return Subjects(left_out="too many files")
        words = set(_WORD.findall(f"{message} {spaced(message)}".lower()))
        largest = max(changed[path] for path in paths)

        def importance(path: str) -> tuple[bool, bool, int]:
            is_named = os.path.splitext(os.path.basename(path))[0].lower() in words
            is_product = file_types.is_product(path)
            return is_product, is_named and 3 * changed[path] >= largest, changed[path]

        named = _identifiers(message)
        today = [self._today(path, named) for path in sorted(paths, key=importance, reverse=True)]
        if not today[0]:
            return Subjects(left_out="file gone")
        today = list(dict.fromkeys(filter(None, today)))
        # One missing name may be a caller's or an error's. If all are missing, the code has left.
        is_obsolete = named and not any(self._count(named, path) for path in today)
        return Subjects(left_out="code gone") if is_obsolete else Subjects(tuple(today))

    def _today(self, path: str, named: set[str]) -> str:
        """A file's name today. Of the heirs of one that was split, that with the named code."""
        heirs = [
            heir
            for heir in (path, *self._renames.get(path, ()))
            if os.path.isfile(os.path.join(self._root, heir))
        ]
        return max(heirs, key=lambda heir: self._count(named, heir), default="")

    def _count(self, named: set[str], path: str) -> int:
        """How many of the named identifiers a file has."""
        if named and path not in self._texts:
            self._texts[path] = ""
            with contextlib.suppress(HelixError):
                self._texts[path] = read_text(os.path.join(self._root, path), "utf-8")
        return sum(name in self._texts[path] for name in named)


def commit_dates(project: Project, paths: list[str]) -> dict[str, Minutes]:
    """When each of these files was last committed, unless it has changed since."""
    inside = f"{project.root}/"
    names = {path.removeprefix(inside) for path in paths if path.startswith(inside)}
    if not (names and project.is_repository):
        return {}
    git = Git(project.root, TIMEOUT_SECONDS)
    named = names if len(names) <= MOST_NAMED_PATHS else ()
    try:
        names = names - set(git.run("diff", "--name-only", "-z", "HEAD", "--").split("\0"))
        fields = git.log("--name-only", "--no-renames", f"--format={_MARK}%at", "--", *named)
    except HelixError:  # such as before the first commit
        return {}
    dates: dict[str, Minutes] = {}
    date = 0
    for field in (each.lstrip("\n") for each in fields):
        if field.startswith(_MARK):
            date = clock.from_unix(int(field[1:] or 0))
        elif field in names:
            dates.setdefault(inside + field, date)
    return dates


def _identifiers(message: str) -> set[str]:
    """The words of a message that are written as code."""
    words = _WORD.findall(_ADDRESS_OR_FILE.sub(" ", spaced(message)))
    return {word for word in words if len(word) < 80 and _IDENTIFIER.fullmatch(word)} - _BRANDS
