"""Recognise a file that a merge has left unresolved."""

import os
import re

from helix.git import Git
from helix.store.project import find_project

_OPENING = re.compile(r"^<{7,} ", re.MULTILINE)
_CLOSING = re.compile(r"^>{7,} ", re.MULTILINE)


def has_conflict_markers(text: str) -> bool:
    opening = _OPENING.search(text)
    return bool(opening and _CLOSING.search(text, opening.end()))


def is_conflicted(path: str, text: str) -> bool:
    """Whether a file has markers that are not committed. A guide to git may show some."""
    folder, name = os.path.split(path)
    if not (has_conflict_markers(text) and find_project(folder).is_repository):
        return False
    return bool(Git(folder).run("status", "--porcelain", "--untracked-files=no", "--", name))
