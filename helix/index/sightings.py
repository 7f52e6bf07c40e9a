"""What capture has seen in conversations, and keeps beside the log in case it matters later.

A sighting is no entry: it is never searched, synced or exported, and a compaction erases it.
"""

from enum import StrEnum, auto
from types import NoneType
from typing import Any

from helix.index.derived import TableRecord
from helix.index.forgotten import Forgotten
from helix.index.table import Table
from helix.store import layout


class Sighting(TableRecord, frozen=True):
    """Where something was seen."""

    conversation: str
    lineage: tuple[str, ...]  # what else its conversation is forgotten with
    episode: str  # the id of the one that it goes with, if that is deleted
    at: float  # in seconds since 1970

    @property
    def forgotten_with(self) -> tuple[str, ...]:
        return self.conversation, *self.lineage

    def stands(self, forgotten: Forgotten) -> bool:
        """Whether the user has left its conversation and its episode in place."""
        is_deleted = forgotten.is_marked(self.episode) or forgotten.hides(self.conversation)
        return not (is_deleted or forgotten.has(*self.forgotten_with))


class Remedy(StrEnum):
    """What ended a failure."""

    PREPARATION = auto()  # the same command passed after another, such as an install
    CORRECTION = auto()  # the command passed in another form
    EDIT = auto()  # so the code was at fault, and not the command
    NONE = auto()


class Mistake(Sighting, frozen=True):
    """A command that failed. All its texts are masked."""

    signature: str
    command: str
    error: str  # the telling line
    is_setup: bool  # the error blames the command or the machine, and not the code
    remedy: Remedy
    cure: str = ""  # the preparation, or the corrected command
    advice: str = ""  # in words that hold in any project, if it is the machine's trap


class TypedRequest(Sighting, frozen=True):
    """A short request that the user typed. Only the stems of its words are kept."""

    terms: tuple[str, ...]
    is_follow_up: bool  # it came after a turn in which the agent had edited


class Ending(Sighting, frozen=True):
    """Where a conversation stopped."""

    branch: str
    request: str  # the last that named a subject
    reply: str  # the agent's last words
    left_open: tuple[str, ...]


MISTAKES = Table(layout.MISTAKES, Mistake, NoneType)
REQUESTS = Table(layout.REQUESTS, TypedRequest, NoneType, labels=lambda request: request.terms)
ENDINGS = Table(layout.ENDINGS, Ending, NoneType, labels=lambda ending: [ending.branch])
SIGHTINGS: tuple[Table[Any, None], ...] = (MISTAKES, REQUESTS, ENDINGS)
