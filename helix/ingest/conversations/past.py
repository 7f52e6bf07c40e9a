"""Find a project's past conversations and Claude Code's own memory of it, and capture them."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from helix.errors import HelixError
from helix.index.memory import Memory
from helix.ingest.bulk import Advance, unwatched
from helix.ingest.conversations.capturing import Capture, Captured
from helix.ingest.conversations.rows import Rows
from helix.ingest.feed.files import feed_memory_folder
from helix.store.files import stamp_of
from helix.store.home import GLOBAL
from helix.store.layout import matching
from helix.store.project import Project, find_project
from helix.text.secrets import well_formed

NAME_CHARACTERS = 200  # Claude Code cuts a longer folder name, and adds a hash
SNIFFED_ROWS = 50


def feed_conversations(
    memory: Memory, paths: Sequence[str] = (), advance: Advance = unwatched
) -> Captured:
    """The transcripts named, or else the project's own, the newest first."""
    if memory.view().store.scope == GLOBAL:
        raise HelixError("your home folder is no project; run this in the conversations' project")
    if not (paths or memory.config.capture.enabled):
        raise HelixError("capture.enabled is off here; turn it on, or name the transcripts to read")
    found = [*_named(paths)] if paths else [*_transcripts_of(memory.project)]
    found.sort(key=lambda path: -stamp_of(path)[2])
    capture = Capture(memory, headless=bool(paths) or memory.config.capture.headless)
    for done, path in enumerate(found):
        advance(done, len(found))
        try:
            capture.read(path)
        except (HelixError, OSError) as error:
            capture.report.problems.append(well_formed(str(error)))
    advance(len(found), len(found))
    for root in [] if paths else memory.project.worktrees():
        feed_memory_folder(memory, os.path.join(_projects_folder(), _folder_name(root), "memory"))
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
    """`a-b` and `a/b` get one folder's name, so it is the rows that say where they were."""
    roots = project.worktrees()
    patterns = {f"{_folder_name(root)}*/*.jsonl" for root in roots}
    for path in {path for pattern in patterns for path in matching(_projects_folder(), pattern)}:
        folder = _working_folder(path)
        if os.path.isdir(folder):
            is_ours = find_project(folder).identity == project.identity
        elif folder:
            is_ours = project.is_repository and any(folder.startswith(f"{r}/") for r in roots)
        else:
            is_ours = os.path.basename(os.path.dirname(path)) in map(_folder_name, roots)
        if is_ours:
            yield path


def _working_folder(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return next((row.cwd for _, row in islice(Rows(file), SNIFFED_ROWS) if row.cwd), "")
    except OSError:  # reading it will say why
        return ""


def _projects_folder() -> str:
    return os.path.expanduser(f"{os.environ.get('CLAUDE_CONFIG_DIR') or '~/.claude'}/projects")


def _folder_name(root: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]", "-", root)[:NAME_CHARACTERS]
