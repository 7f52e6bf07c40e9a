"""One turn of the job: find the files that changed, feed them again, and record that.

The ledger is written after the log, so a run that is killed in between is only done again.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable

from msgspec import structs

from helix.entry.ids import COMMANDS_ID
from helix.errors import HelixError
from helix.git import GitError, GitTimeoutError
from helix.index import keys
from helix.index.reader import Reader
from helix.text.secrets import well_formed
from helix.transfer.feed import file_types
from helix.transfer.feed.files import feed_again, pieces_of
from helix.transfer.feed.ledger import (
    UNSEEN,
    WHOLE_PROJECT,
    FedFile,
    FedProject,
    FeedLedger,
    changing_ledger,
    read_ledger,
)
from helix.writer.writer import Writer
from pipelines.refeed.project import follow_project
from pipelines.refeed.updates import FileUpdate, PieceAction, change_in, updates_for
from pipelines.refeed.worktrees import Worktree, Worktrees, roots_at_hand
from pipelines.runtime.job import Job, Workspace

FILES_PER_TURN = 200

log = logging.getLogger(__name__)


def refeed(workspace: Workspace) -> int:
    reader = workspace.reader
    if not (roots := roots_at_hand(reader)):
        return 0
    worktrees = Worktrees(workspace.writer, roots)
    before = read_ledger(workspace.view.store)
    known = before.files | _adopted(reader, before.files)
    after = structs.replace(before, files=dict(known), problems={})

    # Commands with no record may have come by an import, which asks for no further documents.
    if project := before.project or (FedProject() if workspace.view.get(COMMANDS_ID) else None):
        try:
            after.project, documents = follow_project(project, worktrees, reader.now())
            after.files = documents | known
        except GitError as error:
            after.problems[WHOLE_PROJECT] = well_formed(str(error))

    changes = (change_in(name, record, worktrees) for name, record in after.files.items())
    # What is missing goes first, so that a renamed file in a later turn finds its pieces free.
    waiting = sorted(filter(None, changes), key=lambda file: file.is_missing)
    updates: dict[str, FileUpdate] = {}
    while waiting and len(updates) < FILES_PER_TURN:
        if (file := waiting.pop()).name in updates:
            continue
        try:
            updates |= {each.file.name: each for each in updates_for(file, worktrees, known)}
        except GitTimeoutError:
            raise  # each further file would wait as long
        except HelixError as error:
            after.problems[file.name] = well_formed(str(error))

    _carry_out(updates.values())
    after.files |= {name: update.record for name, update in updates.items()}
    _record(workspace.writer, before, after)
    for name, problem in after.problems.items() - before.problems.items():
        log.warning("%s is not fed again: %s", worktrees.main.path(name), problem)
    return len(waiting)


def _adopted(reader: Reader, recorded: dict[str, FedFile]) -> dict[str, FedFile]:
    """A first record for each of the project's files that has pieces and no record."""
    names = (name for name in reader.view().listed(keys.FILE) if name not in recorded)
    return {
        name: FedFile()
        for name in names
        if not os.path.isabs(name) and ".." not in name.split("/")
        if file_types.is_worth_feeding(name)
        if any(not piece.entry.modified for piece in pieces_of(reader, name))
    }


def _carry_out(updates: Iterable[FileUpdate]) -> None:
    by_worktree = defaultdict[Worktree, list[FileUpdate]](list)
    for update in updates:
        by_worktree[update.file.worktree].append(update)
    for worktree, its_updates in by_worktree.items():
        fed = {u.file.path: u.encoding for u in its_updates if u.action is PieceAction.FEED}
        gone = [u.file.name for u in its_updates if u.action is PieceAction.DROP]
        for problem in feed_again(worktree.writer.refresh(), fed, gone):
            log.warning("in %s, a file is not fed again: %s", worktree.root, problem)


def _record(writer: Writer, before: FeedLedger, after: FeedLedger) -> None:
    """Save what this turn changed. What a feed has recorded meanwhile stands, and is read again."""
    if after == before:
        return
    with changing_ledger(writer) as latest:
        for name, record in after.files.items():
            if record == before.files.get(name):
                continue
            meanwhile = latest.files.get(name)
            if meanwhile and meanwhile != before.files.get(name):
                latest.files[name] = structs.replace(meanwhile, signature=UNSEEN)
            else:
                latest.files[name] = record
        if latest.project == before.project:
            latest.project = after.project
        latest.problems = after.problems


JOB = Job("refeed", refeed, queue="code", reads=(), reads_outside=True, every=1)
