"""Feed the notes that Claude Code's model saves for itself, to the project that they are about."""

from helix.clients.claude.memory import MemoryFolders
from helix.store.layout import matching
from helix.store.project import Project
from helix.transfer.feed.files import feed_memory_folder
from helix.writer.writer import Writer
from pipelines.capture.predecessors import Predecessors


def feed_memory(writer: Writer, project: Project, memory: MemoryFolders) -> list[str]:
    """Feed the memory folders that are this project's alone, and say why any other is left out."""
    notices = []
    for folder in memory.of_project(project):
        paths = matching(folder, "*.md")
        users = memory.users_of(folder) if paths else {}
        if others := [start for start, identity in users.items() if identity != project.identity]:
            if len(others) < len(users):
                cause = f"since {min(others)} uses it too"
                notices.append(f"{folder} is left out, {cause}; `helix feed` reads it")
            continue
        if paths:
            predecessors = Predecessors(writer.reader, project)
            paths = [path for path in paths if not predecessors.wrote(path)]
        feed_memory_folder(writer, folder, paths)
    return notices
