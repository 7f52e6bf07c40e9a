"""Find a project's past conversations and its clients' own memory of it, and capture them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from helix.clients import all_clients
from helix.errors import HelixError
from helix.store.files import stamp_of
from helix.store.home import GLOBAL
from helix.store.project import Project, find_project
from helix.text.secrets import well_formed
from helix.transfer.bulk import Advance, unwatched
from helix.transfer.feed.files import feed_memory_folder
from helix.writer.writer import Writer
from pipelines.capture.capturer import Captured, Capturer


def feed_conversations(
    writer: Writer, paths: Sequence[str] = (), advance: Advance = unwatched
) -> Captured:
    """Capture the named transcripts, or else the project's own, the newest first."""
    reader = writer.reader
    if reader.view().store.scope == GLOBAL:
        raise HelixError("your home folder is no project; run this in the conversations' project")
    if not (paths or reader.config.capture.enabled):
        raise HelixError("capture.enabled is off here; turn it on, or name the transcripts to read")
    found = [*_named(paths)] if paths else [*_transcripts_of(reader.project)]
    found.sort(key=lambda path: -stamp_of(path)[2])
    capture = Capturer(writer, headless=bool(paths) or reader.config.capture.headless)
    for done, path in enumerate(found):
        advance(done, len(found))
        try:
            capture.read(path)
        except (HelixError, OSError) as error:
            capture.report.problems.append(well_formed(str(error)))
    advance(len(found), len(found))
    if not paths:
        for client in all_clients():
            for folder in client.memory_folders(reader.project):
                feed_memory_folder(writer, folder)
    return capture.finish()


def _named(paths: Sequence[str]) -> Iterator[str]:
    for path in paths:
        if os.path.isfile(path):
            yield path
        elif not os.path.isdir(path):
            raise HelixError(f"cannot read {path}: there is no such file")
        elif found := list(Path(path).rglob("*.jsonl")):
            yield from map(str, found)
        else:
            raise HelixError(f"{path} holds no transcript; their names end in .jsonl")


def _transcripts_of(project: Project) -> Iterator[str]:
    roots = project.worktrees()
    for client in all_clients():
        for path, folder in client.transcripts(project):
            if os.path.isdir(folder):
                is_ours = find_project(folder).identity == project.identity
            else:
                is_ours = project.is_repository and any(folder.startswith(f"{r}/") for r in roots)
            if is_ours:
                yield path
