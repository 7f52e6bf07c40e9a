"""Put Helix's server in the text of Codex's `config.toml`, and take it out.

Both raise ValueError for a text that cannot be parsed. None stands for a file that is absent.
"""

import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit

from helix.clients.client import with_home
from helix.errors import HelixError

# Codex gives a server only a few variables, and the hooks must find the same home.
PASSED = ["HELIX_HOME", "HELIX_AUTOSTART", "XDG_CACHE_HOME"]
OUR_MARK = "HELIX_AUTOSTART"  # a server that is passed this variable was added by Helix
# Codex otherwise shows a server's tools and instructions only to a model that searches for them.
SHOWN_AT_ONCE = ["deferred"]
# How long the first request waits for servers that are still starting. Codex's own second is too
# short on a busy machine. With `required`, a broken server would stop Codex.
GRACE = "mcp_optional_startup_grace_ms"
_GRACE_LINE = f"{GRACE} = 5000 # added by Helix, so that its tools are in the first request"
# Keys that make sense only for a server. Without Helix's heading, they would set another table's.
_SERVER_SETTINGS = (
    *("cwd", "env", "enabled", "required", "tools", "enabled_tools", "disabled_tools"),
    *("startup_timeout_sec", "startup_timeout_ms", "tool_timeout_sec", "omit_tools_from"),
    *("default_tools_approval_mode", "supports_parallel_tool_calls"),
)


def with_server(program: str, home: str, text: str | None) -> str:
    text = _with_table(program, home, text)
    if GRACE in tomllib.loads(text):
        return text
    # At the top, where it is in no table. An editor looks for a schema in the very first line.
    schema = _lines(text)[0] if text.startswith("#:schema") else ""
    return f"{schema}{_GRACE_LINE}\n{text.removeprefix(schema)}"


def shows_tools(settings: dict[str, Any]) -> bool:
    """Whether parsed settings have what puts Helix's tools in a model's first request."""
    omitted = _our_table(settings).get("omit_tools_from")
    return GRACE in settings and isinstance(omitted, list) and SHOWN_AT_ONCE[0] in omitted


def without_server(text: str | None) -> str | None:
    """The text without the lines that Helix wrote. Every other line stays, if only as a comment."""
    if not (text and OUR_MARK in _our_table(tomllib.loads(text)).get("env_vars", ())):
        return text
    text = "".join(lines for lines, _ in _statements(text) if lines.strip() != _GRACE_LINE)
    rest = _without_our_lines(text, keeps_keys=True)
    try:
        tomllib.loads(rest)
    except tomllib.TOMLDecodeError:  # an appended key is also in the table that it now falls to
        rest = _without_our_lines(text, keeps_keys=False)
    if _our_table(tomllib.loads(rest)):
        raise ValueError("its server helix was rewritten; take that out by hand")
    was_made_by_helix = not rest and text.startswith("[")
    return None if was_made_by_helix else rest


def _with_table(program: str, home: str, text: str | None) -> str:
    document = tomlkit.parse(text or "")
    servers: Any = document.get("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get("helix", {}), dict):
        raise ValueError('its "mcp_servers" is no table of tables')
    if "helix" in servers and OUR_MARK not in servers["helix"].get("env_vars", ()):
        raise HelixError('config.toml has a server "helix" of your own; remove it first')
    server = _server(program, home)
    if "helix" in servers:
        ours = servers["helix"]
        for key in ("env_vars", "omit_tools_from"):  # what the user added to these stays
            listed = ours[key] if isinstance(ours.get(key), list) else []
            server[key] = list(dict.fromkeys((*listed, *server[key])))
        ours.update({key: value for key, value in server.items() if ours.get(key) != value})
        return tomlkit.dumps(document)
    # At the end, since a table takes for its own every key that follows it.
    table = tomlkit.dumps({"mcp_servers": {"helix": server}})
    text = table if text is None else f"{text}\n{table}"
    tomllib.loads(text)  # an inline table cannot be added to
    return text


def _server(program: str, home: str) -> dict[str, Any]:
    return {
        "command": program,
        "args": with_home(["serve"], home),
        "env_vars": PASSED,
        "omit_tools_from": SHOWN_AT_ONCE,
    }


def _our_table(document: dict[str, Any]) -> dict[str, Any]:
    match document:
        case {"mcp_servers": {"helix": dict(table)}}:
            return table
    return {}


def _without_our_lines(text: str, keeps_keys: bool) -> str:
    """Drop Helix's heading and keys. Lines that were appended to the file stand below those."""
    before = after = ""
    is_reached = in_table = in_subtable = False
    for lines, parsed in _statements(text):
        key = next(iter(parsed), "")
        if is_heading := lines.lstrip().startswith("["):
            in_table = parsed == {"mcp_servers": {"helix": {}}}
            in_subtable = bool(_our_table(parsed))
        is_reached = is_reached or in_table
        is_users = key == "omit_tools_from" and parsed[key] != SHOWN_AT_ONCE
        if in_table and (is_heading or key in _server("", "")) and not is_users:
            continue
        if key and (in_subtable or (in_table and (key in _SERVER_SETTINGS or not keeps_keys))):
            lines = "".join(f"# {line}" for line in _lines(lines))
        if is_reached:
            after += lines
        else:
            before += lines
    # The line break that `with_server` added, unless it now ends the user's last line.
    if not after or before == "\n" or before.endswith("\n\n"):
        before = before.removesuffix("\n")
    return before + after


def _statements(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each heading, comment, blank line, or key with all the lines of its value, also parsed."""
    lines = ""
    for line in _lines(text):
        lines += line
        try:
            parsed = tomllib.loads(lines)
        except tomllib.TOMLDecodeError:  # the value goes on
            continue
        yield lines, parsed
        lines = ""


def _lines(text: str) -> list[str]:
    """The lines with their ends. `splitlines` would also break at characters that TOML allows."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])
