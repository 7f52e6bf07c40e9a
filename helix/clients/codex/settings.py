"""Connect Codex: its server in `config.toml`, and its hooks in `hooks.json`."""

import contextlib
import json
import os
import re
import shutil
import stat
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct

from helix.clients.client import TIMEOUT_SECONDS, Client, helix_program, with_home
from helix.errors import HelixError
from helix.hook_list import HOOKS
from helix.store import files

# Each hook, and the tools that it is for.
MATCHERS = {
    "session": "",
    "prompt": "",
    "ambient": "^(Bash|apply_patch)$",
    "post-build": "^(Bash|mcp__helix__(store|batch))$",
    "subagent": "",
    "approve-mcp": "^mcp__helix__",
}
# Codex gives a server only a few variables, and the hooks must find the same home.
PASSED = ["HELIX_HOME", "HELIX_AUTOSTART", "XDG_CACHE_HOME"]
OUR_MARK = "HELIX_AUTOSTART"  # a server that is passed this variable was added by Helix
UNTRUSTED = (
    "Codex skips Helix's hooks until you trust them; start `codex`, and review them in /hooks"
)
_OURS = re.compile(r"helix'? hook .* --agent codex$")
# With its subtables, but not the comments that stand before the next table.
_OUR_TABLE = re.compile(r"(?m)^\s*?\[mcp_servers\.helix[.\]].*\n(?:(?:\s*#.*\n)*\s*[^\s#\[].*\n?)*")

Rewrite = Callable[[str], str]  # raises ValueError if the text cannot be parsed


class _Undo(Struct, frozen=True):
    before: str | None = None  # None if there was no file
    after: str = ""


class UserFile:
    """A file of the user's. Its earlier text is kept beside it for as long as Helix is in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._real = Path(os.path.realpath(path))  # it may be a link into the user's dotfiles
        self._undo = str(path.with_name(f".{path.name}.before-helix"))

    def text(self) -> str:
        try:
            return files.read_or_empty(str(self._real)).decode()
        except UnicodeDecodeError:
            raise HelixError(f"{self.path} is not UTF-8, and was left alone") from None

    def rewritten(self, rewrite: Rewrite) -> str:
        try:
            return rewrite(self.text())
        except (ValueError, RecursionError) as error:
            raise HelixError(f"{self.path} cannot be parsed, and was left alone: {error}") from None

    def add(self, text: str, remove: Rewrite) -> None:
        files.write_json(self._undo, _Undo(self._without_helix(remove), text))
        self._write(text)

    def restore(self, remove: Rewrite) -> None:
        if (before := self._without_helix(remove)) is None:
            files.remove(str(self._real))
        elif before != self.text():
            self._write(before)
        files.remove(self._undo)

    def _without_helix(self, remove: Rewrite) -> str | None:
        """The text from before Helix or, if the file has changed since, all but Helix's part."""
        undo = files.read_json(self._undo, _Undo)
        if not self._real.exists():
            return None
        return undo.before if undo.after and undo.after == self.text() else self.rewritten(remove)

    def _write(self, text: str) -> None:
        mode = stat.S_IMODE(self._real.stat().st_mode) if self._real.exists() else 0o600
        files.replace(str(self._real), [text.encode()], durable=True)
        self._real.chmod(mode)


def codex_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def install(client: Client, home: str) -> Path:
    config, hooks = _files()
    program = helix_program()
    # Both first, so that neither is changed if one is refused.
    server = config.rewritten(partial(_with_server, program, home))
    handlers = hooks.rewritten(partial(_with_hooks, _groups(client, program, home)))
    config.add(server, _without_server)
    hooks.add(handlers, partial(_with_hooks, {}))
    return codex_folder()


def uninstall() -> bool:
    if not is_installed():
        return False
    config, hooks = _files()
    hooks.restore(partial(_with_hooks, {}))
    config.restore(_without_server)
    with contextlib.suppress(OSError):  # it holds more than Helix put there
        codex_folder().rmdir()
    return True


def is_installed() -> bool:
    config, hooks = _files()
    return "--agent codex" in hooks.text() or OUR_MARK in config.text()


