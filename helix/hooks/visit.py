"""One event on its way through a hook, with all that the handler needs to answer it."""

from __future__ import annotations

import os

from helix.hooks import state
from helix.hooks.event import Event
from helix.hooks.state import Conversation
from helix.memory import Memory
from helix.project import find_project

LONGEST_PATH = 4_096


class Visit:
    __slots__ = ("_conversation", "agent", "event", "hook", "memory")

    def __init__(self, memory: Memory, hook: str, event: Event) -> None:
        self.memory = memory
        self.hook = hook
        self.event = event
        self.agent = event.text("agent_id")[:80]
        self._conversation: Conversation | None = None

    @property
    def conversation(self) -> Conversation:
        if self._conversation is None:
            memory = self.memory
            folder = state.journal_folder(memory.home, memory.project)
            # With no id, an event belongs to no conversation, and must not silence a later one.
            session = self.event.text("session_id") or os.urandom(8).hex()
            self._conversation = state.open_conversation(folder, session)
            if self._conversation.began is None:
                self.record(state.BEGAN, *(str(view.log.size) for view in memory.views))
                state.remove_old_journals(memory.home)
        return self._conversation

    @property
    def shown(self) -> dict[str, str]:
        """The ids that this agent has in its context already."""
        return self.conversation.shown.get(self.agent, {})

    def record(self, kind: str, *fields: str) -> None:
        self.conversation.record(kind, self.agent, *fields)

    def locate(self, path: str) -> tuple[str, str]:
        """A tool's path as an absolute one, and as sources keep it."""
        project = self.memory.project
        folder = self.event.text("cwd") or project.root
        absolute = os.path.join(folder, path[:LONGEST_PATH])
        if folder != project.root:
            # The agent may have entered a worktree since the server started.
            here = find_project(folder)
            if here.identity == project.identity and absolute.startswith(f"{here.root}/"):
                project = here
        return absolute, project.relative(absolute)
