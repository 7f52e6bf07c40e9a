"""Codex. Its events and replies are Claude Code's, but for patches and exit codes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from helix.clients.client import Client, Connection
from helix.clients.codex import settings, transcript
from helix.clients.codex.patches import changes_in
from helix.clients.event import Event
from helix.clients.exchange import Transcript, end_of, first_line
from helix.hook_list import HOOKS, Hook
from helix.limits import MIB
from helix.store.layout import matching
from helix.store.project import Project

_EXIT_CODE = re.compile(rb'"exit_code":(-?\d+)')


class Codex(Client):
    name = "codex"
    title = "Codex"

    def steps(self, hook: Hook, event: Event) -> list[tuple[Hook, Event]]:
        tool = event.text("tool_name")
        if tool == "apply_patch" and hook.name == "ambient":
            changes = changes_in(event.part("tool_input").text("command"))
            if not changes:
                return []
            first, *others = changes
            edit = {"file_path": first.path, "old_string": first.old, "new_string": first.new}
            given = {**edit, "more_paths": [each.path for each in others]}
            return [(hook, event.changed(tool_name="Edit", tool_input=given))]
        if tool == "Bash" and hook.name == "post-build":
            output = event.text("tool_response")
            code = _exit_code(event)
            if code:
                return [(HOOKS["error-context"], event.changed(error=output))]
            response = {"stdout": output, "may_have_failed": code is None}
            return [(hook, event.changed(tool_response=response))]
        return [(hook, event)]

    def install(self, home: str) -> Path:
        return settings.install(self, home)

    def uninstall(self) -> bool:
        return settings.uninstall()

    def is_installed(self) -> bool:
        return settings.is_installed()

    def connection(self) -> Connection | None:
        return settings.connection()

    def problems(self) -> list[str]:
        return settings.problems(self)

    def recognises(self, first_line: bytes) -> bool:
        return transcript.session_of(first_line) is not None

    def read_transcript(self, file: BinaryIO) -> Transcript:
        return transcript.read_transcript(file)

    def transcripts(self, project: Project) -> Iterator[tuple[str, str]]:
        for path in matching(str(settings.codex_folder()), "sessions/*/*/*/rollout-*.jsonl"):
            with open(path, "rb") as file:
                if session := transcript.session_of(first_line(file)):
                    yield path, session.cwd

    def transcripts_named(self, start: str) -> list[str]:
        return transcript.rollouts_named(start, settings.codex_folder())


def _exit_code(event: Event) -> int | None:
    """A command's exit code, which the event lacks, if the transcript has it already."""
    call = f'"type":"CommandExecution","id":"{event.text("tool_use_id")}"'.encode(errors="replace")
    _, found, rest = end_of(event.text("transcript_path"), MIB // 4).rpartition(call)
    code = _EXIT_CODE.search(rest.partition(b"\n")[0]) if found else None
    return int(code[1]) if code else None


CLIENT = Codex()
