"""The copies of the plugin that connects Claude Code: installing one, and finding the one in use.

Claude Code loads a plugin's folder as it stands, so none of the user's own files is ever edited.
"""

import contextlib
import json
import os
import re
import shutil
from pathlib import Path

from msgspec import Struct

from helix.clients.claude import policy
from helix.clients.claude.plugin_files import (
    DISTRIBUTION,
    HOOK_LIST,
    LAUNCHER,
    MANIFEST,
    SELF_INSTALLING,
    SERVERS,
    Setup,
    contents,
)
from helix.clients.claude.settings import account_file, claude_folder, read_settings
from helix.clients.client import (
    Connection,
    helix_program,
    install_advice,
    outdated_files,
    write_files,
)
from helix.clients.settings_file import SettingsFile
from helix.errors import HelixError
from helix.hook_list import HOOKS
from helix.store import files
from helix.store.project import current_project
from helix.store.upgrades import unfinished_setup

_ORIGINAL_HOOK = re.compile(rf"\bhelix['\"]? hook ({'|'.join(HOOKS)})\b")
_NATIVE_PROGRAMS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class Copy(Struct, frozen=True):
    """One copy of the plugin, in the skills folder or from a marketplace."""

    name: str
    folder: Path

    @property
    def setup(self) -> Setup | None:
        """The choices that it was written from, if they can be read."""
        if not _is_ours(self.folder):
            return None
        if (self.folder / LAUNCHER).exists():
            return SELF_INSTALLING
        try:
            server = SettingsFile.read(self.folder / SERVERS).get("mcpServers", "helix")
            command_only = b'"mcp_tool"' not in (self.folder / HOOK_LIST).read_bytes()
            return Setup(str(server["command"]), command_only, "".join(server["args"][1:]))
        except (KeyError, TypeError, OSError):
            return None


def plugin_folder() -> Path:
    return claude_folder() / "skills/helix"


def marketplace_copies() -> list[Copy]:
    """The copies that marketplaces have installed, for the user or for this project."""
    listed = SettingsFile.read(claude_folder() / "plugins/installed_plugins.json")
    project = current_project().root
    found = {}
    for name in listed.table("plugins"):
        for each in listed.items("plugins", name) if name.startswith("helix@") else ():
            if isinstance(each, dict) and each.get("projectPath", project) == project:
                found[name] = Copy(name, Path(str(each.get("installPath"))))
    return [copy for copy in found.values() if _is_ours(copy.folder)]


def copy_in_use() -> Copy:
    """The one copy that Claude Code gives the name "helix", whether or not it then runs.

    A marketplace's comes before the one in the skills folder, even while it is disabled, unless
    no settings name it or a policy bars its marketplace.
    """
    settings, own = read_settings(), Copy(policy.OWN_NAME, plugin_folder())
    copies = marketplace_copies()
    copies.sort(key=lambda copy: not policy.is_enabled(settings, copy.name))
    for copy in copies:
        is_named = settings.deciding("enabledPlugins", copy.name) is not None
        if is_named and not policy.against_source(settings, copy.name):
            return copy
    return copies[0] if copies and not _is_ours(own.folder) else own


def install(command_only: bool = False, folder: str | None = None) -> Path:
    """Write the plugin, or bring it up to date."""
    target = plugin_folder()
    if target.exists() and any(target.iterdir()) and not _is_ours(target):
        raise HelixError(f"{target} holds something other than Helix's plugin; move it away first")
    home = os.path.abspath(os.path.expanduser(folder)) if folder else ""
    write_files(target, contents(Setup(helix_program(), command_only, home)))
    return target


def uninstall() -> bool:
    """Remove what `install` wrote and nothing else, and say whether it was there."""
    if not _is_ours(target := plugin_folder()):
        return False
    for name in reversed(contents(Setup(""))):  # the manifest goes last: it says whose this is
        files.remove(str(target / name))
        _remove_if_empty((target / name).parent)
    _remove_if_empty(target)
    _remove_if_empty(target.parent)
    return True


def connection() -> Connection | None:
    copy = copy_in_use()
    return Connection(copy.folder / MANIFEST, setup.folder) if (setup := copy.setup) else None


def problems() -> list[str]:
    """Why Claude Code is not connected to a working Helix of this version. Each says the cure."""
    copy = copy_in_use()
    if not _is_ours(copy.folder):
        return [f"the plugin is not installed in {copy.folder}; run `helix hooks install`"]
    if copy.name == policy.OWN_NAME:
        cure = _install_advice(copy.setup)
    else:
        cure = f"run `claude plugin update {copy.name}`, and restart Claude Code"
    if (setup := copy.setup) is None:
        return [f"the plugin in {copy.folder} is damaged; {cure}"]
    settings = read_settings()
    found = policy.barriers(settings, copy.name, setup)
    is_hiding = copy.name != policy.OWN_NAME and _is_ours(plugin_folder())
    if is_hiding and not policy.is_enabled(settings, copy.name):
        found.append(
            f"{copy.name} keeps the copy in {plugin_folder()} from loading, even while it is "
            f"disabled; to use that copy, run `claude plugin uninstall {copy.name}`"
        )
    if setup != SELF_INSTALLING and not shutil.which(setup.program):
        found.append(f"the plugin starts {setup.program}, which is not there; {cure}")
    if setup == SELF_INSTALLING and (trouble := unfinished_setup()):
        found.append(trouble)
    elif old := outdated_files(copy.folder, contents(setup)):
        found.append(f"the plugin is out of date ({', '.join(old)}); {cure}")
    return found


def original_leftovers() -> list[str]:
    """What the Rust original left that would run beside this Helix, or in its place."""
    found = []
    settings = claude_folder() / "settings.json"
    if _ORIGINAL_HOOK.search(json.dumps(SettingsFile.read(settings).get("hooks"))):
        found.append(f"Remove the hooks that run `helix hook` from {settings}.")
    for path in (settings, account_file()):
        if "helix" in SettingsFile.read(path).table("mcpServers"):
            found.append(f'Remove the server "helix" from "mcpServers" in {path}.')
    folders = (*os.get_exec_path(), f"{Path.home()}/.local/bin", f"{Path.home()}/.cargo/bin")
    programs = dict.fromkeys(str(Path(folder, "helix")) for folder in folders)
    found += [f"Remove the original's program, {path}." for path in programs if _is_original(path)]
    return found


def _install_advice(setup: Setup | None) -> str:
    options = ["--command"] if setup and setup.command_only else []
    return install_advice(options, setup.folder if setup else "")


def _is_ours(folder: Path) -> bool:
    return DISTRIBUTION.encode() in files.read_or_empty(str(folder / MANIFEST))


def _is_original(path: str) -> bool:
    """Whether a program is the Rust original. The Helix editor is called `helix` too."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    data = Path(path).read_bytes()
    return data.startswith(_NATIVE_PROGRAMS) and b"approve-mcp" in data


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
