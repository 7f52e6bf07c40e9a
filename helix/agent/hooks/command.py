"""Answer the event of a `helix hook` process, in the server or with none."""

import os

from helix.agent.hooks.dispatch import answer
from helix.agent.hooks.errorlog import split_command
from helix.agent.hooks.event import Event, parse_event
from helix.errors import HelixError
from helix.hook_client import LARGEST_EVENT
from helix.hook_list import HOOKS
from helix.index.memory import Memory, open_memory
from helix.limits import MIB
from helix.store.project import find_project


def answer_alone(words: list[str], data: bytes) -> bytes:
    name, folder = split_command(words)
    if not name:
        raise HelixError(f"the type must be one of {', '.join(HOOKS)}")
    event = _event(data)
    start = os.environ.get("CLAUDE_PROJECT_DIR") or event.text("cwd")
    memory = open_memory(folder, start, hurried=True)
    return answer(memory, HOOKS[name], event).encode(errors="replace")


def answer_for_client(memory: Memory, name: str, start: str, data: bytes) -> bytes | None:
    """None leaves it to the client: the event is another project's, or something is wrong."""
    try:
        event = _event(data)
        start = start or event.text("cwd")
        is_ours = name in HOOKS and (not start or find_project(start) == memory.project)
    except (HelixError, OSError, ValueError):
        return None
    return answer(memory, HOOKS[name], event).encode(errors="replace") if is_ours else None


def _event(data: bytes) -> Event:
    if len(data) > LARGEST_EVENT:
        raise HelixError(f"the event is larger than {LARGEST_EVENT // MIB} MiB")
    return parse_event(data.decode(errors="replace"))
