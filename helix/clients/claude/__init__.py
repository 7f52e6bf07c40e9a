"""Claude Code."""

import glob
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from helix.clients.claude import folders, forks, plugin, speakers
from helix.clients.claude.memory import MemoryFolders
from helix.clients.claude.settings import MANAGED_FOLDER, claude_folder
from helix.clients.claude.transcript import read_transcript
from helix.clients.client import Client, Connection, at_any_depth
from helix.clients.event import Event
from helix.clients.exchange import Transcript
from helix.store.layout import matching
from helix.store.project import Project

RULES = at_any_depth("rules", "*.md")


class ClaudeCode(Client):
    name = "claude"
    title = "Claude Code"

    def is_headless(self, event: Event) -> bool:
        return speakers.is_headless(event)

    def typed_words(self, event: Event) -> str:
        return speakers.typed_words(event)

    def instruction_names(self, root: str) -> list[str]:
        return ["CLAUDE.md", "CLAUDE.local.md", *(f".claude/{n}" for n in ("CLAUDE.md", *RULES))]

    def user_instructions(self, root: str) -> list[str]:
        own = (
            path for name in ("CLAUDE.md", *RULES) for path in matching(str(claude_folder()), name)
        )
        names = self.instruction_names(root)
        return [*own, *(path for name in names for path in matching(str(MANAGED_FOLDER), name))]

    def loaded_files(self, root: str, folder: str) -> list[str]:
        memory = sorted(MemoryFolders().used_from(root))
        return [*(f"{each}/MEMORY.md" for each in memory), *super().loaded_files(root, folder)]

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
        """Every transcript, with the folder that it began in and any that `/cd` took it to."""
        around = (str(each) for root in project.worktrees() for each in (*Path(root).parents, root))
        named = {folders.name_of(folder): folder for folder in around}
        for path in matching(str(claude_folder()), f"{folders.PROJECTS}/*/*.jsonl"):
            filed = named.get(Path(path).parent.name)
            for folder in dict.fromkeys(filter(None, (filed, folders.first_folder(path)))):
                yield path, folder

    def transcripts_named(self, start: str) -> list[str]:
        return matching(str(claude_folder()), f"projects/*/{glob.escape(start)}*.jsonl")

    def is_filed_under(self, transcript: str, folder: str) -> bool:
        return folders.is_filed_under(transcript, folder)


CLIENT = ClaudeCode()
