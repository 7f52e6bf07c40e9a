"""Keep fed files and the project's commands in step with the repository.

The ledger is written after the log, so a run that is killed in between is only done again.
"""

import contextlib
import os
from collections import defaultdict
from enum import Enum, auto
from functools import cache
from pathlib import Path

from msgspec import Struct, structs

from helix.clock import HOUR, Minutes
from helix.code.history import Moves
from helix.entry.ids import COMMANDS_ID
from helix.errors import HelixError
from helix.git import Git
from helix.index import keys
from helix.index.reader import OpenProject, Reader
from helix.store.home import GLOBAL, Store
from helix.store.project import REF_TABLES, Project, find_project
from helix.store.repository import listed_roots
from helix.text.hashing import hash_text
from helix.text.secrets import well_formed
from helix.transfer.decoder import read_head, read_text
from helix.transfer.feed import file_types
from helix.transfer.feed.commands import command_files, feed_commands
from helix.transfer.feed.files import feed_again, is_continued_in, pieces_of, project_documents
from helix.transfer.feed.ledger import (
    ABSENT,
    FedFile,
    FedProject,
    changing_ledger,
    read_ledger,
    signature_of,
    worktree_key,
)
from helix.writer.writer import Writer
from pipelines.runtime.job import Job, Workspace

FILES_PER_TURN = 200


class Action(Enum):
    FEED = auto()
    DROP = auto()  # its pieces
    KEEP = auto()  # its pieces, although the file is not at hand


class Step(Struct, frozen=True):
    """What is to be done about one file, in one worktree."""

    name: str
    root: str
    record: FedFile  # for the ledger, once it is done
    action: Action = Action.FEED

    @property
    def path(self) -> str:
        return os.path.join(self.root, self.name)


class Worktrees:
    """A store's worktrees that are at hand, the main one first."""

    def __init__(self, workspace: Workspace, roots: list[str]) -> None:
        self._workspace = workspace
        self.roots = {worktree_key(root): root for root in roots}
        self.moves = cache(lambda root: Moves(Git(root)))
        self.writer = cache(self._writer)

    def root(self, key: int) -> str:
        """The worktree with this key or, if that one is not at hand, the main one."""
        return self.roots.get(key) or next(iter(self.roots.values()))

    def _writer(self, root: str) -> Writer:
        """A writer as `helix feed` has it there. It sees what was moved to the global store."""
        reader = self._workspace.reader
        stores = [reader.view().store]
        if stores[0].path != reader.home.path:
            stores.append(Store(reader.home.path, GLOBAL))
        opened = OpenProject(reader.home, find_project(root), stores=stores, now=reader.now)
        return structs.replace(self._workspace.writer, reader=opened.reader())


def refeed(workspace: Workspace) -> int:
    reader = workspace.reader
    if not (roots := _roots(reader)):
        return 0
    worktrees = Worktrees(workspace, roots)
    ledger = read_ledger(workspace.view.store)
    followed = ledger.files | _unrecorded(reader, ledger.files)
    steps: dict[str, Step] = {}
    for name, record in followed.items():
        steps |= {step.name: step for step in _steps_for(name, record, followed, worktrees)}

    # Commands with no record may have come by an import, which asks for no further documents.
    project = ledger.project or (FedProject() if workspace.view.get(COMMANDS_ID) else None)
    if project:
        project = _follow_project(project, followed, steps, worktrees)

    # What is gone goes first, so that a renamed file in a later turn finds its pieces free.
    due = sorted(filter(_is_readable, steps.values()), key=lambda step: step.action is Action.FEED)
    done, left = due[:FILES_PER_TURN], due[FILES_PER_TURN:]
    _carry_out(done, worktrees)
    if done or project != ledger.project:
        with changing_ledger(workspace.writer) as latest:
            for step in done:
                # A feed may have named another encoding meanwhile.
                encoding = latest.files.get(step.name, step.record).encoding
                latest.files[step.name] = structs.replace(step.record, encoding=encoding)
            if latest.project == ledger.project and not left:
                latest.project = project
    return len(left)


def _roots(reader: Reader) -> list[str]:
    """The store's worktrees, or none if its entries may be of several projects, or of none."""
    store = reader.view().store
    if store.scope == GLOBAL:
        return []
    if store.path == reader.home.path and not all(map(_is_at_hand, listed_roots(store.path))):
        return []  # the missing one may be another project, whose files have the same names
    return list(filter(_is_at_hand, store.worktrees()))


def _is_at_hand(folder: str) -> bool:
    """Whether a folder is there. A disk that is not mounted may leave an empty one."""
    try:
        with os.scandir(folder) as children:
            return any(children)
    except OSError:
        return False


