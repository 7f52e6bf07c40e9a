"""The patches with which Codex edits files."""

import re

from msgspec import Struct

LONGEST_PATCH = 400_000
_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)


class FileChange(Struct, frozen=True):
    """A file, and its first hunk's text before and after."""

    path: str
    old: str
    new: str


def changes_in(patch: str) -> list[FileChange]:
    _, *parts = _FILE.split(patch[:LONGEST_PATCH])
    changes = []
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        hunks = (hunk.split("\n") for hunk in re.split(r"(?m)^@@.*$", body) if hunk.strip())
        lines: list[str] = next(hunks, [])
        old = "\n".join(line[1:] for line in lines if line.startswith((" ", "-")))
        new = "\n".join(line[1:] for line in lines if line.startswith((" ", "+")))
        changes.append(FileChange(path.strip(), old, new))
    return changes
