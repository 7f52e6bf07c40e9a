"""Ask git about a repository, without changing it or reaching the network."""

import os
import subprocess

from helix.errors import HelixError

_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",  # a partial clone would download old files, a commit at a time
    "GIT_OPTIONAL_LOCKS": "0",  # the user's own git commands must never find the index locked
    "GIT_LITERAL_PATHSPECS": "1",
}
# Set when Helix is started from a git hook, and perhaps for another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def is_repository(root: str) -> bool:
    return bool(root) and os.path.exists(os.path.join(root, ".git"))


def run_git(root: str, *arguments: str, stdin: str = "") -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        done = subprocess.run(
            ("git", "-C", root, "-c", "core.fsmonitor=false", *arguments),
            input=stdin.encode(),
            capture_output=True,
            env=environment | _ENVIRONMENT,
        )
    except FileNotFoundError:
        raise HelixError("cannot read the history: git is not installed") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise HelixError(f"cannot read the history of {root}: {cause}")
    return done.stdout.decode(errors="replace")


def recent_commits(root: str, count: int, *options: str) -> list[str]:
    """Their hashes, the newest first. There are none before the first commit."""
    arguments = ("rev-list", f"--max-count={count}", *options, "--ignore-missing", "HEAD", "--")
    return run_git(root, *arguments).split()


def changes_in(root: str, commits: list[str]) -> list[list[tuple[str, str, str]]]:
    """For each commit that changed files: git's letter, the old path and the new path of each."""
    options = ("--stdin", "--root", "-r", "-M", "--name-status", "-z")
    lines = "".join(f"{commit}\n" for commit in commits)
    fields = iter(run_git(root, "diff-tree", *options, stdin=lines).split("\0")[:-1])
    changes: list[list[tuple[str, str, str]]] = []
    for field in fields:
        if field[0].isupper():
            old = next(fields)
            changes[-1].append((field[0], old, next(fields) if field[0] == "R" else old))
        else:
            changes.append([])
    return changes
