"""The log in which a hook says what went wrong, since it may not tell Claude Code."""

import os
import sys
import traceback

from helix import clock
from helix.errors import HelixError
from helix.hook_client import HookTimeout
from helix.hook_list import HOOKS
from helix.store import files
from helix.store.home import Home
from helix.store.layout import ERROR_LOG

LARGEST_LOG = 64 * 1024
LONGEST_CAUSE = 300
RECENT = clock.DAY


def log_error(home: Home, hook: str, error: BaseException) -> None:
    cause = " ".join(_cause(error)[:LONGEST_CAUSE].split())
    line = f"{clock.stamp(clock.now())} {hook[:40]}: {cause}\n".encode("utf-8", "replace")
    path = home.file(ERROR_LOG)
    try:
        if files.stamp_of(path)[1] > LARGEST_LOG:
            recent = files.read_or_empty(path)[-LARGEST_LOG // 2 :]
            files.replace(path, [recent.partition(b"\n")[2]])
        files.append(path, line)
    except OSError:  # the home itself is the trouble, and `helix doctor` checks that directly
        return


def log_command_error(words: list[str], error: BaseException) -> None:
    """Log the error of a `helix hook` process that was started with these arguments."""
    name, folder = split_command(words)
    log_error(Home(folder), name or "hook", error)
    if sys.stderr.isatty():  # a person is trying it by hand
        print(f"helix hook: {error}", file=sys.stderr, flush=True)


def split_command(words: list[str]) -> tuple[str, str | None]:
    """The hook and the home that the arguments of `helix hook` name, in whichever order."""
    name = next((word for word in words if word in HOOKS), "")
    if not name:
        return "", None
    return name, next((word for word in words if word != name and not word.startswith("-")), None)


def recent_errors(home: Home) -> list[str]:
    """The last day's errors, the newest first, and each cause once."""
    since = clock.stamp(clock.now() - RECENT)
    lines = files.read_or_empty(home.file(ERROR_LOG)).decode("utf-8", "replace").splitlines()
    latest: dict[str, str] = {}
    for line in reversed(lines):
        if line >= since:
            latest.setdefault(line[len(since) :], line)
    return list(latest.values())


def _cause(error: BaseException) -> str:
    if isinstance(error, HelixError | OSError | HookTimeout):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" ({os.path.basename(frame.filename)}:{frame.lineno})" for frame in frames)
    return f"{type(error).__name__}{place}: {error}"
