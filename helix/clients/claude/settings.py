"""Where Claude Code's settings are: the user's, the project's, and those that a company manages."""

import getpass
import os
import plistlib
import sys
from pathlib import Path
from xml.parsers.expat import ExpatError

from msgspec import Struct

from helix.clients.settings_file import SettingsFile, first_with
from helix.store.layout import matching
from helix.store.project import current_project

MANAGED_FOLDER = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
MAC_PROFILES = Path("/Library/Managed Preferences")  # where device management puts its policies
MAC_PROFILE = "com.anthropic.claudecode.plist"


class Settings(Struct, frozen=True):
    """The files in force for the current project. In each list the first has the last word."""

    managed: list[SettingsFile]
    own: list[SettingsFile]

    @property
    def files(self) -> list[SettingsFile]:
        return self.managed + self.own

    def deciding(self, *keys: str) -> SettingsFile | None:
        """The file whose value holds, if any sets it."""
        return first_with(self.files, *keys)

    def locking(self, key: str) -> SettingsFile | None:
        """The managed file that turns this switch on, if one does."""
        file = first_with(self.managed, key)
        return file if file and file.get(key) else None


def claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def account_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def read_settings() -> Settings:
    own = Path(current_project().root, ".claude")
    paths = (own / "settings.local.json", own / "settings.json", claude_folder() / "settings.json")
    return Settings(managed_settings(), [SettingsFile.read(path) for path in dict.fromkeys(paths)])


def managed_settings() -> list[SettingsFile]:
    """The files of the highest source that has any policy, or of every source if it says so."""
    drop_ins = map(Path, reversed(matching(str(MANAGED_FOLDER), "managed-settings.d/[!.]*.json")))
    sources = (
        [SettingsFile.read(claude_folder() / "remote-settings.json")],  # the server's, as cached
        _mac_profiles(),
        [SettingsFile.read(path) for path in (*drop_ins, MANAGED_FOLDER / "managed-settings.json")],
    )
    present = [source for source in sources if any(file.table() for file in source)]
    if present and not any(file.get("managedSourcesBehavior") == "merge" for file in present[0]):
        return present[0]
    return [file for source in present for file in source]


def _mac_profiles() -> list[SettingsFile]:
    if not MAC_PROFILES.is_dir():
        return []
    found = []
    for path in (MAC_PROFILES / getpass.getuser() / MAC_PROFILE, MAC_PROFILES / MAC_PROFILE):
        try:
            found.append(SettingsFile(path, plistlib.loads(path.read_bytes())))
        except (OSError, ValueError, ExpatError):
            continue
    return found
