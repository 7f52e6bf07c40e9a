"""What git knows of a file: where it went, and what it is like on other branches.

A refusal is never taken for an answer. Where one leaves a question open, `GitError` is raised.
"""

import os
from collections.abc import Callable
from functools import cache, cached_property, partial

from helix.code.listing import Listing, path_inside, read_listing
from helix.git import Changes, FileChange, Git, GitError, is_repository
from helix.store.files import MISSING, Stamp, is_forbidden, stamp_of
from helix.store.project import DETACHED, REF_TABLES, Project, find_project, renamed_branch
from helix.store.repository import is_shallow

REMEMBERED_COMMITS = 3_000
LATEST_COMMITS = 5
LAST_TOUCHES = 5
MOST_FILES = 50
MOST_WALKED_FILES = 1_000
LEAST_SHARED_LINES = 0.5  # as for git's own renames
_VERIFY = ("rev-parse", "--verify", "--quiet")
_UNKNOWN_BRANCH = "?"  # which git allows in no name
_SKIPPED = "S"  # in `git ls-files -t`
_WORKTREE_FILES = ("index", "HEAD", "logs/HEAD", REF_TABLES)
_REPOSITORY_FILES = ("worktrees", "refs/heads", "packed-refs", REF_TABLES)


class Moves:
    """The renames and deletions in one project. Git is asked each question at most once."""

    def __init__(self, git: Git, depth: int = REMEMBERED_COMMITS) -> None:
        self._git = git
        self.root = git.root
        self._project = Project(git.root, find_project(git.root).identity)
        self._depth = depth
        self._listings: dict[str, Listing | None] = {}
        self._in_git = is_repository(git.root)
        self._stamps: dict[str, Stamp] = {}
        self._renamed: dict[str, list[str]] = {}
        self._refusal: GitError | None = None

    @cached_property
    def recent(self) -> "Moves":
        """The moves of the latest commits only, which suffice for code that was already lost."""
        return Moves(self._git, LATEST_COMMITS)

    @cached_property
    def git_stamps(self) -> list[Stamp]:
        """The stamps of the files that change with each commit, checkout and `git add`."""
        project = self._project
        own = [stamp_of(f"{project.git_folder}/{name}") for name in _WORKTREE_FILES]
        return own + [stamp_of(f"{project.identity}/{name}") for name in _REPOSITORY_FILES]

    def relative(self, path: str) -> str:
        """A source that was given through one of the repository's worktrees, from its root."""
        holder = self._project.holder(path)
        if holder != self._project and holder.identity == self._project.identity:
            return holder.relative(os.path.join(self.root, path))
        return self._project.relative(path)

    def stamp(self, path: str) -> Stamp:
        """A file's stamp, taken once, so that an edit made while it is read is seen next time."""
        if path not in self._stamps:
            try:
                self._stamps[path] = stamp_of(os.path.join(self.root, path))
            except (OSError, ValueError):  # a source is any text, and need not be a possible path
                self._stamps[path] = MISSING
        return self._stamps[path]

    def is_forbidden(self, path: str) -> bool:
        """Whether a file may not be read, as macOS arranges in ~/Documents."""
        return is_forbidden(path_inside(self.root, path))

    def exists(self, path: str) -> bool:
        return self.stamp(path) != MISSING

    def listing(self, path: str) -> Listing | None:
        if path not in self._listings:
            if len(self._listings) > 2 * MOST_FILES:
                self._listings.clear()
            self._listings[path] = read_listing(self.root, path)
        return self._listings[path]

    def renamed(self, path: str) -> list[str]:
        """The present files that were once called this, the likeliest first."""
        if path not in self._renamed:
            self._renamed[path] = [name for name in self._names(path)[1:] if self.exists(name)]
        return self._renamed[path]

    def was_deleted(self, path: str) -> bool:
        """Whether git knew a file that is missing. If not, it may never have been here."""
        return path in self._successors

    def neighbours(self, path: str) -> list[str]:
        """The files that code cut from this one may have been pasted into."""
        if self._in_git:
            touching = [each for each in self._changes.commits if _touches(each, {path})]
            changes = [self._uncommitted, *touching[:LAST_TOUCHES]]
            paths = [new for each in changes for letter, _, new in each if letter != "D"]
            if not touching and is_shallow(self._project):  # it moved before the history begins
                paths += self._tracked
        else:
            folder = os.path.dirname(path)
            full = os.path.join(self.root, folder)
            names = os.listdir(full) if os.path.isdir(full) else []
            paths = [os.path.join(folder, name) for name in names]
        return _of_like_kind(path, paths)

    def is_left_out(self, path: str) -> bool:
        """Whether a sparse checkout leaves a file out, under this name or a later one."""
        if not self._may_be_sparse or self.exists(path):
            return False
        return any(self._tracked.get(name) == _SKIPPED for name in self._names(path))

    def confirm_loss(self, path: str) -> None:
        """Raise git's refusal, if that may have hidden where a file or its code went."""
        names = set(self._names(path))
        if self._refusal:
            raise self._refusal
        changes = self._changes
        if not changes.gap:
            return
        if changes.listed:
            # Such a commit may have renamed the file, and changed it too.
            suspects = (each for each in changes.listed if any(c[0] == "A" for c in each))
            is_open = any(c[0] == "D" and c[1] in names for each in suspects for c in each)
        else:
            told = (self._uncommitted, *changes.compared)
            is_open = not any(_touches(each, names) for each in told)
        if is_open:
            raise changes.gap

    @cached_property
    def on_disk(self) -> list[str] | None:
        """The files outside hidden folders, found without git, unless too many or incomplete."""
        paths: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            paths += (os.path.relpath(f"{folder}/{name}", self.root) for name in names)
            if len(paths) > MOST_WALKED_FILES:
                return None
        return None if self._may_be_sparse else paths

    @cached_property
    def _may_be_sparse(self) -> bool:
        return os.path.exists(f"{self._project.git_folder}/info/sparse-checkout")

    def _names(self, path: str) -> list[str]:
        """The path, followed by every name that its file has had since."""
        names = [path]
        for name in names:
            later = self._successors.get(name, [])
            if any(letter == "D" and old == name for letter, old, _ in self._uncommitted):
                later = [*self._lookalike(name), *later]
            names += (each for each in dict.fromkeys(later) if each not in names)
        return names

    def _lookalike(self, path: str) -> list[str]:
        """The new file that is most like a deleted one. Git takes a plain `mv` for those two."""
        text = _text_at(self._git, ":0", path) or _text_at(self._git, "HEAD", path)
        old = set(Listing(path, text.encode()).code)
        added = [new for letter, _, new in self._uncommitted if letter in "A?"]
        best, best_share = [], 0.0
        for other in _of_like_kind(path, added):
            if old and (listing := self.listing(other)):
                new = set(listing.code)
                if (share := len(old & new) / max(len(old), len(new))) > best_share:
                    best, best_share = [other], share
        return best if best_share >= LEAST_SHARED_LINES else []

    @cached_property
    def _successors(self) -> dict[str, list[str]]:
        """Each path that was renamed or deleted, and its new names, the latest first."""
        successors: dict[str, list[str]] = {}
        for changes in (self._uncommitted, *self._changes.commits):
            for letter, old, new in changes:
                if letter == "R":
                    successors.setdefault(old, []).append(new)
                elif letter == "D":
                    successors.setdefault(old, [])
        return successors

    @cached_property
    def _changes(self) -> Changes:
        return self._git.changes(f"-{self._depth}") if self._in_git else Changes([])

    @cached_property
    def _uncommitted(self) -> list[FileChange]:
        options = ("--porcelain", "-z", "--untracked-files=all", "--find-renames")
        fields = iter(self._ask("status", *options, "--ignore-submodules").split("\0")[:-1])
        changes = []
        for field in fields:
            letters, path = field[:2], field[3:]
            if "R" in letters or "C" in letters:
                changes.append(("R" if "R" in letters else "C", next(fields), path))
            if "R" not in letters or "D" in letters:
                changes.append(("D" if "D" in letters else letters.strip()[0], path, path))
        return changes

    @cached_property
    def _tracked(self) -> dict[str, str]:
        """Git's status letter for each file that it tracks."""
        lines = self._ask("ls-files", "-z", "-t").split("\0")[:-1]
        return {line[2:]: line[0] for line in lines}

    def _ask(self, *arguments: str) -> str:
        """What git prints. A refusal counts only when something is lost, so it is kept for then."""
        try:
            return self._git.run(*arguments) if self._in_git else ""
        except GitError as error:
            self._refusal = error
            return ""


