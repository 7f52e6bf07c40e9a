"""The extension folder that connects Gemini CLI. None of the user's own files is edited."""

import contextlib
import json
import os
import shutil
from pathlib import Path

from helix import __version__
from helix.clients.client import (
    TIMEOUT_SECONDS,
    Client,
    Connection,
    helix_program,
    outdated_files,
    with_home,
    write_files,
)
from helix.clients.gemini import policy
from helix.errors import HelixError
from helix.store import files

MANIFEST = "gemini-extension.json"
HOOK_LIST = "hooks/hooks.json"
DESCRIPTION = "Long-term memory (helix-kb)"
EVENTS = {
    "session": "SessionStart",
    "prompt": "BeforeAgent",
    "ambient": "BeforeTool",
    "post-build": "AfterTool",
}
TOOLS = {
    "read_file": "Read",
    "replace": "Edit",
    "write_file": "Write",
    "run_shell_command": "Bash",
    "glob": "Glob",
    "grep_search": "Grep",
    "search_file_content": "Grep",
}
OWN_PREFIX = "mcp_helix_"
_MATCHERS = {
    "ambient": "^(replace|write_file|run_shell_command)$",
    "post-build": f"^({'|'.join(TOOLS)}|{OWN_PREFIX}(store|batch))$",
}


def gemini_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser() / ".gemini"


def install(client: Client, home: str) -> Path:
    folder = _folder()
    if folder.exists() and any(folder.iterdir()) and not is_installed():
        raise HelixError(f"{folder} holds something other than Helix's extension; move it away")
    write_files(folder, _contents(client, helix_program(), home))
    return folder


def uninstall() -> bool:
    if not is_installed():
        return False
    files.remove(*(str(_folder() / name) for name in (HOOK_LIST, MANIFEST)))
    with contextlib.suppress(OSError):  # it holds more than Helix put there
        for folder in (_folder() / HOOK_LIST).parents[:4]:
            folder.rmdir()
    return True


def is_installed() -> bool:
    return DESCRIPTION.encode() in files.read_or_empty(str(_folder() / MANIFEST))


def connection() -> Connection | None:
    server = _server()
    return Connection(_folder() / MANIFEST, server[1]) if server else None


def problems(client: Client) -> list[str]:
    if not (server := _server()):
        return [f"the extension is not installed in {_folder()}; {client.cure()}"]
    program, home = server
    found = policy.barriers(gemini_folder(), _folder(), [_hook_name(name) for name in EVENTS])
    if outdated_files(_folder(), _contents(client, program, home)) or not shutil.which(program):
        found.append(f"the extension is out of date; {client.cure(home)}")
    return found


def _server() -> tuple[str, str] | None:
    """The program that the installed extension starts, and any explicit home."""
    try:
        server = json.loads((_folder() / MANIFEST).read_bytes())["mcpServers"]["helix"]
        return server["command"], "".join(server["args"][1:])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _hook_name(name: str) -> str:
    return f"helix-{name}"


def _folder() -> Path:
    return gemini_folder() / "extensions/helix"


def _contents(client: Client, program: str, home: str) -> dict[str, str]:
    server = {"command": program, "args": with_home(["serve"], home)}
    manifest = {"name": "helix", "version": __version__, "description": DESCRIPTION}
    hooks = {}
    for name, event in EVENTS.items():
        command = client.hook_command(program, name, home)
        handler = {"name": _hook_name(name), "type": "command", "command": command}
        handlers = [handler | {"timeout": TIMEOUT_SECONDS * 1000}]
        hooks[event] = [{"matcher": _MATCHERS.get(name, ""), "hooks": handlers}]
    tables = {MANIFEST: {**manifest, "mcpServers": {"helix": server}}, HOOK_LIST: {"hooks": hooks}}
    return {name: json.dumps(table, indent=2) + "\n" for name, table in tables.items()}
