"""Follow a conversation from one project to another.

After `/cd`, the server and CLAUDE_PROJECT_DIR stay as they were. An event's `cwd` changes, but it
does with every `cd` in the agent's shell too. Only `/cd` also moves the transcript.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from itertools import chain

from msgspec import Struct, structs

from helix.clients.client import Client
from helix.clients.event import Event
from helix.index.reader import LONGEST_PATH, OpenProject
from helix.store import files
from helix.store.home import Home
from helix.store.layout import CONVERSATIONS, PROJECTS
from helix.store.paths import is_within
from helix.store.project import Project, find_project
from helix.text.hashing import hash_text

MOST_OPEN = 4  # each holds a dozen files open, and a Mac allows a process 256


class Whereabouts(Struct, frozen=True):
    """Where a conversation is that has left the project in which it began."""

    folder: str = ""
    introduced: str = ""  # the folder of the project whose start it was last given


class OpenProjects:
    """The projects that the conversations begun in one folder are in. One thread uses it."""

    def __init__(self, home: Home, start: str, opener: Callable[[Project], OpenProject]) -> None:
        self.home = home
        self.start = start
        self._opener = opener
        self._opened: dict[str, OpenProject] = {}

    def at(self, folder: str) -> OpenProject:
        if folder not in self._opened:
            if len(self._opened) >= MOST_OPEN:
                del self._opened[next(each for each in self._opened if each != self.start)]
            self._opened[folder] = self._opener(find_project(folder))
        return self._opened[folder]

    def follow(self, client: Client, event: Event, can_introduce: bool) -> Whereabouts:
        """Where the event's conversation is now, and where it was last given a start.

        With `can_introduce`, the caller gives it the start of its project if the two differ.
        """
        path = self._file(event.text("session_id"))
        is_recorded = os.access(path, os.F_OK)
        known = files.read_json(path, Whereabouts) if is_recorded else Whereabouts()
        known = known if known.folder else Whereabouts(self.start, self.start)
        found, cwd = known, event.text("cwd")[:LONGEST_PATH]
        # A subagent belongs to the conversation's project, wherever it works.
        if cwd != known.folder and not event.text("agent_id") and os.path.isabs(cwd):
            folder = self._folder_of(client, event.text("transcript_path"), cwd, known.folder)
            found = structs.replace(known, folder=folder)
        kept = Whereabouts(found.folder, found.folder) if can_introduce else found
        if kept != known and event.text("session_id"):
            with contextlib.suppress(OSError, UnicodeError):  # the next event tells again
                files.write_json(path, kept)
        return found

    def _folder_of(self, client: Client, transcript: str, cwd: str, known: str) -> str:
        """The folder of the project that the main agent is in."""
        is_inside = is_within(cwd, known)
        candidates = chain(
            [known] if is_inside else [], _upwards(cwd), _upwards(known), [self.start]
        )
        base = next((each for each in candidates if client.is_filed_under(transcript, each)), "")
        base = base or (known if is_inside else self._guessed(cwd, known))
        if not is_within(cwd, base):  # its shell is in an added folder
            return known if is_within(known, base) else base
        if base == known and self.at(known).project.is_repository:
            return known
        if not os.path.isdir(cwd):
            return known
        project = self.at(known).project if base == known else find_project(base)
        if not project.is_repository:  # it may hold repositories
            project = project.holder(f"{cwd}/")
        for folder in (known, self.start):  # another worktree is the same project
            if self.at(folder).project.identity == project.identity:
                return folder
        return project.root

    def _guessed(self, cwd: str, known: str) -> str:
        """The conversation's folder, if the event has no transcript that tells."""
        for folder in (known, self.start):
            if is_within(cwd, root := self.at(folder).project.root):
                return root
        project = find_project(cwd)
        has_store = os.path.isdir(self.home.file(f"{PROJECTS}/{project.folder_name}"))
        return cwd if project.is_repository or has_store else known

    def _file(self, session_id: str) -> str:
        """It lies among the journals, and expires with them."""
        return self.home.file(f"{CONVERSATIONS}/moved/{hash_text(session_id):016x}")


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder
