"""Codex. Its events and replies are Claude Code's, but for patches and exit codes."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from helix.clients.client import Client, Connection
from helix.clients.codex import rollouts, settings, speakers
from helix.clients.codex.patches import FileChange, changes_by_shell, changes_in
from helix.clients.codex.rows import session_of
from helix.clients.codex.transcript import read_transcript
from helix.clients.codex.typed import prompt_in
from helix.clients.event import Event
from helix.clients.exchange import Speaker, Transcript
from helix.clients.lines import COMPRESSED, end_of
from helix.hook_list import HOOKS, Hook
from helix.limits import MIB
from helix.store.project import Project
from helix.text.secrets import has_private_passage

INSTRUCTIONS = ("AGENTS.override.md", "AGENTS.md")
_EXIT_CODE = re.compile(rb'"exit_code":(-?\d+)')


class Codex(Client):
    name = "codex"
    title = "Codex"
    transcript_patterns = ("*.jsonl", f"*.jsonl{COMPRESSED}")

    def steps(self, hook: Hook, event: Event) -> list[tuple[Hook, Event]]:
        tool = event.text("tool_name")
        if hook.name == "prompt":
            return [(hook, _with_request_alone(event))]
        if tool in ("apply_patch", "Bash") and hook.name == "ambient":
            command = event.part("tool_input").text("command")
            if tool == "apply_patch":
                return _as_edit(hook, event, changes_in(command))
            return [(hook, event), *_as_edit(hook, event, changes_by_shell(command))]
        if tool == "Bash" and hook.name == "post-build":
            output = event.text("tool_response")
            code = _exit_code(event)
            if code:
                return [(HOOKS["error-context"], event.changed(error=output))]
            response = {"stdout": output, "may_have_failed": code is None}
            return [(hook, event.changed(tool_response=response))]
        return [(hook, event)]

    def is_headless(self, event: Event) -> bool:
        return speakers.speaker_of(event) is Speaker.SCRIPT

    def typed_words(self, event: Event) -> str:
        return speakers.typed_words(event)

    def instruction_names(self, root: str) -> list[str]:
        return [*INSTRUCTIONS, *map(glob.escape, settings.other_instruction_names())]

    def user_instructions(self, root: str) -> list[str]:
        return [str(settings.codex_folder() / name) for name in INSTRUCTIONS]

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

    def recognises(self, path: str, first_line: bytes) -> bool:
        return path.endswith(COMPRESSED) or session_of(first_line) is not None

    def begins_elsewhere(self, first_line: bytes) -> bool:
        session = session_of(first_line)
        return bool(session and session.history_base)

    def read_transcript(self, file: BinaryIO) -> Transcript:
        return read_transcript(file)

    def transcripts(self, project: Project) -> Iterator[tuple[str, str]]:
        return rollouts.conversations(project)

    def transcripts_named(self, start: str) -> list[str]:
        return rollouts.rollouts_named(start)

    def moved_to(self, transcript: str) -> str:
        return rollouts.moved_to(transcript)


def _with_request_alone(event: Event) -> Event:
    """A prompt's event without an editor's context, unless a private passage may be in that."""
    message = event.text("prompt")
    prompt = prompt_in(message)
    if prompt.plan or not prompt.text or has_private_passage(message):
        return event
    return event.changed(prompt=prompt.text)


def _as_edit(hook: Hook, event: Event, changes: list[FileChange]) -> list[tuple[Hook, Event]]:
    if not changes:
        return []
    first, *others = changes
    edit = {"file_path": first.path, "old_string": first.old, "new_string": first.new}
    given = {**edit, "more_paths": [each.path for each in others]}
    return [(hook, event.changed(tool_name="Edit", tool_input=given))]


def _exit_code(event: Event) -> int | None:
    """A command's exit code, which the event lacks, if the transcript has it already."""
    call = f'"type":"CommandExecution","id":"{event.text("tool_use_id")}"'.encode(errors="replace")
    _, found, rest = end_of(event.text("transcript_path"), MIB // 4).rpartition(call)
    code = _EXIT_CODE.search(rest.partition(b"\n")[0]) if found else None
    return int(code[1]) if code else None


CLIENT = Codex()
