"""The one way to call a tool, for the server, the commands and the page."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from helix.agent.tools import health
from helix.agent.tools.parameters import read_arguments
from helix.agent.tools.reply import Reply
from helix.agent.tools.table import TOOLS
from helix.errors import BusyError, HelixError
from helix.index.memory import Memory
from helix.ingest.team import following
from helix.retrieval.spiral.uses import record_uses
from helix.text.secrets import mask_secrets, quoted


def call_tool(memory: Memory, name: str, given: Mapping[str, Any], *, is_use: bool = True) -> Reply:
    """Run a tool. `is_use` is false for a person browsing, which lifts no entry in the spiral."""
    if name not in TOOLS:
        raise HelixError(f"there is no tool {quoted(name)}; the tools are {', '.join(TOOLS)}")
    try:
        checked = read_arguments(TOOLS[name].arguments, given)
        handler = resolve_name(f"{__package__}.{TOOLS[name].handler}")
        memory.refresh().open_others()
        following.catch_up(memory)
        health.finish_cut_moves(memory)
        reply: Reply = handler(memory, checked)
    except BusyError:
        raise
    except (HelixError, OSError) as error:
        raise HelixError(f"{_failure(name)}: {mask_secrets(str(error))[0]}") from error
    if is_use:
        record_uses(reply.used, memory.now())
    for view in memory.views:
        reply.notices += health.warnings(view)
    return reply


def _failure(name: str) -> str:
    return f"{name} failed" if name in ("batch", "topics") else f"cannot {name}"
