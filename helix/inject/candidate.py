"""A candidate: an entry that a source proposes, with the evidence for it."""

from enum import StrEnum

from msgspec import Struct

from helix.index.reader import Found
from helix.store import journal


class Layer(StrEnum):
    """The way in which an entry was found."""

    # By a text
    PROMPT = "prompt"
    TASK = "task"  # that a subagent was given
    ERROR = "error"  # the entry resembles it
    QUOTE = "quote"  # the entry quotes the error, or was made from it
    # By a tool call
    CALL = journal.LESSON  # a lesson names the command or the edit as its moment
    FAILURE = "failure"  # and that command has failed
    FILE = "file"
    SYMBOL = "symbol"
    STEM = "stem"
    COUPLED = "coupled"
    REMOVAL = journal.REMOVAL
    HISTORY = "history"  # a commit changed the file
    # At a conversation's start
    CONTEXT = "context"
    IN_USE = "working set"  # before a compaction


class Match(Struct, frozen=True):
    """How well an entry matches a text."""

    strength: float  # of meaning and words together: 0 by chance, and about 1 for a paraphrase
    words: float = 0.0  # the weight of the shared words, counted in words that a single entry has
    name: str = ""  # a rare identifier that both have
    best: float = 0.0  # the strength of the best entry of its group
    crowd: float = 0.0  # and that which several of them reach


class Candidate(Struct, frozen=True):
    """An entry that may be worth giving. The gate decides whether it is."""

    found: Found
    layer: Layer
    reason: str  # for `helix why`
    match: Match | None = None  # with the prompt or the error, if that found it
    is_tied: bool = False  # its author named this file, its folder, or what the edit removes
    wrote_lines: bool = False  # it is about the very definitions that the call reads or changes
