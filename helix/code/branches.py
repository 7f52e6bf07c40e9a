"""What a file is like on the branches that the main worktree does not have checked out."""

from collections.abc import Callable
from functools import cached_property

from helix.code.listing import Listing, read_listing
from helix.code.moves import Moves
from helix.git import Git, GitError
from helix.store.project import DETACHED, find_project


class Branches:
    """The branches of one repository. Git is asked each question at most once."""

    def __init__(self, git: Git, worktrees: list[str]) -> None:
        self._git = git
        self._worktrees = [root for root in worktrees if root != git.root]
        self._names: dict[str, str] = {}
        self._answers: dict[tuple[str, ...], str] = {}

    @cached_property
    def current(self) -> str:
        return find_project(self._git.root).branch

    def name_now(self, branch: str) -> str:
        if branch and branch not in self._names:
            self._names[branch] = find_project(self._git.root).name_now(branch)
        return self._names.get(branch, "")

    @cached_property
    def elsewhere(self) -> dict[str, Moves]:
        """The other worktrees and clones, by the branch that each has checked out."""
        gits = (Git(root, self._git.timeout) for root in reversed(self._worktrees))
        return {find_project(git.root).branch: Moves(git) for git in gits}

    def only_on(self, branch: str, path: str, has_code: Callable[[Listing | None], bool]) -> bool:
        """Whether the branch has the code, and had not when the main worktree's parted from it."""
        other = self.elsewhere.get(branch)
        if branch == self.current and not other:
            return False
        if other:
            is_there, tip = has_code(read_listing(other.root, path)), self._head_of(other.root)
        else:
            tip = self._tip_of(branch)
            is_there = has_code(self._listing(tip, path))
        base = self._ask("merge-base", "HEAD", tip).strip() if is_there and tip else ""
        return is_there and not has_code(self._listing(base, path))

    def _tip_of(self, branch: str) -> str:
        names = (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
        tips = (self._ask("rev-parse", "--verify", "--quiet", name).strip() for name in names)
        return "" if branch == DETACHED else next(filter(None, tips), "")

    def _head_of(self, root: str) -> str:
        return self._ask("-C", root, "rev-parse", "HEAD").strip()

    def _listing(self, commit: str, path: str) -> Listing | None:
        if not commit or "\0" in path:
            return None
        text = self._ask("cat-file", "blob", f"{commit}:{path}")
        return Listing(path, text.encode()) if text else None

    def _ask(self, *arguments: str) -> str:
        if arguments not in self._answers:
            try:
                self._answers[arguments] = self._git.run(*arguments)
            except GitError:  # there is no such branch, or it has no such file
                self._answers[arguments] = ""
        return self._answers[arguments]
