"""Follow what `helix init` fed beyond single files: the commands, and new documents."""

import logging
from pathlib import Path

from msgspec import structs

from helix.clock import HOUR, Minutes
from helix.text.hashing import hash_text
from helix.text.secrets import well_formed
from helix.transfer.feed.commands import command_files, command_folders, feed_commands
from helix.transfer.feed.files import project_documents
from helix.transfer.feed.ledger import (
    WHOLE_PROJECT,
    FedFile,
    FedProject,
    head_signature,
    signature_of,
)
from pipelines.refeed.worktrees import Worktree, Worktrees

log = logging.getLogger(__name__)


def follow_project(
    project: FedProject, worktrees: Worktrees, now: Minutes
) -> tuple[FedProject, dict[str, FedFile]]:
    """Refresh the commands. Give the project's record and, if HEAD has moved, its documents'."""
    main_head = head_signature(worktrees.main.project)
    worktree = worktrees.to_read(project.worktree, main_head != project.main_head)
    if worktree is None:
        return project, {}
    head = head_signature(worktree.project) if worktree.project.is_repository else now // HOUR
    has_moved = head != project.head
    documents = _documents(worktree, worktrees) if has_moved and project.takes_new_documents else {}

    root = Path(worktree.root)
    folders = command_folders(root) if has_moved else project.command_folders
    sources = [path for folder in folders for path in command_files(root / folder)]
    commands = hash_text(str([head, *(signature_of(str(path)) for path in sources)]))
    if commands != project.commands:
        for problem in feed_commands(worktree.writer, keeps_unread=True):
            log.warning("in %s, %s", root, problem)
    followed = structs.replace(
        project,
        worktree=worktree.key,
        main_head=main_head,
        head=head,
        command_folders=folders,
        commands=commands,
    )
    return followed, documents


def _documents(worktree: Worktree, worktrees: Worktrees) -> dict[str, FedFile]:
    """A first record for each document that `helix init` would feed, and that git tracks."""
    names = map(worktree.project.relative, project_documents(worktree.project))
    return {
        name: FedFile(
            worktree.key,
            main_signature=signature_of(worktrees.main.path(name)),
            scope=WHOLE_PROJECT,
        )
        for name in names
        if well_formed(name) == name and not worktree.is_untracked(name)
    }
