"""The coding agents that Helix serves. All that differs between them is in here.

Helix's own events and tool calls are spelt as Claude Code's, and another client translates its own.
"""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO

from helix.clients import lines
from helix.clients.client import Client
from helix.clients.exchange import Transcript

NAMES = ("claude", "codex", "gemini")


def client_named(name: str) -> Client:
    client: Client = resolve_name(f"{__name__}.{name}:CLIENT")
    return client


def all_clients() -> list[Client]:
    return list(map(client_named, NAMES))


def transcript_at(path: str) -> Transcript:
    """Read any client's transcript. One that cannot be read raises HelixError or OSError."""
    with lines.opened(path) as file:
        return _writer_of(file).read_transcript(file)


def transcripts_in(folder: str, *, at_any_depth: bool = False) -> list[str]:
    """The files in a folder that are named as some client names its transcripts."""
    search = Path(folder).rglob if at_any_depth else Path(folder).glob
    patterns = {pattern for client in all_clients() for pattern in client.transcript_patterns}
    return sorted(str(path) for pattern in patterns for path in search(pattern))


def present_path(transcript: str) -> str:
    """Where a transcript is now, if its client has archived or compressed it since."""
    if os.path.exists(transcript):
        return transcript
    return next(filter(None, (each.moved_to(transcript) for each in all_clients())), transcript)


def may_hold_private(transcript: str, size: int) -> bool:
    """Whether a conversation is worth reading for private passages, by its last `size` bytes."""
    if lines.may_be_private(transcript, size):
        return True
    with lines.opened(transcript) as file:
        return _writer_of(file).begins_elsewhere(lines.first_line(file))


def _writer_of(file: BinaryIO) -> Client:
    """The client that wrote a transcript. Claude Code is the default."""
    claude, *others = all_clients()
    opening = lines.first_line(file)
    return next((each for each in others if each.recognises(file.name, opening)), claude)
