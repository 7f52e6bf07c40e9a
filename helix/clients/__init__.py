"""The coding agents that Helix serves. All that differs between them is in here.

Helix's own events and tool calls are spelt as Claude Code's, and another client translates its own.
"""

from pkgutil import resolve_name

from helix.clients.client import Client

NAMES = ("claude", "codex", "gemini")


def client_named(name: str) -> Client:
    client: Client = resolve_name(f"{__name__}.{name}:CLIENT")
    return client


def all_clients() -> list[Client]:
    return list(map(client_named, NAMES))


def writer_of(first_line: bytes) -> Client:
    """The client that wrote a transcript with this first line. Claude Code is the default."""
    claude, *others = all_clients()
    return next((each for each in others if each.recognises(first_line)), claude)
