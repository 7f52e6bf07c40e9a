"""Ask git for a project's commits, and for the files that they changed."""

from collections.abc import Iterator

from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.git import Git

TIMEOUT_SECONDS = 120.0  # git is silent while it reverses a long history
_MARK = "\x01"


class Commit(Struct, frozen=True):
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

    def commits(self) -> Iterator[Commit]:
        """Oldest first, and no merges."""
        options = ("--no-merges", "--reverse", "--format=%H%n%at%n%an%n%B")
        for record in filter(None, self._git.log(*options, *self._span) if self.head else ()):
            commit, seconds, author, message = record.split("\n", 3)
            yield Commit(commit, clock.from_unix(int(seconds or 0)), author, message)

    def merges(self) -> int:
        return (
            int(self._git.run("rev-list", "--count", "--merges", *self._span)) if self.head else 0
        )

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
