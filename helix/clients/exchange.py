"""What a transcript is read into, whichever client wrote it."""

import re
from datetime import datetime

from msgspec import Struct

LONGEST_TEXT = 50_000  # of one message, far more than an episode takes
WRITTEN_CHARACTERS = 400
_COMMITTED = re.compile(r"^\[\S+ (?:\(root-commit\) |HEAD )?([0-9a-f]{7,40})\] ", re.MULTILINE)


class Edit(Struct, frozen=True):
    path: str
    written: str = ""  # the start of the new text, by which its place in the file is found


class Exchange(Struct):
    """One prompt, and all that happened until the next."""

    key: str  # the same in every transcript that repeats it
    prompt: str
    offset: int = 0  # of its first row
    session: str = ""
    folder: str = ""
    branch: str = ""
    began: float = 0.0  # in seconds since 1970, if it is known
    ended: float = 0.0
    steering: list[str] = []  # what the user typed meanwhile: queued, in a rejection, as an answer
    rejected: dict[str, str] = {}  # by the reason among those, its shell command, if it had one
    conclusion: str = ""  # the message that ended the agent's turn, if one did
    edits: list[Edit] = []
    commits: list[str] = []
    tool_calls: int = 0
    is_command: bool = False  # a slash command, or a plan that was approved


class Transcript(Struct):
    """The exchanges that were read from a file, and how well it was understood."""

    exchanges: list[Exchange] = []
    is_headless: bool = False
    has_user: bool = False  # whether a row of each side was understood
    has_agent: bool = False
    lines: int = 0
    broken_lines: int = 0


def edit_of(path: str, old: str, new: str) -> Edit:
    """An edit, with its new text from the first line that differs from the old."""
    before, lines = set(old.split("\n")), new.split("\n")
    first = next((n for n, line in enumerate(lines) if line.strip() and line not in before), 0)
    return Edit(path, "\n".join(lines[first:])[:WRITTEN_CHARACTERS])


def commits_in(output: str) -> list[str]:
    return _COMMITTED.findall(output)


def seconds_of(timestamp: str | None) -> float:
    try:
        return datetime.fromisoformat(timestamp or "").timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
