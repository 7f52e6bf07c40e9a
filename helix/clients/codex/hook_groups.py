"""Put Helix's hooks in the text of Codex's `hooks.json`, and take them out.

Both raise ValueError for a text that cannot be parsed. None stands for a file that is absent.
"""

import json
import shlex
from typing import Any

from helix.clients.codex import json_text


def with_hooks(ours: dict[str, Any], text: str | None) -> str:
    """The text with these groups as Helix's. Each keeps its place, by which Codex trusts it."""
    if text is None or not text.strip():
        whole = {"hooks": {event: [group] for event, group in ours.items()}}
        start = "" if text is None else f"{text}\n"  # which tells that the file was there
        return f"{start}{json.dumps(whole, indent=2, ensure_ascii=False)}\n"
    for event in listed_hooks(text).keys() - ours.keys():
        text = _without_handlers(text, event)
    for event, group in ours.items():
        text = _with_group(text, event, group)
    return text


def without_hooks(text: str | None) -> str | None:
    """The text without Helix's hooks, and without the lists that it made for them."""
    if text is None:
        return None
    rest = text
    for event in reversed(listed_hooks(text)):
        rest = _without_handlers(rest, event)
    if rest == text or listed_hooks(rest) or json_text.was_filled_later(text, ("hooks",)):
        return rest
    rest = json_text.removed(rest, ("hooks",))
    if _parsed(rest) or json_text.was_filled_later(text, ()):
        return rest
    before = rest[: json_text.located(rest, ()).start]
    return before.removesuffix("\n") if before else None


def listed_hooks(text: str) -> dict[str, list[Any]]:
    """The groups of handlers, by event."""
    document = _parsed(text)
    events = document.get("hooks", {}) if isinstance(document, dict) else None
    if not (isinstance(events, dict) and all(isinstance(each, list) for each in events.values())):
        raise ValueError('its "hooks" is no object of lists')
    return events


def _with_group(text: str, event: str, group: dict[str, Any]) -> str:
    groups = listed_hooks(text).get(event, [])
    mine = [place for place, each in enumerate(groups) if _our_handlers(each)]
    if len(mine) == 1 and len(groups[mine[0]]["hooks"]) == 1:
        is_current = groups[mine[0]] == group
        return text if is_current else json_text.replaced(text, ("hooks", event, mine[0]), group)
    text = _without_handlers(text, event)
    if "hooks" not in _parsed(text):
        return json_text.appended(text, (), {event: [group]}, "hooks")
    if event not in listed_hooks(text):
        return json_text.appended(text, ("hooks",), [group], event)
    return json_text.appended(text, ("hooks", event), group)


def _without_handlers(text: str, event: str) -> str:
    """Take Helix's handlers out of an event's groups. The user's stay, in Helix's group too."""
    rest, path = text, ("hooks", event)
    for place, group in reversed(list(enumerate(listed_hooks(text).get(event, [])))):
        mine = _our_handlers(group)
        if mine and len(mine) == len(group["hooks"]):
            rest = json_text.removed(rest, (*path, place))
            continue
        for handler in reversed(mine):
            rest = json_text.removed(rest, (*path, place, "hooks", handler))
    if rest == text or listed_hooks(rest)[event] or json_text.was_filled_later(text, path):
        return rest
    return json_text.removed(rest, path)


def _our_handlers(group: Any) -> list[int]:
    match group:
        case {"hooks": list(handlers)}:
            return [place for place, handler in enumerate(handlers) if _is_ours(handler)]
    return []


def _is_ours(handler: Any) -> bool:
    """Whether a handler runs Helix alone. A longer command that calls it is the user's."""
    try:
        words = shlex.split(str(handler.get("command"))) if isinstance(handler, dict) else []
    except ValueError:
        return False
    match words:
        case [program, "hook", _, *home, "--agent", "codex"]:
            return program.endswith("helix") and len(home) <= 1
    return False


def _parsed(text: str) -> Any:
    return json.loads(text.removeprefix("\ufeff") if text.strip() else "{}")
