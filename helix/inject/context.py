"""One event on its way through a hook, with all that the handler needs to answer it."""

import contextlib
import os
import time
from functools import cached_property
from itertools import filterfalse

from helix.clients.client import Client
from helix.clients.event import Event
from helix.clients.lines import may_be_private
from helix.entry.ids import conversation_name
from helix.entry.kinds import Episode
from helix.errors import HelixError
from helix.index import keys
from helix.index.forgotten import Forgotten
from helix.index.reader import LONGEST_PATH, Found, Reader
from helix.inject import symlinks
from helix.inject.follow_ups import FollowUps
from helix.inject.shell.trace import Trace, trace
from helix.inject.written import files_at, names_on_disk
from helix.limits import MIB
from helix.store import journal
from helix.store.journal import Conversation
from helix.store.project import Project
from helix.store.switches import Switches, places_in
from helix.transfer.team.shared_file import path_of


class HookContext:
    """What a hook's handler is given: the event, its client, a reader and the journal."""

    def __init__(self, reader: Reader, hook: str, event: Event, client: Client, room: int) -> None:
        self.client = client
        self.room = room  # the characters that the event may still add
        self.reader = reader
        self.hook = hook
        self.event = event
        self.agent = event.text("agent_id")[:80]
        self.given: list[tuple[Found, int]] = []  # each with the characters that it took
        self.notices: list[str] = []  # for the user, and not the model
        self.worktree = reader.worktree
        self._owners: dict[str, dict[Reader, tuple[str, ...]]] = {}  # rules and notes both ask

    @cached_property
    def conversation(self) -> Conversation:
        """The event's conversation, whose journal begins with its first event."""
        reader = self.reader
        folder = journal.journal_folder(reader.home, reader.project)
        # With no id, an event belongs to no conversation, and must not silence a later one.
        session = self.event.text("session_id") or os.urandom(8).hex()
        conversation = journal.open_conversation(folder, session)
        if conversation.began is None:
            lengths = (str(view.log.size) for view in reader.views)
            conversation.begin(self.agent, self.conversation_name, lengths)
            journal.remove_old_journals(reader.home)
        return conversation

    @property
    def conversation_name(self) -> str:
        return conversation_name(self.event.text("session_id"))

    @cached_property
    def tool_input(self) -> Event:
        """The arguments of the event's tool call. They may come as JSON text, parsed here once."""
        return self.event.part("tool_input")

    @property
    def command(self) -> str:
        """The shell command of the event's tool call, or ""."""
        return self.tool_input.text("command")

    @cached_property
    def trace(self) -> Trace:
        """What the event's shell command runs and writes."""
        return (
            trace(self.command, self.absolute(""), self.worktree.root) if self.command else Trace()
        )

    @cached_property
    def edited(self) -> list[str]:
        """The files of the event's tool call, if its tool is one that edits."""
        given = self.tool_input
        path = given.text("file_path") or given.text("notebook_path")
        if not path or self.event.text("tool_name") == "Read":
            return []
        return [path, *given.fields.get("more_paths", ())]

    @cached_property
    def written(self) -> dict[Reader, list[str]]:
        """The names of the files that the call writes, for each reader that may have a rule.

        Beside its path in its repository, a file is known by its path on the disk and from `~`.
        """
        names: dict[Reader, list[str]] = {}
        for path in (*self.edited, *files_at(self.trace.written, self.worktree.root)):
            # A place that cannot be read must not silence the rules for the rest of the call.
            with contextlib.suppress(HelixError, OSError, ValueError):
                for owner, paths in self.owners_of(path).items():
                    names.setdefault(owner, []).extend(filterfalse(os.path.isabs, paths))
                names[self.reader] += names_on_disk(self.absolute(path), self.worktree.root)
        return names

    @cached_property
    def may_keep_command(self) -> bool:
        """Whether the event's command and its error may be written down, as capture would them."""
        reader = self.reader
        if self._is_private():
            return False
        try:
            if not reader.config.capture.enabled:
                return False
        except HelixError:  # the settings may have been meant to turn it off
            return False
        if Forgotten(reader, reader.view()).has(self.conversation_name):
            return False
        places = places_in(self.command, self.event.text("cwd") or self.worktree.root)
        return not Switches(reader.home).keeps_out(places, time.time())

    def _is_private(self) -> bool:
        """Whether the user has typed a private passage, here or before a fork."""
        home, session = self.reader.home, self.event.text("session_id")
        is_fork = journal.start_of(home, session) == journal.AS_FORK
        if is_fork and may_be_private(self.event.text("transcript_path"), 8 * MIB):
            return True
        journals = journal.journals_named(home, session)
        return any(Conversation(path).catch_up().is_private for path in journals)

    @cached_property
    def task(self) -> dict[str, float]:
        """How well each entry matches what this agent was asked to do, by id. Most do not."""
        return self.conversation.task_of(self.agent)

    @cached_property
    def follow_ups(self) -> FollowUps:
        return FollowUps(self.reader.now())

    @cached_property
    def muted_kinds(self) -> tuple[str, ...]:
        try:
            return self.reader.config.hooks.muted
        except HelixError:  # `helix doctor` names a wrong setting
            return ()

    @property
    def shown(self) -> dict[str, str]:
        """The ids that this agent has in its context already."""
        return self.conversation.shown.get(self.agent, {})

    def may_give(self, found: Found) -> bool:
        """Whether an entry holds here, and the user has muted neither it nor its kind."""
        is_silenced = found.view.cell("flags", found.row) & keys.ASKED_ONLY
        is_of_muted_kind = found.entry.kind.policy.group in self.muted_kinds
        return not (is_silenced or is_of_muted_kind) and self.applies(found)

    def is_own(self, found: Found) -> bool:
        """Whether an entry is an episode of this very conversation."""
        entry, session = found.entry, self.event.text("session_id")
        is_of_session = isinstance(entry.kind, Episode) and entry.conversation == session
        return is_of_session or entry.id in self.conversation.episodes

    def applies(self, found: Found) -> bool:
        """Whether an entry holds here. A teammate's holds only if this worktree has its file."""
        entry = found.entry
        if not entry.is_teammates or found.view is not self.reader.view():
            return True
        return os.path.exists(path_of(entry, self.worktree.root))

    def record(self, kind: str, *fields: str) -> None:
        self.conversation.record(kind, self.agent, *fields)

    def absolute(self, path: str) -> str:
        return os.path.join(self.event.text("cwd") or self.worktree.root, path[:LONGEST_PATH])

    def relative(self, path: str) -> str:
        """A tool's path as this project's sources keep it."""
        absolute = self.absolute(path)
        return self._checkout(self.worktree.holder(absolute)).relative(absolute)

    def names_of(self, path: str) -> tuple[str, ...]:
        """A tool's path as this project's sources keep it, and then its paths through links."""
        return self._own_names(self._holders(path))

    def owners_of(self, path: str) -> dict[Reader, tuple[str, ...]]:
        """The readers that may have notes on a file, each with the file's paths there.

        A file of a submodule or an added folder belongs to that repository, which comes first.
        Notes on it may have been stored in this project before that was known.
        """
        if path not in self._owners:
            self._owners[path] = self._find_owners(path)
        return self._owners[path]

    def _find_owners(self, path: str) -> dict[Reader, tuple[str, ...]]:
        holders = self._holders(path)
        real = holders[-1][0]
        owners: dict[Reader, tuple[str, ...]] = {}
        for each, holder in holders:
            if holder.identity != self.worktree.identity:
                other = self.reader.of(holder)
                theirs = holder.relative(each), *symlinks.leading_to(real, other, holder.root)
                owners[other] = (*owners.get(other, ()), *theirs)
        owners[self.reader] = (*self._own_names(holders), *owners.get(self.reader, ()))
        return owners

    def _holders(self, path: str) -> list[tuple[str, Project]]:
        """A tool's absolute path and, if that differs, the real one, each with its holder."""
        absolute = self.absolute(path)
        paths = dict.fromkeys((absolute, symlinks.resolved(absolute)))
        return [(each, self.worktree.holder(each)) for each in paths]

    def _own_names(self, holders: list[tuple[str, Project]]) -> tuple[str, ...]:
        names = [self._checkout(holder).relative(each) for each, holder in holders]
        real = holders[-1][0]
        root = self._checkout(holders[0][1]).root
        return tuple(dict.fromkeys(names + symlinks.leading_to(real, self.reader, root)))

    def _checkout(self, holder: Project) -> Project:
        """The holder of a file if that is a worktree of this repository, or else the agent's."""
        return holder if holder.identity == self.worktree.identity else self.worktree
