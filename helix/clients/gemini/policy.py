"""Which of Gemini CLI's settings bar the extension, its hooks or its server, and the cure."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from helix.clients.settings_file import SettingsFile, first_with
from helix.store.project import current_folder, current_project

SYSTEM_FOLDER = (
    "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
)


def barriers(gemini: Path, extension: Path, hook_names: list[str]) -> list[str]:
    """All that keeps the extension from working. Each names its file and its cure."""
    files = _settings(gemini)
    return [
        *_against_extension(files, extension),
        *_against_hooks(files, hook_names),
        *_against_server(files, gemini),
    ]


def _settings(gemini: Path) -> list[SettingsFile]:
    """The files in force here, the one that has the last word first."""
    system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{SYSTEM_FOLDER}/settings.json"
    defaults = os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
    # Gemini reads those of the folder that it starts in, which may be this one or the root.
    folders = (current_folder(), current_project().root)
    projects = [Path(folder, ".gemini/settings.json") for folder in folders]
    paths = (
        Path(system),
        *[path for path in projects if path.exists()][:1],
        gemini / "settings.json",
        Path(defaults) if defaults else Path(system).with_name("system-defaults.json"),
    )
    return [SettingsFile.read(path) for path in dict.fromkeys(paths)]


def _against_extension(files: list[SettingsFile], extension: Path) -> Iterator[str]:
    if _is_disabled(extension):
        yield "the extension is disabled; run `gemini extensions enable helix`"
    keys = ("security", "allowedExtensions")
    if (file := first_with(files, *keys)) and file.items(*keys):
        yield (
            f"{file.path} loads only the extensions that Gemini CLI installed itself; "
            'remove "security.allowedExtensions"'
        )


def _is_disabled(extension: Path) -> bool:
    """Whether the extension is disabled here. The last override that holds this folder decides."""
    here = f"{current_folder().rstrip('/')}/"
    listed = SettingsFile.read(extension.parent / "extension-enablement.json")
    is_disabled = False
    for pattern in map(str, listed.items("helix", "overrides")):
        folder = pattern.strip("!*")
        if here == folder or (pattern.endswith("*") and here.startswith(folder)):
            is_disabled = pattern.startswith("!")
    return is_disabled


def _against_hooks(files: list[SettingsFile], hook_names: list[str]) -> Iterator[str]:
    deciding = first_with(files, "hooksConfig", "enabled")
    if deciding and not deciding.get("hooksConfig", "enabled"):
        yield f'{deciding.path} turns every hook off; set "hooksConfig.enabled" to true'
    for file in files:
        if names := [name for name in hook_names if name in file.items("hooksConfig", "disabled")]:
            listed = ", ".join(map(json.dumps, names))
            yield f'{file.path} turns hooks off; remove {listed} from "hooksConfig.disabled"'


def _against_server(files: list[SettingsFile], gemini: Path) -> Iterator[str]:
    for file in files:
        if "helix" in file.items("mcp", "excluded"):
            yield f'{file.path} bars Helix\'s tools; remove "helix" from "mcp.excluded"'
        if (allowed := file.items("mcp", "allowed")) and "helix" not in allowed:
            yield f'{file.path} bars Helix\'s tools; add "helix" to "mcp.allowed"'
    if SettingsFile.read(gemini / "mcp-server-enablement.json").get("helix", "enabled") is False:
        yield "Helix's server is disabled; run `gemini mcp enable helix`"
