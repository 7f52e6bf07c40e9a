"""Gemini CLI. Notes come after a tool call, since it drops what a hook adds before one."""

import glob
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from helix.clients.client import Client, Connection, with_receipt
from helix.clients.event import Event, Permission
from helix.clients.exchange import Outcome, Transcript
from helix.clients.gemini import extension, transcript
from helix.clients.gemini.calls import shell_result
from helix.clients.settings_file import SettingsFile
from helix.hook_list import HOOKS, TOOL_PREFIXES, Hook
from helix.store.layout import matching
from helix.store.project import Project

NAMED_CHARACTERS = 8  # of a session's id, in its chat's name


class GeminiCli(Client):
    name = "gemini"
    title = "Gemini CLI"
    transcript_patterns = ("*.jsonl", "session-*.json")

    def steps(self, hook: Hook, event: Event) -> list[tuple[Hook, Event]]:
        if hook.name == "prompt":
            return [(hook, event.changed(prompt=transcript.own_words(event.text("prompt"))))]
        if not (tool := event.text("tool_name")):
            return [(hook, event)]
        own = tool.replace(extension.OWN_PREFIX, TOOL_PREFIXES[-1])
        event = event.changed(tool_name=extension.TOOLS.get(tool, own))
        if hook.name == "ambient":
            return [(hook, event.changed(only_holding=True))]
        return [(HOOKS["ambient"], event), _outcome(event)]

    def reply(self, hook: Hook, said: str | Permission, receipt: str) -> str:
        if isinstance(said, Permission) and hook.name == "ambient":
            return with_receipt({"decision": said.decision, "reason": said.reason}, receipt)
        return super().reply(hook, said if isinstance(said, str) else "", receipt)

    def event_name(self, hook: Hook) -> str:
        return extension.EVENTS.get(hook.name, hook.event)

    def typed_words(self, event: Event) -> str:
        return transcript.own_words(event.text("prompt"))

    def instruction_names(self, root: str) -> list[str]:
        folders = (Path(root, ".gemini"), extension.gemini_folder())
        settings = [SettingsFile.read(folder / "settings.json") for folder in folders]
        keys = ("context", "fileName")  # one name, or a list
        chosen = (name for file in settings for name in file.items(*keys) or [file.get(*keys)])
        return ["GEMINI.md", *(glob.escape(name) for name in chosen if isinstance(name, str))]

    def user_instructions(self, root: str) -> list[str]:
        folder = str(extension.gemini_folder())
        return [path for name in self.instruction_names(root) for path in matching(folder, name)]

    def install(self, home: str) -> Path:
        return extension.install(self, home)

    def uninstall(self) -> bool:
        return extension.uninstall()

    def is_installed(self) -> bool:
        return extension.is_installed()

    def connection(self) -> Connection | None:
        return extension.connection()

    def problems(self) -> list[str]:
        return extension.problems(self)

    def recognises(self, path: str, first_line: bytes) -> bool:
        return transcript.is_document(path, first_line) or bool(transcript.session_of(first_line))

    def read_transcript(self, file: BinaryIO) -> Transcript:
        return transcript.read_transcript(file)

    def transcripts(self, project: Project) -> Iterator[tuple[str, str]]:
        # Older versions name a project's folder by a hash of its path, and by nothing else.
        roots = {hashlib.sha256(os.fsencode(r)).hexdigest(): r for r in project.worktrees()}
        paths = dict.fromkeys(_chats(""))
        for path in paths:
            if f"{path}l" not in paths:  # an older chat that was resumed goes on as JSON lines
                yield path, transcript.folder_of(path) or roots.get(Path(path).parts[-3], "")

    def transcripts_named(self, start: str) -> list[str]:
        return _chats(start[:NAMED_CHARACTERS])


def _chats(part: str) -> list[str]:
    """The chats of all projects with this in their names."""
    folder, name = os.fspath(extension.gemini_folder()), f"*{glob.escape(part)}*"
    patterns = (f"tmp/*/chats/{name}.jsonl", f"tmp/*/chats/session-{name}.json")
    return [path for pattern in patterns for path in matching(folder, pattern)]


def _outcome(event: Event) -> tuple[Hook, Event]:
    """Helix's event for a tool call that has ended: a failure, or a success."""
    response = event.part("tool_response")
    if response.fields.get("error"):
        return HOOKS["error-context"], event.changed(error="")
    if event.text("tool_name") != "Bash":
        return HOOKS["post-build"], event
    outcome, output = shell_result(response.text("llmContent"))
    if outcome is Outcome.FAILED:
        return HOOKS["error-context"], event.changed(error=output)
    given = event.part("tool_input")
    return HOOKS["post-build"], event.changed(
        tool_input=dict(given.fields, run_in_background=given.flag("is_background")),
        tool_response={"stdout": output, "interrupted": outcome is Outcome.UNKNOWN},
    )


CLIENT = GeminiCli()
