"""Connect Codex: its server in `config.toml`, and its hooks in `hooks.json`."""

import contextlib
import os
import re
import shutil
import stat
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from helix.clients.client import TIMEOUT_SECONDS, Client, Connection, helix_program
from helix.clients.codex.hook_groups import listed_hooks, with_hooks, without_hooks
from helix.clients.codex.server_table import OUR_MARK, shows_tools, with_server, without_server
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
UNTRUSTED = (
    "Codex skips Helix's hooks until you trust them; start `codex`, and review them in /hooks"
)

# From a file's text to its next, with None for no file. It raises ValueError if it cannot parse.
Rewrite = Callable[[str | None], str | None]


class _OldCopy(Struct, frozen=True):
    """What Helix 0.2.0 kept beside a file: its text before and after the install."""

    before: str | None = None
    after: str = ""


class UserFile:
    """A file of the user's. No copy of it is kept, since it may hold a token."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.old_copy = str(path.with_name(f".{path.name}.before-helix"))
        self._real = Path(os.path.realpath(path))  # it may be a link into the user's dotfiles

    def text(self) -> str:
        try:
            return files.read_or_empty(str(self._real)).decode()
        except UnicodeDecodeError:
            raise HelixError(f"{self.path} is not UTF-8, and was left alone") from None

    def rewritten(self, rewrite: Rewrite) -> str | None:
        try:
            return rewrite(self.text() if self._real.exists() else None)
        except (ValueError, RecursionError) as error:
            raise HelixError(f"{self.path} cannot be parsed, and was left alone: {error}") from None

    def save(self, text: str | None) -> None:
        if text is None:
            files.remove(str(self._real))
        elif text != self.text():
            self._write(text)

    def _write(self, text: str) -> None:
        mode = stat.S_IMODE(self._real.stat().st_mode) if self._real.exists() else 0o600
        files.replace(str(self._real), [text.encode()], durable=True)
        self._real.chmod(mode)


def codex_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def other_instruction_names() -> list[str]:
    """The files that the user has Codex read in a folder that has no AGENTS.md."""
    try:
        settings = tomllib.loads(_files()[0].text())
        return convert(settings.get("project_doc_fallback_filenames", []), list[str])
    except (HelixError, OSError, ValueError):  # `helix doctor` names a file that cannot be read
        return []


def install(client: Client, home: str) -> Path:
    program = helix_program()
    _edit(partial(with_server, program, home), partial(with_hooks, _groups(client, program, home)))
    return codex_folder()


def uninstall() -> bool:
    if not is_installed():
        files.remove(*(each.old_copy for each in _files()))
        return False
    _edit(without_server, without_hooks)
    with contextlib.suppress(OSError):  # it holds more than Helix put there
        codex_folder().rmdir()
    return True


def is_installed() -> bool:
    config, hooks = _files()
    return "--agent codex" in hooks.text() or OUR_MARK in config.text()


def connection() -> Connection | None:
    config, _ = _files()  # Codex writes it too, when the user trusts the hooks
    try:
        server = tomllib.loads(config.text())["mcp_servers"]["helix"]
        return Connection(config.path, "".join(server["args"][1:]))
    except (ValueError, KeyError, TypeError, HelixError):
        return None


def problems(client: Client) -> list[str]:
    config, hooks = _files()
    try:
        settings = tomllib.loads(config.text())
        listed = listed_hooks(hooks.text())
    except (ValueError, HelixError) as error:
        return [f"the settings in {codex_folder()} cannot be parsed: {error}"]
    server = settings.get("mcp_servers", {}).get("helix", {})
    program = str(server.get("command", ""))
    home = "".join(server.get("args", [])[1:])
    wanted = _groups(client, program, home)
    if not shutil.which(program) or any(wanted[e] not in listed.get(e, ()) for e in wanted):
        return [f"Codex is not connected, or the connection is out of date; {client.cure(home)}"]
    if not shows_tools(settings):
        return [f"{config.path} lets Codex hide Helix's tools from its model; {client.cure(home)}"]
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


def _edit(of_config: Rewrite, of_hooks: Rewrite) -> None:
    """Rewrite both files, or neither if one is refused."""
    config, hooks = _files()
    server, handlers = config.rewritten(of_config), hooks.rewritten(of_hooks)
    old = files.read_json(hooks.old_copy, _OldCopy)
    if old.before and old.after == hooks.text():
        # Helix 0.2.0 laid the whole file out anew. The user's layout returns, if no hook moves.
        original = of_hooks(old.before)
        if listed_hooks(original or "") == listed_hooks(handlers or ""):
            handlers = original
    # Helix counts as installed while either file names it, so a run that is cut off can be redone.
    config.save(server)
    hooks.save(handlers)
    files.remove(config.old_copy, hooks.old_copy)


def _groups(client: Client, program: str, home: str) -> dict[str, Any]:
    """Helix's hooks as Codex lists them, by event."""
    groups = {}
    for name, matcher in MATCHERS.items():
        command = client.hook_command(program, name, home)
        handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
        groups[HOOKS[name].event] = {"matcher": matcher, "hooks": [handler]}
    return groups
