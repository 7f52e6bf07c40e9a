"""Read a transcript, and tell which other conversations it repeats.

Claude Code's forks do not name their parents, so the one that Helix captured first counts as that.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from helix.clients import writer_of
from helix.clients.exchange import Exchange, Transcript, first_line
from helix.entry.entry import Entry
from helix.entry.history import joined
from helix.entry.ids import conversation_name, exchange_id
from helix.entry.kinds import Episode
from helix.errors import HelixError
from helix.index.view import View


class Lineage(Struct, frozen=True):
    """Where a conversation comes from."""

    parents: tuple[str, ...]  # the oldest first
    opening: str  # the `#id` of its first exchange, which every fork repeats
    is_new: bool  # no episode of its own is stored yet

    def of(self, conversation: str) -> tuple[str, ...]:
        """What else the work of this conversation, or of one of its parents, is forgotten with."""
        names = (*self.parents, conversation)
        return (*names[: names.index(conversation)], self.opening)


def read_transcript(path: str) -> Transcript:
    """A whole transcript, with its conversations named as entries name them."""
    if not os.path.isfile(path):  # opening a named pipe would wait for ever
        raise HelixError(f"cannot read {path}: there is no such file")
    with open(path, "rb", buffering=1 << 20) as file:
        transcript = writer_of(first_line(file)).read_transcript(file)
    for exchange in transcript.whole:
        exchange.session = conversation_name(exchange.session or Path(path).stem)
    transcript.forked_from = list(map(conversation_name, transcript.forked_from))
    return transcript


def name_of(exchange: Exchange) -> str:
    """The name under which an exchange is forgotten."""
    return f"#{exchange_id(exchange.key)}"


def lineage_of(
    transcript: Transcript, views: Sequence[View], doubtful: Collection[str] = ()
) -> Lineage:
    """The lineage of a transcript that has exchanges. The `doubtful` may be its forks as well."""
    whole, session = transcript.whole, transcript.session
    stored = list(_versions(whole, views))
    if settled := next((e for e in stored if e.conversation == session and e.conversations), None):
        earlier = settled.forked_from
    else:
        # A parent has an episode that ends within what they share, and the fork goes on from there.
        ends = {round(exchange.ended) for exchange in whole[:-1]}
        theirs = (e for e in stored if _ended(e) in ends and session not in e.forked_from)
        sure = (entry for entry in theirs if entry.conversation not in doubtful)
        earlier = joined(*((*entry.forked_from, entry.conversation) for entry in sure))
    named = joined(earlier, transcript.forked_from, (exchange.session for exchange in whole))
    parents = tuple(name for name in named if name != session)
    return Lineage(parents, name_of(whole[0]), all(e.conversation != session for e in stored))


def _versions(exchanges: list[Exchange], views: Sequence[View]) -> Iterator[Entry]:
    """The versions of the episodes that begin with any of these exchanges, the oldest first."""
    for exchange in exchanges:
        for view in views:
            yield from view.entries(view.versions(exchange_id(exchange.key)))


def _ended(entry: Entry) -> int | None:
    return entry.provenance.ended if isinstance(entry.provenance, Episode) else None