def problems(client: Client) -> list[str]:
    config, hooks = _files()
    try:
        settings = tomllib.loads(config.text())
        listed = _parsed(hooks.text())["hooks"]
    except (ValueError, HelixError) as error:
        return [f"the settings in {codex_folder()} cannot be parsed: {error}"]
    server = settings.get("mcp_servers", {}).get("helix", {})
    program = str(server.get("command", ""))
    home = "".join(server.get("args", [])[1:])
    wanted = _groups(client, program, home)
    if not shutil.which(program) or any(wanted[e] not in listed.get(e, ()) for e in wanted):
        return [f"Codex is not connected, or the connection is out of date; {client.cure(home)}"]
    if False in (settings.get("features", {}).get("hooks"), server.get("enabled")):
        return [f"{config.path} turns the hooks or Helix's server off"]
    states = settings.get("hooks", {}).get("state", {})
    trusted = [k for k, s in states.items() if s.get("trusted_hash") and s.get("enabled", True)]
    for event, group in wanted.items():
        # Codex knows a hook by its file, its event in snake case, and its place there.
        name = re.sub("(?<!^)(?=[A-Z])", "_", event).lower()
        place = f"{hooks.path.name}:{name}:{listed[event].index(group)}:0"
        if not any(key.endswith(place) for key in trusted):
            return [UNTRUSTED]
    return []


def _files() -> tuple[UserFile, UserFile]:
    return UserFile(codex_folder() / "config.toml"), UserFile(codex_folder() / "hooks.json")


def _with_server(program: str, home: str, text: str) -> str:
    document = tomlkit.parse(text)
    servers: Any = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
    if not isinstance(servers, dict) or not isinstance(servers.get("helix", {}), dict):
        raise ValueError('its "mcp_servers" is no table of tables')
    if "helix" in servers and OUR_MARK not in servers["helix"].get("env_vars", ()):
        raise HelixError('config.toml has a server "helix" of your own; remove it first')
    server = {"command": program, "args": with_home(["serve"], home), "env_vars": PASSED}
    if "helix" in servers:
        servers["helix"].update(server)
        return tomlkit.dumps(document)
    # At the end, since a table takes for its own every key that follows it.
    table = tomlkit.dumps({"mcp_servers": {"helix": server}})
    text = f"{text}\n{table}" if text else table
    tomllib.loads(text)  # an inline table cannot be added to
    return text


def _without_server(text: str) -> str:
    servers = tomllib.loads(text).get("mcp_servers", {})
    if OUR_MARK in servers.get("helix", {}).get("env_vars", ()):
        text = _OUR_TABLE.sub("", text)
        if "helix" in tomllib.loads(text).get("mcp_servers", {}):
            raise ValueError("its server helix was rewritten; take that out by hand")
    return text


def _groups(client: Client, program: str, home: str) -> dict[str, Any]:
    """Helix's hooks as Codex lists them, by event."""
    groups = {}
    for name, matcher in MATCHERS.items():
        command = client.hook_command(program, name, home)
        handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
        groups[HOOKS[name].event] = {"matcher": matcher, "hooks": [handler]}
    return groups


def _with_hooks(ours: dict[str, Any], text: str) -> str:
    """`hooks.json` with these hooks as Helix's. Each keeps its place, by which Codex trusts it."""
    document = _parsed(text)
    before = json.dumps(document)
    events = document["hooks"]
    for event in dict.fromkeys((*events, *ours)):
        groups = events.setdefault(event, [])
        mine = [place for place, group in enumerate(groups) if _take_ours_from(group)]
        for place in reversed(mine):
            if not groups[place]["hooks"]:
                del groups[place]
        if event in ours:
            groups.insert(mine[0] if mine else len(groups), ours[event])
        elif mine and not groups:
            del events[event]
    if json.dumps(document) == before:
        return text
    indent = re.search(r"\n([ \t]+)", text)
    return json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"


def _parsed(text: str) -> dict[str, Any]:
    document = json.loads(text.removeprefix("\ufeff") if text.strip() else "{}")
    events = document.setdefault("hooks", {}) if isinstance(document, dict) else None
    if not (isinstance(events, dict) and all(isinstance(each, list) for each in events.values())):
        raise ValueError('its "hooks" is no object of lists')
    return dict(document)


def _take_ours_from(group: Any) -> bool:
    """Remove Helix's handlers from a group, and say whether it had any. The user's stay."""
    match group:
        case {"hooks": list(handlers)}:
            group["hooks"] = [each for each in handlers if not _is_ours(each)]
            return len(group["hooks"]) < len(handlers)
    return False


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OURS.search(str(handler.get("command"))))