def _unrecorded(reader: Reader, recorded: dict[str, FedFile]) -> dict[str, FedFile]:
    """The files that have pieces and no record, as those that an earlier release fed.

    An import can name any path, so only the project's own documents and code count.
    """
    names = (name for name in reader.view().listed(keys.FILE) if name not in recorded)
    return {
        name: FedFile()
        for name in names
        if not os.path.isabs(name) and ".." not in name.split("/")
        if file_types.is_worth_feeding(name)
        if any(not piece.entry.modified for piece in pieces_of(reader, name))
    }


def _steps_for(
    name: str, record: FedFile, followed: dict[str, FedFile], worktrees: Worktrees
) -> list[Step]:
    """What a file needs. It is read where it was fed, or else in any worktree that has it."""
    home = worktrees.root(record.worktree)
    roots = (home, *worktrees.roots.values())
    copies = ((root, signature_of(os.path.join(root, name))) for root in roots)
    holder, signature = next((copy for copy in copies if copy[1] != ABSENT), ("", ABSENT))
    if signature == record.signature:
        return []
    seen = structs.replace(record, signature=signature)
    if holder == home:
        return [Step(name, home, structs.replace(seen, worktree=worktree_key(home)))]
    gone = Step(name, home, seen, Action.DROP)
    if os.path.isabs(name):
        return [gone] if _is_at_hand(os.path.dirname(name)) else []
    moves = worktrees.moves(home)
    for new_name in filter(file_types.is_worth_feeding, moves.renamed(name)[:1]):
        if new_name in followed:
            return [gone]
        renamed = _first_step(new_name, home, record.encoding)
        # Git also tells of renames from before the name was given to this file.
        encoding = _encoding_of(renamed)
        if encoding is not None and is_continued_in(
            worktrees.writer(home), name, renamed.path, encoding
        ):
            return [gone, renamed]
    if holder:
        return [Step(name, holder, seen)]
    # The worktree that had it may only be out of reach, unless git saw the file go.
    was_here = record.worktree in worktrees.roots or moves.was_deleted(name)
    if was_here and not moves.is_left_out(name):
        return [gone]
    return [Step(name, home, seen, Action.KEEP)]


def _first_step(name: str, root: str, encoding: str | None) -> Step:
    signature = signature_of(os.path.join(root, name))
    return Step(name, root, FedFile(worktree_key(root), signature, encoding))


def _follow_project(
    project: FedProject, followed: dict[str, FedFile], steps: dict[str, Step], worktrees: Worktrees
) -> FedProject:
    """Refresh the commands, add a step for each new document, and give the project's record."""
    root = worktrees.root(project.worktree)
    writer = worktrees.writer(root)
    head = _head_signature(writer.reader.project, writer.reader.now())
    sources = [signature_of(str(path)) for path in command_files(Path(root))]
    commands = hash_text(f"{head} {sources}")
    if commands != project.commands:
        feed_commands(writer, keeps_unread=True)
    if project.takes_new_documents and head != project.documents:
        for name in map(writer.reader.project.relative, project_documents(writer.reader.project)):
            if name not in followed and name not in steps:
                steps[name] = _first_step(name, root, "")
    return FedProject(worktree_key(root), project.takes_new_documents, head, commands)


def _head_signature(project: Project, now: Minutes) -> int:
    """A value that changes with each commit and checkout or, in a plain folder, each hour."""
    if not project.is_repository:
        return now // HOUR
    names = ("HEAD", "logs/HEAD", REF_TABLES)
    return hash_text(str([signature_of(f"{project.git_folder}/{name}") for name in names]))


def _is_readable(step: Step) -> bool:
    """Whether a step can be taken now. One that cannot is tried again at the next run."""
    if well_formed(step.name) != step.name:
        return False
    if step.action is Action.FEED:
        try:
            read_head(step.path)
        except HelixError:
            return False
    return True


def _encoding_of(step: Step) -> str | None:
    """The encoding to read a file in, "" to detect it, or None if it is not safe to read."""
    if os.path.realpath(step.path) != step.path:
        return None  # it has become a link, which may lead anywhere
    # UTF-8 comes first, since the file may have been converted to it.
    with contextlib.suppress(HelixError):
        text = read_text(step.path, "utf-8")
        if "\0" not in text and "\x1b" not in text:  # as UTF-16 and ISO-2022 have
            return "utf-8"
    return step.record.encoding


def _carry_out(steps: list[Step], worktrees: Worktrees) -> None:
    by_root = defaultdict[str, list[Step]](list)
    for step in steps:
        by_root[step.root].append(step)
    for root, its_steps in by_root.items():
        fed = (step for step in its_steps if step.action is Action.FEED)
        encodings = {step.path: _encoding_of(step) for step in fed}
        feed_again(
            worktrees.writer(root).refresh(),
            {path: encoding for path, encoding in encodings.items() if encoding is not None},
            [step.name for step in its_steps if step.action is Action.DROP],
        )


JOB = Job("refeed", refeed, queue="code", reads=(), reads_outside=True, every=1)
