"""Claude Code's folder for each project. `shop/api` and `shop-api` get the same one."""

import contextlib
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from helix.clients.claude.rows import Row
from helix.clients.claude.settings import claude_folder
from helix.clients.exchange import Rows
from helix.store.layout import matching

NAME_CHARACTERS = 200  # Claude Code cuts a longer name, and adds a hash
SNIFFED_ROWS = 50


def folder_of(root: str) -> Path:
    return claude_folder() / "projects" / _name_of(root)


def is_filed_under(transcript: str, root: str) -> bool:
    filed = transcript.rpartition("/")[0].rpartition("/")[2]
    return bool(filed) and filed[:NAME_CHARACTERS] == _name_of(root)


def first_folder(transcript: str) -> str:
    """The folder in which a conversation began, or "" if its transcript does not tell."""
    try:
        with open(transcript, "rb") as file:
            rows = islice(Rows(file, Row), SNIFFED_ROWS)
            return next((row.cwd for _, row in rows if row.cwd), "")
    except OSError:  # reading it will say why
        return ""


def users_of(folder: str) -> set[str]:
    """The working folders that one of Claude Code's serves, as far as that can be told.

    Its transcripts say so, but for those that `/cd` has brought. With none, any namesake may.
    """
    name = os.path.basename(folder)
    began_in = map(first_folder, matching(folder, "*.jsonl"))
    return {each for each in began_in if _name_of(each) == name} or set(_namesakes("", name))


def _name_of(root: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", root)[:NAME_CHARACTERS]


def _namesakes(above: str, name: str) -> Iterator[str]:
    """The folders under this one that Claude Code would file under a name."""
    children: list[str] = []
    with contextlib.suppress(OSError):
        children = os.listdir(above or "/")
    for path in (f"{above}/{child}" for child in children):
        if _name_of(path) == name and os.path.isdir(path):
            yield path
        elif name.startswith(f"{_name_of(path)}-"):
            yield from _namesakes(path, name)
