"""Which of Claude Code's settings bar the plugin, its hooks or its server, and the cure."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from helix.clients.claude import settings as places
from helix.clients.claude.plugin_files import SELF_INSTALLING, SERVER_NAME, Setup
from helix.clients.claude.settings import Settings
from helix.clients.client import helix_program
from helix.clients.settings_file import SettingsFile
from helix.hook_list import TOOL_PREFIXES
from helix.store.project import current_project

OWN_NAME = "helix@skills-dir"
ALLOWED_SOURCES = ("strictKnownMarketplaces", "allowedMarketplaces")  # one setting, by two names
MODES_WITHOUT_PLUGINS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
FROM_MARKETPLACE = (
    "install Helix from its marketplace, with `claude plugin marketplace add` and "
    "`claude plugin install helix@helix`"
)
_HOST = re.compile(r"(?:\w+://)?(?:[^@/]+@)?([^:/]*)")
_GITHUB = re.compile(r"(?:\w+://)?(?:[^@/]+@)?github\.com[:/](.+?)(?:\.git)?/?")

Source = dict[str, Any]  # of a marketplace, as the settings spell it


def barriers(settings: Settings, name: str, setup: Setup) -> list[str]:
    """All that keeps the plugin of this name from working. Each names its file and its cure."""
    return [
        *against_source(settings, name),
        *_against_plugin(settings, name),
        *_against_hooks(settings, name),
        *_against_server(settings, setup),
    ]


def is_enabled(settings: Settings, name: str) -> bool:
    file = settings.deciding("enabledPlugins", name)
    return bool(file.get("enabledPlugins", name)) if file else name == OWN_NAME


def against_source(settings: Settings, name: str) -> list[str]:
    """What bars the place that the plugin comes from: its marketplace, or the skills folder."""
    source, found = _source_of(name), []
    lists = [(f, key) for f in settings.managed for key in ALLOWED_SOURCES if _has_list(f, key)]
    if lists and not any(_allows(each, source) for f, key in lists for each in f.items(key)):
        file, key = lists[0]
        found.append(
            f"{file.path} keeps the plugin from loading; "
            f'ask its administrator to add {json.dumps(source)} to "{key}"'
        )
    for file in settings.managed:
        found += (
            f"{file.path} keeps the plugin from loading; "
            f'ask its administrator to remove {json.dumps(entry)} from "blockedMarketplaces"'
            for entry in file.items("blockedMarketplaces")
            if _blocks(entry, source)
        )
    return found


def _against_plugin(settings: Settings, name: str) -> Iterator[str]:
    file = settings.deciding("enabledPlugins", name)
    if not is_enabled(settings, name):
        cure = f"run `claude plugin enable {name}`"
        if file in settings.managed:
            cure = f'ask its administrator to remove "{name}" from "enabledPlugins"'
        yield f"the plugin is disabled{f' in {file.path}' if file else ''}; {cure}"
    for variable in MODES_WITHOUT_PLUGINS:
        file = settings.deciding("env", variable)
        if file and str(file.get("env", variable)).lower() in ("1", "true", "yes", "on"):
            yield f'{file.path} turns plugins off; {_who(settings, file)}remove "{variable}"'
    if name != OWN_NAME:
        return
    if file := settings.locking("strictPluginOnlyCustomization"):
        yield (
            f'{file.path} bars plugins in the skills folder, by "strictPluginOnlyCustomization"; '
            + FROM_MARKETPLACE
        )
    for file in settings.managed:
        for other, is_on in file.table("enabledPlugins").items():
            if other.startswith("helix@") and (is_on or other != name):
                yield (
                    f'{file.path} reserves the name "helix" for a marketplace, by naming "{other}" '
                    'in "enabledPlugins"; ask its administrator to remove that, or '
                    + FROM_MARKETPLACE
                )


def _against_hooks(settings: Settings, name: str) -> Iterator[str]:
    # The hooks of a plugin that the company itself enables count as managed ones.
    enabling = settings.deciding("enabledPlugins", name)
    is_managed = enabling in settings.managed and is_enabled(settings, name)
    file = settings.deciding("disableAllHooks")
    if file in settings.managed:
        disabling = [file] if file and file.get("disableAllHooks") is True else []
    else:  # a project cannot turn on what the user turned off
        disabling = [f for f in settings.own if f.get("disableAllHooks") is True and not is_managed]
    for each in disabling:
        yield f'{each.path} turns every hook off; {_who(settings, each)}remove "disableAllHooks"'
    if (file := settings.locking("allowManagedHooksOnly")) and not is_managed:
        wanted = json.dumps({"helix@helix" if name == OWN_NAME else name: True})
        first = f"{FROM_MARKETPLACE}, and " if name == OWN_NAME else ""
        yield (
            f'{file.path} silences the plugin\'s hooks, by "allowManagedHooksOnly"; '
            f'{first}ask its administrator to add {wanted} to "enabledPlugins"'
        )


def _against_server(settings: Settings, setup: Setup) -> Iterator[str]:
    bars = "bars Helix's tools" if setup.command_only else "bars Helix's tools and most hooks"
    command = setup.server_command
    exclusive = SettingsFile.read(places.MANAGED_FOLDER / "managed-mcp.json")
    if exclusive.get("mcpServers", SERVER_NAME) is None:
        if exclusive.path.exists():
            program, *arguments = (
                [helix_program(), "serve"] if setup == SELF_INSTALLING else command
            )
            server = json.dumps({SERVER_NAME: {"command": _for_anyone(program), "args": arguments}})
            yield f'{exclusive.path} {bars}; ask its administrator to add {server} to "mcpServers"'
        is_locked = settings.locking("allowManagedMcpServersOnly")
        lists = settings.managed if is_locked else settings.files
        lists = [file for file in lists if _has_list(file, "allowedMcpServers")]
        allowed = [entry for file in lists for entry in file.items("allowedMcpServers")]
        if lists and not any(_has_command(entry, command) for entry in allowed):
            # A list of allowed servers cannot hold a name with colons.
            wanted = json.dumps({"serverCommand": list(map(_for_anyone, command))})
            who = _who(settings, lists[0])
            yield f'{lists[0].path} {bars}; {who}add {wanted} to "allowedMcpServers"'
    for file in settings.files:
        cure = f"{_who(settings, file)}remove"
        for entry in file.items("deniedMcpServers"):
            if entry == {"serverName": SERVER_NAME} or _has_command(entry, command):
                yield f'{file.path} {bars}; {cure} {json.dumps(entry)} from "deniedMcpServers"'
        for rule in file.items("permissions", "deny"):
            if _denies_every_tool(str(rule)):
                yield f'{file.path} bars Helix\'s tools; {cure} "{rule}" from "permissions.deny"'
    account = SettingsFile.read(places.account_file())
    if SERVER_NAME in account.items("projects", current_project().main_root, "disabledMcpServers"):
        yield f"{account.path} {bars} in this project; enable {SERVER_NAME} in Claude Code's /mcp"


def _who(settings: Settings, file: SettingsFile) -> str:
    return "ask its administrator to " if file in settings.managed else ""


def _has_list(file: SettingsFile, key: str) -> bool:
    return isinstance(file.get(key), list)


def _source_of(name: str) -> Source:
    if name == OWN_NAME:
        return {"source": "skills-dir"}
    known = SettingsFile.read(places.claude_folder() / "plugins/known_marketplaces.json")
    return known.table(name.partition("@")[2], "source")


def _allows(entry: Any, source: Source) -> bool:
    """Whether an entry of the allowed marketplaces is this source, or a pattern that it fits."""
    if not isinstance(entry, dict):
        return False
    kind = source.get("source")
    if entry.get("source") == "hostPattern":
        address = "github.com" if kind == "github" else str(source.get("url", ""))
        host = _HOST.match(address)
        return _fits(entry.get("hostPattern"), host[1] if host else "")
    if entry.get("source") == "pathPattern":
        return kind in ("file", "directory") and _fits(entry.get("pathPattern"), source.get("path"))
    owner = str(source.get("repo")).partition("/")[0]
    if kind == "github" and entry.get("repo") == f"{owner}/*":
        return entry.get("ref") in (None, source.get("ref"))
    keys = ("source", "repo", "url", "ref", "path")
    return all(entry.get(key) == source.get(key) for key in keys)


def _blocks(entry: Any, source: Source) -> bool:
    """Whether a blocked entry covers this source. It holds for each branch and form of address."""
    if not isinstance(entry, dict):
        return False
    entry, source = _as_github(entry), _as_github(source)
    is_repository = source.get("source") in ("git", "github")
    unnamed = {key: source.get(key) for key in ("ref", "path") if is_repository}
    return _allows(unnamed | entry, source)


def _as_github(source: Source) -> Source:
    if source.get("source") == "git" and (found := _GITHUB.fullmatch(str(source.get("url")))):
        return source | {"source": "github", "repo": found[1], "url": None}
    return source


def _fits(pattern: Any, text: Any) -> bool:
    try:
        return bool(text and re.search(pattern, text))
    except (re.error, TypeError):
        return False


def _has_command(entry: Any, command: list[str]) -> bool:
    words = entry.get("serverCommand") if isinstance(entry, dict) else None
    return isinstance(words, list) and [_expanded(str(word)) for word in words] == command


def _expanded(word: str) -> str:
    """A word with its variables filled in. Claude Code knows only those in braces."""
    return re.sub(r"\$\{\w+\}", lambda variable: os.path.expandvars(variable[0]), word)


def _for_anyone(path: str) -> str:
    """A path in the user's home, spelt so that one policy serves every user."""
    home = os.path.expanduser("~")
    return "${HOME}" + path.removeprefix(home) if path.startswith(f"{home}/") else path


def _denies_every_tool(rule: str) -> bool:
    prefix = TOOL_PREFIXES[0]
    return rule == prefix.removesuffix("__") or (rule[-1:] == "*" and prefix.startswith(rule[:-1]))
