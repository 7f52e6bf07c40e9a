"""Ask git for a project's commits, and for the files that they changed."""

from collections.abc import Iterator

from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.git import Git
from helix.store.project import Project

TIMEOUT_SECONDS = 120.0  # git is silent while it reverses a long history
MOST_NAMED_PATHS = 500  # with more, it is quicker to list every file
_MARK = "\x01"


class LoggedCommit(Struct, frozen=True):
    hash: str
    date: Minutes
    author: str
    message: str


class History:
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
        options = ("--no-merges", "--reverse", "--format=%H%n%at%n%an%n%B")
        for record in filter(None, self._git.log(*options, *self._span)):
            commit, seconds, author, message = record.split("\n", 3)
            yield LoggedCommit(commit, clock.from_unix(int(seconds or 0)), author, message)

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
    dates, date = dict[str, Minutes](), 0
    for field in (each.lstrip("\n") for each in fields):
        if field.startswith(_MARK):
            date = clock.from_unix(int(field[1:] or 0))
        elif field in names:
            dates.setdefault(inside + field, date)
    return dates
