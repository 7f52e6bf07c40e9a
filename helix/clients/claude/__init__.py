"""Claude Code."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from helix.clients.claude import folders, forks, plugin
from helix.clients.claude.settings import claude_folder
from helix.clients.claude.transcript import read_transcript
from helix.clients.client import Client, Connection
from helix.clients.event import Event
from helix.clients.exchange import Transcript
from helix.store.layout import matching
from helix.store.project import Project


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
        return plugin.connection() is not None

    def connection(self) -> Connection | None:
        return plugin.connection()

    def problems(self) -> list[str]:
        return plugin.problems()

    def read_transcript(self, file: BinaryIO) -> Transcript:
        return read_transcript(file)

    def transcripts(self, project: Project) -> Iterator[tuple[str, str]]:
        """The transcripts of the project's folders, and of those above it."""
        for root in project.worktrees():
            own = folders.folder_of(root)
            for path in matching(str(own.parent), f"{own.name}*/*.jsonl"):
                yield path, root if Path(path).parent == own else folders.first_folder(path)
            for above in Path(root).parents:
                for path in matching(str(folders.folder_of(str(above))), "*.jsonl"):
                    yield path, str(above)

    def transcripts_named(self, start: str) -> list[str]:
        return matching(str(claude_folder()), f"projects/*/{glob.escape(start)}*.jsonl")

    def is_filed_under(self, transcript: str, folder: str) -> bool:
        return folders.is_filed_under(transcript, folder)

    def memory_folders(self, project: Project) -> list[str]:
        return [str(folders.folder_of(root) / "memory") for root in project.worktrees()]


CLIENT = ClaudeCode()
