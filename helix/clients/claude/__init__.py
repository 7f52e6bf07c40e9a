"""Claude Code."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from helix.clients.claude import forks, plugin
from helix.clients.claude.rows import Row
from helix.clients.claude.transcript import read_transcript
from helix.clients.client import Client
from helix.clients.event import Event
from helix.clients.exchange import Rows, Transcript
from helix.store.layout import matching
from helix.store.project import Project

NAME_CHARACTERS = 200  # Claude Code cuts a longer folder name, and adds a hash
SNIFFED_ROWS = 50


class ClaudeCode(Client):
    name = "claude"
    title = "Claude Code"

    def is_headless(self) -> bool:
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")

    def inherited(self, event: Event) -> set[str]:
        return forks.given_before(event)

    def install(self, home: str) -> Path:
        return plugin.install(folder=home)

    def uninstall(self) -> bool:
        return plugin.uninstall()

    def is_installed(self) -> bool:
        return plugin.installed_setup() is not None

    def problems(self) -> list[str]:
        return plugin.problems()

    def read_transcript(self, file: BinaryIO) -> Transcript:
        return read_transcript(file)

    def transcripts(self, project: Project) -> Iterator[tuple[str, str]]:
        """The transcripts, each with the folder in its rows: `a-b` and `a/b` are filed as one."""
        roots = {_folder_of(root): root for root in project.worktrees()}
        paths: set[str] = set()
        for folder in roots:
            paths.update(matching(str(folder.parent), f"{folder.name}*/*.jsonl"))
        for path in paths:
            yield path, _working_folder(path) or roots.get(Path(path).parent, "")

    def is_filed_under(self, transcript: str, folder: str) -> bool:
        filed = transcript.rpartition("/")[0].rpartition("/")[2]
        return bool(filed) and filed[:NAME_CHARACTERS] == _name_of(folder)

    def memory_folders(self, project: Project) -> list[str]:
        return [str(_folder_of(root) / "memory") for root in project.worktrees()]


def _working_folder(path: str) -> str:
    try:
        with open(path, "rb") as file:
            rows = islice(Rows(file, Row), SNIFFED_ROWS)
            return next((row.cwd for _, row in rows if row.cwd), "")
    except OSError:  # reading it will say why
        return ""


def _folder_of(root: str) -> Path:
    return plugin.claude_folder() / "projects" / _name_of(root)


def _name_of(root: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", root)[:NAME_CHARACTERS]


CLIENT = ClaudeCode()
