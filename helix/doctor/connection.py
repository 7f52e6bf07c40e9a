"""The clients: their connections, their transcripts, and what the hooks could not say aloud."""

import shutil
from collections.abc import Iterator

from helix.clients import all_clients
from helix.clients.activity import activity_of
from helix.clients.claude import plugin as claude_code
from helix.clients.client import Client
from helix.doctor.diagnosis import Diagnosis, ok, remark
from helix.index.reader import Reader
from helix.inject.errorlog import recent_errors
from helix.text.formatting import clip, plural


def check_claude_code(reader: Reader) -> Iterator[Diagnosis]:
    """Check the plugin. A fault is only a remark, since the commands work without it."""
    if not shutil.which("claude"):
        yield remark("Claude Code is not on the PATH", "install it, if you mean to use it")
    healthy = f"the plugin is installed and current, as {claude_code.copy_in_use().name}"
    yield from _check_connection(all_clients()[0], healthy)
    for leftover in claude_code.original_leftovers():
        yield remark(leftover)


def check_other_agents(reader: Reader) -> Iterator[Diagnosis]:
    found = [c for c in all_clients()[1:] if c.is_installed() or shutil.which(c.name)]
    for client in found:
        if not client.is_installed():
            yield ok(f"{client.title} is here; to connect it, {client.cure()}")
        else:
            yield from _check_connection(client, f"{client.title} is connected")
    if not found:
        yield ok("neither Codex nor Gemini CLI is here")


def _check_connection(client: Client, healthy: str) -> Iterator[Diagnosis]:
    activity = activity_of(client)
    faults = client.problems() + (activity.problems() if activity else [])
    for fault in faults:
        yield Diagnosis("remark", fault, hinders_agent=activity is not None)
    if not faults:
        yield ok(healthy)
    if activity:
        yield (remark if faults else ok)(activity.summary())


def check_hook_errors(reader: Reader) -> Iterator[Diagnosis]:
    if errors := recent_errors(reader.home):
        yield remark(
            f"{plural(len(errors), 'recent error')}, the last: {clip(errors[0])}",
            "`helix hooks status` lists them; a hook that fails only stays silent",
        )
    else:
        yield ok("no recent errors")
