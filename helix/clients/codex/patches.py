"""The patches with which Codex edits files, through its own tool or through the shell."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct

from helix.code.syntax import BASH

LONGEST_PATCH = 400_000
_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_PATCH = re.compile(rb"\*\*\* Begin Patch.*?(?:\n\*\*\* End Patch|\Z)", re.DOTALL)
_PATCHERS = ("apply_patch", "applypatch")


class FileChange(Struct, frozen=True):
    """A file, and its first hunk's text before and after."""

    path: str
    old: str
    new: str


def changes_in(patch: str, folder: str = "") -> list[FileChange]:
    _, *parts = _FILE.split(patch[:LONGEST_PATCH])
    files = zip(parts[::2], parts[1::2], strict=True)
    return [change_of(os.path.join(folder, path.strip()), body) for path, body in files]


def change_of(path: str, hunks: str) -> FileChange:
    """A file's change, from its part of a patch or from its unified diff."""
    first = next(filter(str.strip, re.split(r"(?m)^@@.*$", hunks[:LONGEST_PATCH])), "")
    lines = first.split("\n")
    old = "\n".join(line[1:] for line in lines if line.startswith((" ", "-")))
    new = "\n".join(line[1:] for line in lines if line.startswith((" ", "+")))
    return FileChange(path, old, new)


def changes_by_shell(command: str, folder: str = "") -> list[FileChange]:
    """What a shell command changes by giving a patch to `apply_patch`, after any `cd`."""
    if "*** Begin Patch" not in command:
        return []
    script = command[:LONGEST_PATCH].encode(errors="replace")
    commands = list(_commands(script))
    if not any(os.path.basename(words[0]) in _PATCHERS for _, words in commands):
        return []
    changes = []
    for patch in _PATCH.finditer(script):
        moves = (words[-1] for at, words in commands if words[0] == "cd" and at < patch.start())
        changes += changes_in(patch[0].decode(errors="replace"), os.path.join(folder, *moves))
    return changes


def _commands(script: bytes) -> Iterator[tuple[int, list[str]]]:
    """Each simple command's offset and words, in their order."""
    waiting = [BASH.parse(script)]
    while waiting:
        node = waiting.pop()
        if node.type == "command" and (name := node.child_by_field_name("name")):
            words = (name, *node.children_by_field_name("argument"))
            texts = ((word.text or b"").decode(errors="replace") for word in words)
            yield node.start_byte, [text.strip("'\"") for text in texts]
        else:
            waiting += reversed(node.children)
