"""When capture was turned off and on, so that what was done meanwhile is not read later.

Each `config.toml` has the history of its own `capture.enabled` beside it.
"""

import os
import re
import tomllib
from collections.abc import Iterable
from functools import cache, cached_property

from msgspec import Struct

from helix.store import files
from helix.store.home import Home, Store
from helix.store.layout import CAPTURE_SWITCHES, CONFIG
from helix.store.paths import real_path
from helix.store.project import find_project

SCANNED_CHARACTERS = 2_000
_PATH = re.compile(r"(?<![\w.~/:-])[\w.~-]*+/[\w./-]*+")
_WORD = re.compile(r"""[^\s'"=;&|<>()\0]+""")


class Switch(Struct, frozen=True, array_like=True):
    at: float  # in seconds since 1970
    enabled: bool | None  # None where the file leaves it open


class _History(Struct, frozen=True):
    switches: tuple[Switch, ...] = ()


class Switches:
    """The histories of a home and of its projects, each read once."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._real_path = cache(real_path)
        self._histories: dict[str, tuple[Switch, ...]] = {}

    def is_off(self, store: Store, *times: float) -> bool:
        """Whether capture is off for a store, or was at any of these times."""
        own, shared = self._history(store.path), self._history(self._home.path)
        for time in (*times, float("inf")):
            setting = _setting_at(own, time)
            if (_setting_at(shared, time) if setting is None else setting) is False:
                return True
        return False

    def keeps_out(self, paths: Iterable[str], *times: float) -> bool:
        """Whether any of these paths is in a project that has turned capture off, or had then."""
        roots = [root for store, root in self._switched if self.is_off(store, *times)]
        for folder, name in map(os.path.split, set(paths)) if roots else ():
            path = os.path.normpath(f"{self._real_path(folder)}/{name}")
            for root in (root for root in roots if f"{path}/".startswith(f"{root}/")):
                around = find_project(path)  # a repository inside it has settings of its own
                if not (around.is_repository and around.root.startswith(f"{root}/")):
                    return True
        return False

    @cached_property
    def _switched(self) -> list[tuple[Store, str]]:
        """The worktrees of the projects that have ever had a setting of their own."""
        projects = self._home.store_folders()[1:]
        switched = (store for store in projects if self._history(store.path))
        return [(store, root) for store in switched for root in store.worktrees()]

    def _history(self, folder: str) -> tuple[Switch, ...]:
        if folder not in self._histories:
            self._histories[folder] = _up_to_date(folder)
        return self._histories[folder]


def note_switches(home: Home, store: Store | None) -> None:
    """Record any change of the setting, in the home and in a project's store."""
    for folder in {home.path, (store or home).path}:
        if (switches := _up_to_date(folder)) != _recorded(folder):
            files.write_json(f"{folder}/{CAPTURE_SWITCHES}", _History(switches))


def places_in(command: str, folder: str) -> list[str]:
    """The folder of a command, and each of its words as the path that it may be."""
    words = _WORD.findall(command[:SCANNED_CHARACTERS])
    return [folder, *(os.path.join(folder, os.path.expanduser(word)) for word in words)]


def places_named(prose: str, folder: str) -> list[str]:
    """The paths that a prompt or a reply mentions, as in `@api/app.py` or `api/app.py:12`."""
    return [os.path.join(folder, os.path.expanduser(path)) for path in _PATH.findall(prose)]


def _recorded(folder: str) -> tuple[Switch, ...]:
    return files.read_json(f"{folder}/{CAPTURE_SWITCHES}", _History).switches


def _up_to_date(folder: str) -> tuple[Switch, ...]:
    """The history, with a change that is not yet recorded dated by its file."""
    path, switches = f"{folder}/{CONFIG}", _recorded(folder)
    try:
        text = files.read_or_empty(path).decode("utf-8-sig", "replace")
        section = tomllib.loads(text).get("capture")
    except (tomllib.TOMLDecodeError, RecursionError):  # reading the settings will say why
        return switches
    enabled = section.get("enabled") if isinstance(section, dict) else None
    if not isinstance(enabled, bool | None) or enabled == _setting_at(switches, float("inf")):
        return switches
    changed = files.written_at(path if os.path.exists(path) else folder)
    return (*switches, Switch(changed, enabled))


def _setting_at(switches: tuple[Switch, ...], time: float) -> bool | None:
    return next((switch.enabled for switch in reversed(switches) if switch.at <= time), None)
