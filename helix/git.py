"""The one git runner. Its commands change nothing, and never reach the network."""

import contextlib
import os
import signal
import subprocess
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
# The user's settings must not change what is parsed.
_LOG = ("log", "-z", "--no-color", "--no-show-signature", "--no-notes", "--encoding=UTF-8")
# With these, `%D` is empty but for a commit whose parents git has cut off or replaced, as at the
# end of a shallow clone. Such a commit seems to change files that it never touched.
SHOW_GRAFTS = ("--decorate=short", "--decorate-refs=refs/replace/")
_running: set[subprocess.Popen[bytes]] = set()

FileChange = tuple[str, str, str]  # git's status letter, the old path and the new path


class GitError(HelixError):
    """Git refused, or is not installed. That says nothing of what the repository holds."""

    status = 0  # its exit code
    printed = ""  # before it gave up


class GitOwnerError(GitError):
    """Git does not trust a repository that another user owns. Only the user may overrule that."""


class GitTimeoutError(HelixError):
    """Git hangs, or was ended. Asking it more would only take as long again."""


class Changes(Struct, frozen=True):
    """What each commit changed, the newest first, as far as git could tell."""

    compared: list[list[FileChange]]
    # A partial clone lacks old files. From there on, only an unchanged file is seen to be renamed.
    listed: list[list[FileChange]] = []
    gap: GitError | None = None  # why not every commit was compared

    @property
    def commits(self) -> list[list[FileChange]]:
        return self.compared + self.listed


class Git(Struct, frozen=True):
    """Git in one folder. A command is ended once it has printed nothing for `timeout` seconds."""

    root: str
    timeout: float | None = None

    def run(self, *arguments: str) -> str:
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        root, timeout = self.root, self.timeout or TIMEOUT_SECONDS
        try:
            git = subprocess.Popen(
                ("git", "-C", root, "-c", "core.fsmonitor=false", *arguments),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment | _ENVIRONMENT,
                process_group=0,
            )
        except FileNotFoundError:
            raise GitError("cannot read the history: git is not installed") from None
        _running.add(git)
        try:
            output, errors = _communicate(git, timeout)
        except subprocess.TimeoutExpired:
            raise GitTimeoutError(f"git gave no answer in {root} for {timeout:g} s") from None
        finally:
            _running.discard(git)
            _end(git)
        if git.returncode < 0:
            raise GitTimeoutError(f"git was ended in {root} before it answered")
        if git.returncode:
            cause = errors.decode(errors="replace").strip().partition("\n")[0]
            kind = GitOwnerError if b"safe.directory" in errors else GitError
            error = kind(f"cannot read the history of {root}: {cause}")
            error.status, error.printed = git.returncode, output.decode(errors="replace")
            raise error
        return output.decode(errors="replace")

    def find(self, *arguments: str) -> str:
        """The answer of a command that exits with 1 if there is no such thing. Then it is ""."""
        try:
            return self.run(*arguments).strip()
        except GitError as error:
            if error.status != 1:
                raise
            return ""

    def head(self) -> str:
        """The hash of the commit that is checked out, or "" before the first."""
        return self.run("rev-list", "-1", "--ignore-missing", "HEAD", "--").strip()

    def ignored(self, *paths: str) -> list[str]:
        """Those of these files that are not tracked, and that git ignores."""
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
        return self.run(*listing, "--", *paths).split("\0")[:-1]

    def log(self, *options: str) -> list[str]:
        """The fields of `git log -z`."""
        return self.run(*_LOG, *options).split("\0")

    def changes(self, *options: str) -> Changes:
        """What the commits up to HEAD changed. `options` choose the commits."""
        listing = (*_LOG, *SHOW_GRAFTS, "--root", "--name-status", "--format=%H %D", *options)
        commits = ("--ignore-missing", "HEAD", "--")
        try:
            return Changes(_changes_in(self.run(*listing, "-M", *commits)))
        except GitError as gap:
            compared, listed = _changes_in(gap.printed), []
            with contextlib.suppress(GitError):
                listed = _changes_in(self.run(*listing, "-M100%", *commits))
            return Changes(compared, listed[len(compared) :], gap)


def end_running_commands() -> None:
    """End every git that still runs, for a process that exits without waiting for its threads."""
    for git in list(_running):
        _end(git)


def is_repository(root: str) -> bool:
    return bool(root) and os.path.exists(os.path.join(root, ".git"))


def _changes_in(printed: str) -> list[list[FileChange]]:
    """Parse `git log -z --name-status`. A grafted commit gets no changes."""
    fields = (field.lstrip("\n") for field in printed.split("\0")[:-1])
    commits: list[list[FileChange]] = []
    is_grafted = False
    for field in fields:
        if field[0].isupper():
            old = next(fields, "")
            new = next(fields, "") if field[0] == "R" else old
            if not is_grafted:
                commits[-1].append((field[0], old, new))
        else:
            commits.append([])
            is_grafted = bool(field.partition(" ")[2])
    return commits


def _communicate(git: subprocess.Popen[bytes], timeout: float) -> tuple[bytes, bytes]:
    printed = 0
    while True:
        try:
            return git.communicate(timeout=timeout)
        except subprocess.TimeoutExpired as expired:
            before, printed = printed, len(expired.output or b"")
            if printed == before:
                raise


def _end(git: subprocess.Popen[bytes]) -> None:
    """End git with its filters, which may be what hangs. On a dead disk, reaping takes long."""
    if git.returncode is None:
        try:
            os.killpg(git.pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):  # a Mac gives EPERM if the group is exiting
            with contextlib.suppress(PermissionError):
                git.kill()
        threading.Thread(target=git.wait, daemon=True).start()
