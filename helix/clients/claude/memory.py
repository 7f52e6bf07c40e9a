"""Where Claude Code's model saves notes of its own, and which working folders share such a place.

The place is `memory/` in the folder of the repository, whichever worktree or subfolder the client
started in, unless the setting `autoMemoryDirectory` names another.
"""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from helix.clients.claude.folders import PROJECTS, first_folder, name_of, namesakes
from helix.clients.claude.settings import claude_folder, managed_settings
from helix.clients.settings_file import SettingsFile
from helix.store.layout import matching
from helix.store.paths import is_within, real_path
from helix.store.project import Project, find_project


class MemoryFolders:
    """The memory folders of one Claude Code, whose own folder is by default `~/.claude`."""

    def __init__(self, home: Path | None = None) -> None:
        self._home = home or claude_folder()
        self._projects = str(self._home / PROJECTS)
        self._managed = managed_settings()

    @classmethod
    def around(cls, transcript: str) -> "MemoryFolders | None":
        """Those of the Claude Code that wrote a transcript, or None if another client did.

        The path tells which, since a worker need not have the client's `CLAUDE_CONFIG_DIR`.
        """
        projects = Path(transcript).parent.parent
        return cls(projects.parent) if projects.name == PROJECTS else None

    def of_project(self, project: Project) -> list[str]:
        """The folders that a project's conversations save to. Other projects may too."""
        found = {folder for root in project.worktrees() for folder in self.used_from(root)}
        for start, folders in self._known.items():
            if _project_at(start).identity == project.identity:
                found |= folders
        return sorted(found)

    def of_transcript(self, transcript: str) -> set[str]:
        """The folders that one conversation may have saved to, before and after a `/cd`."""
        filed = os.path.dirname(transcript)
        starts = filter(_is_path, (first_folder(transcript), *namesakes(os.path.basename(filed))))
        found = {folder for start in starts for folder in self.used_from(start)}
        return found | {_memory_in(filed)}

    def used_from(self, start: str) -> set[str]:
        """The memory folders of a working folder, with those that it may have had before."""
        project = _project_at(start)
        is_linked = os.path.exists(f"{project.git_folder}/commondir")
        # The worktrees of a bare repository have no main one, so it goes by its own folder.
        main = project.identity.removesuffix("/.git") if is_linked else project.root
        settings = [f"{each}/.claude/settings.local.json" for each in (main, start)]
        # A clone that the user has never opened in the client must not choose what Helix reads.
        if os.path.isdir(f"{self._projects}/{name_of(start)}"):
            settings.append(f"{start}/.claude/settings.json")
        found = {_memory_in(f"{self._projects}/{name_of(root)}") for root in (main, project.root)}
        return (found | {self._chosen(settings)}) - {""}

    def users_of(self, folder: str) -> dict[str, str]:
        """The working folders that may save to a memory folder, with their projects' identity."""
        users = {start for start, folders in self._known.items() if folder in folders}
        traced = {each for folders in self._known.values() for each in folders}
        names = set(map(name_of, self._known))
        is_for_all = folder == self._chosen([])
        for filed in matching(self._projects, "-*"):
            if _memory_in(filed) in traced or os.path.basename(filed) in names:
                continue
            # With no trace of who used one of the client's folders, any namesake may have.
            if is_for_all:
                users |= set(namesakes(os.path.basename(filed))) or {filed}
            elif _memory_in(filed) == folder:
                users |= set(namesakes(os.path.basename(filed)))
        return {start: _project_at(start).identity for start in users}

    @cached_property
    def _known(self) -> dict[str, set[str]]:
        """Each folder that the client is known to have started in, with its memory folders."""
        known: dict[str, set[str]] = defaultdict(set)
        # The file lies beside `~/.claude`, but inside a folder that CLAUDE_CONFIG_DIR names.
        for state in (f"{self._home}.json", f"{self._home}/.claude.json"):
            known |= {start: set() for start in SettingsFile.read(Path(state)).table("projects")}
        for transcript in matching(self._projects, "*/*.jsonl"):
            folders, filed = known[first_folder(transcript)], os.path.dirname(transcript)
            if not os.path.basename(filed).startswith("-"):  # CLAUDE_CODE_PROJECT_DIR_NAME
                folders.add(_memory_in(filed))
        return {
            start: folders | self.used_from(start)
            for start, folders in known.items()
            if _is_path(start)
        }

    def _chosen(self, of_project: list[str]) -> str:
        """The folder that the foremost settings name, or "" if the client would take none."""
        own = map(SettingsFile.read, (*map(Path, of_project), self._home / "settings.json"))
        values = (file.get("autoMemoryDirectory") for file in (*self._managed, *own))
        value = next((each for each in values if isinstance(each, str)), "")
        user_home = real_path(os.path.expanduser("~"))
        if value.startswith("~/"):
            value = user_home + value.removeprefix("~")
        if not _is_path(value) or is_within(user_home, folder := real_path(value)):
            return ""
        return folder


def _project_at(start: str) -> Project:
    try:
        return find_project(start)
    except OSError:  # a folder that may not be read has still had conversations
        return Project(start, start)


def _memory_in(filed: str) -> str:
    """The real path of a `memory/`, which may be a link to another project's."""
    return real_path(f"{filed}/memory")


def _is_path(text: str) -> bool:
    return os.path.isabs(text) and "\0" not in text