class Branches:
    """The branches of one repository. Git is asked each question at most once."""

    def __init__(self, git: Git, worktrees: list[str]) -> None:
        self._git = git
        self._worktrees = [root for root in worktrees if root != git.root]
        self._names: dict[str, str] = {}
        self._find = cache(git.find)
        self._text_at = cache(partial(_text_at, git))

    @cached_property
    def current(self) -> str:
        project = find_project(self._git.root)
        return project.branch or (_UNKNOWN_BRANCH if project.is_repository else "")

    def name_now(self, branch: str) -> str:
        """A branch's present name, for it may have been renamed."""
        if branch and branch not in self._names:
            identity = find_project(self._git.root).identity
            self._names[branch] = renamed_branch(self._git, identity, branch)
        return self._names.get(branch, "")

    @cached_property
    def elsewhere(self) -> dict[str, Moves]:
        """The other worktrees and clones, by the branch that each has checked out."""
        gits = (Git(root, self._git.timeout) for root in reversed(self._worktrees))
        return {find_project(git.root).branch: Moves(git) for git in gits}

    def only_on(self, branch: str, path: str, has_code: Callable[[Listing | None], bool]) -> bool:
        """Whether the branch has the code, and had not when the main worktree's parted from it."""
        other = self.elsewhere.get(branch)
        if (branch == self.current and not other) or not is_repository(self._git.root):
            return False
        if other:
            is_there = has_code(read_listing(other.root, path))
            tip = self._find("-C", other.root, *_VERIFY, "HEAD")
        else:
            tip = self._tip_of(branch)
            is_there = has_code(self._listing(tip, path))
        base = self._find("merge-base", "HEAD", tip) if is_there and tip else ""
        return is_there and not has_code(self._listing(base, path))

    def _tip_of(self, branch: str) -> str:
        if branch == DETACHED:
            return ""
        names = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
        tips = (self._find(*_VERIFY, name) for name in names)
        return next(filter(None, tips), "")

    def _listing(self, commit: str, path: str) -> Listing | None:
        if not (commit and path_inside(self._git.root, path)):
            return None
        text = self._text_at(commit, path)
        return Listing(path, text.encode()) if text else None


def _text_at(git: Git, commit: str, path: str) -> str:
    """A file's text in a commit or in a stage of the index, or "" if it is not there."""
    found = git.find(*_VERIFY, f"{commit}:{path}")
    return found and git.run("cat-file", "-p", found)


def _touches(changes: list[FileChange], paths: set[str]) -> bool:
    return any(old in paths for _, old, _ in changes)


def _of_like_kind(path: str, others: list[str]) -> list[str]:
    """The likeliest of these files: one of the same name or with the same suffix comes first."""

    def distance(other: str) -> tuple[bool, bool]:
        same_name = os.path.basename(other) == os.path.basename(path)
        return not same_name, os.path.splitext(other)[1] != os.path.splitext(path)[1]

    distinct = (other for other in dict.fromkeys(others) if other != path)
    return sorted(distinct, key=distance)[:MOST_FILES]
