"""Feed the notes that Claude Code's model saves for itself, to the project that they are about."""

import os

from helix.clients.claude.folders import users_of
from helix.store.layout import matching
from helix.store.project import Project, find_project
from helix.transfer.feed.files import feed_memory_folder
from helix.writer.writer import Writer
from pipelines.capture.predecessors import Predecessors


def feed_memory(writer: Writer, project: Project, folder: str) -> list[str]:
    """Feed a `memory/` folder if it is this project's alone. Otherwise say why not."""
    if paths := matching(folder, "*.md"):
        users = {find_project(each).identity: each for each in users_of(os.path.dirname(folder))}
        if others := [each for identity, each in users.items() if identity != project.identity]:
            notice = f"{folder} is left out, since {min(others)} uses it too; `helix feed` reads it"
            return [notice] if project.identity in users else []
        predecessors = Predecessors(writer.reader, project)
        paths = [path for path in paths if not predecessors.wrote(path)]
    feed_memory_folder(writer, folder, paths)
    return []
