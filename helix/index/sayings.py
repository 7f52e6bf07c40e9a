"""The table of the user's sentences that may be instructions."""

from types import NoneType

from helix.index.derived import TableRecord
from helix.index.table import Table
from helix.store import layout


class Saying(TableRecord, frozen=True):
    """A sentence that the user typed, which may be an instruction."""

    text: str
    conversation: str
    score: float
    at: float
    is_rejection: bool = False
    command: str = ""  # that was rejected with it
    episode: str = ""  # the id of the one that it goes with, if that is deleted
    lineage: tuple[str, ...] = ()  # what else its conversation is forgotten with

    @property
    def forgotten_with(self) -> tuple[str, ...]:
        return self.conversation, *self.lineage


SAYINGS = Table(layout.SAYINGS, Saying, NoneType)
