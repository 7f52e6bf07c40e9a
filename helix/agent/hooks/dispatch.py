"""Send an event to its handler. Whatever goes wrong is logged, and the answer is then silence."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from helix.agent.hooks.context import HookContext
from helix.agent.hooks.errorlog import log_error
from helix.agent.hooks.event import Event, format_answer
from helix.errors import HelixError
from helix.hook_list import HOOKS, HOOKS_BY_EVENT, Hook
from helix.index.memory import Memory
from helix.store import files
from helix.store.layout import CONFIG

HANDLERS: dict[str, Callable[[HookContext], str]] = {
    name: resolve_name(f"{__package__}.handlers.{name.replace('-', '_')}:handle") for name in HOOKS
}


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
        if hook.name in _disabled(memory):
            return ""
        context = HookContext(memory.refresh(), hook.name, event)
        return format_answer(hook, HANDLERS[hook.name](context))
    except Exception as error:  # noqa: BLE001 - a hook must never break the agent
        log_error(memory.home, hook.name, error)
        return ""


def _disabled(memory: Memory) -> tuple[str, ...]:
    try:
        return memory.config.hooks.disabled
    except HelixError:
        if b"disabled" in files.read_or_empty(memory.home.file(CONFIG)):
            raise
        return ()  # a wrong setting of another kind is no reason for silence
