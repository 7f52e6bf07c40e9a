"""Gemini CLI. Notes come after a tool call, since it drops what a hook adds before one."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from helix.clients.client import Client, Connection, with_receipt
from helix.clients.event import Event, Permission
from helix.clients.exchange import Transcript
from helix.clients.gemini import extension, transcript
from helix.hook_list import HOOKS, TOOL_PREFIXES, Hook
from helix.store.layout import matching
from helix.store.project import Project

_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)$", re.MULTILINE)
NAMED_CHARACTERS = 8  # of a session's id, in its chat's name
_SHELL_REPORT = re.compile(
    r"</?untrusted_context>|^Output: |^(?:Exit Code|Process Group PGID|Signal): .*", re.MULTILINE
)


class GeminiCli(Client):
    name = "gemini"
    title = "Gemini CLI"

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

    def recognises(self, first_line: bytes) -> bool:
        return transcript.session_of(first_line) is not None

    def read_transcript(self, file: BinaryIO) -> Transcript:
        return transcript.read_transcript(file)

    def transcripts(self, project: Project) -> Iterator[tuple[str, str]]:
        for path in matching(os.fspath(extension.gemini_folder()), "tmp/*/chats/*.jsonl"):
            yield path, transcript.folder_of(path)

    def transcripts_named(self, start: str) -> list[str]:
        pattern = f"tmp/*/chats/*{glob.escape(start[:NAMED_CHARACTERS])}*.jsonl"
        return matching(os.fspath(extension.gemini_folder()), pattern)


def _outcome(event: Event) -> tuple[Hook, Event]:
    """Helix's event for a tool call that has ended: a failure, or a success."""
    response = event.part("tool_response")
    if response.fields.get("error"):
        return HOOKS["error-context"], event.changed(error="")
    if event.text("tool_name") != "Bash":
        return HOOKS["post-build"], event
    report = response.text("llmContent")
    output = _SHELL_REPORT.sub("", report)
    codes = _EXIT_CODE.findall(report)
    if codes and int(codes[-1]):
        return HOOKS["error-context"], event.changed(error=output)
    given = event.part("tool_input")
    return HOOKS["post-build"], event.changed(
        tool_input=dict(given.fields, run_in_background=given.flag("is_background")),
        tool_response={"stdout": output, "interrupted": "was cancelled" in report[:200]},
    )


CLIENT = GeminiCli()
