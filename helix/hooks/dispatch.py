"""Send an event to its handler. Whatever goes wrong is logged, and the answer is then silence."""

from __future__ import annotations

from helix.disk import files
from helix.errors import HelixError
from helix.home import CONFIG
from helix.hooks.errorlog import log_error
from helix.hooks.event import Event, format_answer
from helix.hooks.table import HOOKS_BY_EVENT, Hook
from helix.hooks.visit import Visit
from helix.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any


def answer_in_server(memory: Memory, event: Mapping[str, Any]) -> str:
    """What the server's `hook` tool replies. The event's name chooses the hook."""
    received = Event(event)
    name = received.text("hook_event_name")
    if name not in HOOKS_BY_EVENT:
        log_error(memory.home, "hook", HelixError(f'no hook answers the event "{name[:40]}"'))
        return ""
    return answer(memory, HOOKS_BY_EVENT[name], received)


def answer(memory: Memory, hook: Hook, event: Event) -> str:
    try:
        if _is_disabled(memory, hook):
            return ""
        module = f"helix.hooks.handlers.{hook.name.replace('-', '_')}"
        handler = __import__(module, fromlist=["handle"])  # importlib is one more import
        return format_answer(hook, handler.handle(Visit(memory.refresh(), hook.name, event)))
    except Exception as error:  # noqa: BLE001 - a hook must never break the agent
        log_error(memory.home, hook.name, error)
        return ""


def _is_disabled(memory: Memory, hook: Hook) -> bool:
    # Parsing the settings costs a process several times the hook, so look at the bytes first.
    settings = files.read_or_empty(memory.home.file(CONFIG))
    mentioned = b"disabled" in settings and hook.name.encode() in settings
    return mentioned and hook.name in memory.config.hooks.disabled
