"""Claude Code's folder for each project. `shop/api` and `shop-api` get the same one."""

import contextlib
import os
import re
import struct
import sys
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from helix.clients.claude.rows import Row
from helix.clients.claude.settings import claude_folder
from helix.clients.lines import Rows

PROJECTS = "projects"
NAME_CHARACTERS = 200  # Claude Code cuts a longer name, and adds a hash
SNIFFED_ROWS = 50
_REPLACED = re.compile(r"[^a-zA-Z0-9]")


def folder_of(root: str) -> Path:
    return claude_folder() / PROJECTS / name_of(root)


def name_of(root: str) -> str:
    """The name of the folder that Claude Code keeps for a working folder."""
    if sys.platform == "darwin":
        root = unicodedata.normalize("NFC", root)
    # JavaScript counts in UTF-16 units, so an emoji becomes two dashes.
    name = _REPLACED.sub(lambda found: "-" * len(_units(found[0])), root)
    return name if len(name) <= NAME_CHARACTERS else f"{name[:NAME_CHARACTERS]}-{_hash(root)}"


def is_filed_under(transcript: str, root: str) -> bool:
    filed = transcript.rpartition("/")[0].rpartition("/")[2]
    return bool(filed) and filed == name_of(root)


def first_folder(transcript: str) -> str:
    """The folder in which a conversation began, or "" if its transcript does not tell."""
    try:
        with open(transcript, "rb") as file:
            rows = islice(Rows(file, Row), SNIFFED_ROWS)
            return next((row.cwd for _, row in rows if row.cwd), "")
    except OSError:  # reading it will say why
        return ""


def namesakes(name: str, above: str = "") -> Iterator[str]:
    """The folders on this disk that Claude Code would file under a name."""
    children: list[str] = []
    with contextlib.suppress(OSError):
        children = os.listdir(above or "/")
    for path in (f"{above}/{child}" for child in children):
        if name_of(path) == name and os.path.isdir(path):
            yield path
        elif name.startswith(f"{name_of(path)}-"):
            yield from namesakes(name, path)


def _units(text: str) -> tuple[int, ...]:
    data = text.encode("utf-16-le", "surrogatepass")
    return struct.unpack(f"<{len(data) // 2}H", data)


def _hash(root: str) -> str:
    """The magnitude of Java's `String.hashCode`, in base 36."""
    code = 0
    for unit in _units(root):
        code = (31 * code + unit) % 2**32
    return np.base_repr(min(code, 2**32 - code), 36).lower()
