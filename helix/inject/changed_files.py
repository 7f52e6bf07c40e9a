"""The files that the work at hand has changed, which git lists while a hook does the rest."""

import contextlib
from concurrent.futures import Future, ThreadPoolExecutor

from helix.errors import HelixError
from helix.git import Git
from helix.index.reader import Reader
from helix.search.context.ranking import may_come_unasked
from helix.store.project import TRUNKS

GIT_TIMEOUT_SECONDS = 0.5
MOST_CHANGED_FILES = 30
MOST_COMMITS = 20

_waiter = ThreadPoolExecutor(1)


def ask_for_changed_files(reader: Reader) -> Future[list[str]] | None:
    """Set git to work, unless no note that may come unasked is on a file."""
    views = (view for view in reader.views if view.size)
    if not any(view.arrays["file"][may_come_unasked(view)].any() for view in views):
        return None
    branch = "" if reader.worktree.branch in TRUNKS else reader.worktree.branch
    return _waiter.submit(_changed_files, reader.worktree.root, branch)


def _changed_files(root: str, branch: str) -> list[str]:
    """The files not yet committed, and then those that the branch changed, if git is quick."""
    git = Git(root, GIT_TIMEOUT_SECONDS)
    paths: list[str] = []
    with contextlib.suppress(HelixError):
        changes = git.run("status", "--porcelain", "--no-renames", "-z").split("\0")
        paths += (change[3:] for change in changes if change and not change.endswith("/"))
        if branch:
            # As globs, so that a trunk which this repository lacks is no error.
            trunks = [f"--glob=refs/heads/{name[:-1]}[{name[-1]}]" for name in TRUNKS if name]
            listing = ("--name-only", "--no-renames", "--format=", f"-{MOST_COMMITS}", "HEAD")
            paths += git.log(*listing, "--not", *trunks, "--remotes=*/HEAD", "--")
    return list(dict.fromkeys(filter(None, paths)))[:MOST_CHANGED_FILES]
