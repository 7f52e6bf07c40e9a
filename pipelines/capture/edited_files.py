"""Find a conversation's edits in the project: which files they are in, and which definitions."""

import os
from functools import cache

from helix.clients.exchange import Edit
from helix.code.source_file import read_source
from helix.store.project import Project

LONGEST_PATH = 500
MOST_DEFINITIONS = 4  # of one file


class EditedFiles:
    """One project's files for one run, since its conversations edit the same ones over and over."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._relative = cache(project.relative)

    def path_of(self, edit: Edit, folder: str) -> str:
        """A path from the root, or "" for a file of no project, such as the agent's plan."""
        path = edit.path
        if not (path.isprintable() and len(path) < LONGEST_PATH):
            return ""
        if not os.path.isabs(name := self._relative(os.path.join(folder, path))):
            return name
        # The worktree that it was in may be gone.
        return path.removeprefix(f"{folder}/") if folder and path.startswith(f"{folder}/") else ""

    def definitions(self, path: str, edits: list[Edit]) -> tuple[str, ...]:
        """The names of a file's definitions that still hold what the edits wrote."""
        written = [edit.written for edit in edits if edit.written.strip()]
        source = read_source(os.path.join(self._project.root, path)) if written else None
        if not source:
            return ()
        names = (name for text in written for name in source.around(text)[1])
        return tuple(dict.fromkeys(names))[:MOST_DEFINITIONS]
