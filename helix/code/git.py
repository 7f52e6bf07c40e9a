"""The one git runner. It asks about a repository, without changing it or reaching the network."""

import os
import signal
import subprocess
import tempfile
import threading

from msgspec import Struct

from helix.errors import HelixError

TIMEOUT_SECONDS = 30.0

_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",  # a partial clone would download old files, a commit at a time
    "GIT_OPTIONAL_LOCKS": "0",  # the user's own git commands must never find the index locked
    "GIT_LITERAL_PATHSPECS": "1",
}
# Set when Helix is started from a git hook, and perhaps for another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class GitError(HelixError):
    """Git refused, or is not installed."""


class GitTimeoutError(HelixError):
    """Git hangs. Unlike a refusal, this says nothing of what the repository holds."""


class Git(Struct, frozen=True):
    """Git in one folder. A command is ended once it has printed nothing for `timeout` seconds."""

    root: str
    timeout: float | None = None

    def run(self, *arguments: str, stdin: str = "") -> str:
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        root, timeout = self.root, self.timeout or TIMEOUT_SECONDS
        try:
            with tempfile.TemporaryFile() if stdin else open(os.devnull, "r+b") as given:
                given.write(stdin.encode())
                given.seek(0)
                git = subprocess.Popen(
                    ("git", "-C", root, "-c", "core.fsmonitor=false", *arguments),
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env=environment | _ENVIRONMENT,
                    process_group=0,
                )
        except FileNotFoundError:
            raise GitError("cannot read the history: git is not installed") from None
        try:
            output, errors = _communicate(git, timeout)
        except subprocess.TimeoutExpired:
            raise GitTimeoutError(f"git gave no answer in {root} for {timeout:g} s") from None
        finally:
            if git.returncode is None:
                _end(git)
        if git.returncode:
            cause = errors.decode(errors="replace").strip().partition("\n")[0]
            raise GitError(f"cannot read the history of {root}: {cause}")
        return output.decode(errors="replace")

    def recent_commits(self, count: int, *options: str) -> list[str]:
        """Their hashes, the newest first. There are none before the first commit."""
        arguments = ("rev-list", f"--max-count={count}", *options, "--ignore-missing", "HEAD", "--")
        return self.run(*arguments).split()

    def changes_in(self, commits: list[str]) -> list[list[tuple[str, str, str]]]:
        """For each commit that changed files: git's letter, old path and new path of each."""
        options = ("--stdin", "--root", "-r", "-M", "--name-status", "-z")
        lines = "".join(f"{commit}\n" for commit in commits)
        fields = iter(self.run("diff-tree", *options, stdin=lines).split("\0")[:-1])
        changes: list[list[tuple[str, str, str]]] = []
        for field in fields:
            if field[0].isupper():
                old = next(fields)
                changes[-1].append((field[0], old, next(fields) if field[0] == "R" else old))
            else:
                changes.append([])
        return changes


def is_repository(root: str) -> bool:
    return bool(root) and os.path.exists(os.path.join(root, ".git"))


def _communicate(git: subprocess.Popen[bytes], timeout: float) -> tuple[bytes, bytes]:
    printed = 0
    while True:
        try:
            return git.communicate(timeout=timeout)
        except subprocess.TimeoutExpired as expired:
            if printed == (printed := len(expired.output or b"")):
                raise


def _end(git: subprocess.Popen[bytes]) -> None:
    """End it with its filters, which may be what hangs. On a dead disk, reaping it takes long."""
    os.killpg(git.pid, signal.SIGKILL)
    threading.Thread(target=git.communicate, daemon=True).start()
