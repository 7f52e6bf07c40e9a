"""Read a transcript, and tell which other conversations it repeats.

Claude Code's forks do not name their parents. The hook at a conversation's start tells that it is
one, and so does a file that is younger than its first exchange. Where neither tells, the
conversation that Helix captured first counts as the parent.
"""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from helix.clients import transcript_at
from helix.clients.exchange import Exchange, Transcript
from helix.entry.entry import Entry
from helix.entry.history import joined
from helix.entry.ids import conversation_name, exchange_id
from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.view import View
from helix.store import files, journal
from helix.store.home import Home

UNKNOWN_PARENT = "unknown"
LAG_SECONDS = 2.0  # by which a transcript is written after its rows


class Lineage(Struct, frozen=True):
    """Where a conversation comes from."""

    parents: tuple[str, ...]  # the oldest first
    opening: str  # the `#id` of its first exchange, which every fork repeats
    is_guess: bool  # neither a hook nor an episode of its own has settled it yet

    def of(self, conversation: str) -> tuple[str, ...]:
        """What else the work of this conversation, or of one of its parents, is forgotten with."""
        names = (*self.parents, conversation)
        return (*names[: names.index(conversation)], self.opening)


def read_transcript(path: str) -> Transcript:
    """A whole transcript, with its conversations named as entries name them."""
    transcript = transcript_at(path)
    for exchange in transcript.whole:
        exchange.session = conversation_name(exchange.session or Path(path).stem)
    transcript.forked_from = list(map(conversation_name, transcript.forked_from))
    transcript.made = files.made_at(path)
    return transcript


def name_of(exchange: Exchange) -> str:
    """The name under which an exchange is forgotten."""
    return f"#{exchange_id(exchange.key)}"


def lineage_of(
    home: Home, transcript: Transcript, views: Sequence[View], doubtful: Collection[str] = ()
) -> Lineage:
    """The lineage of a transcript that has exchanges. The `doubtful` may be its forks as well."""
    whole, session = transcript.whole, transcript.session
    related = list(_related(whole, views))
    settled = next((e for e in related if e.conversation == session and e.conversations), None)
    start = journal.start_of(home, session) or (journal.AS_FORK if _is_younger(transcript) else "")
    if settled:
        earlier = settled.forked_from
    elif start == journal.AFRESH:
        earlier = ()
    else:
        # Its own forks are no parents, and one whose parent is unknown may be its own.
        unfit = {session, *doubtful, *(() if start else [UNKNOWN_PARENT])}
        earlier = _parents_among([e for e in related if unfit.isdisjoint(e.forgotten_with)], whole)
    named = joined(earlier, transcript.forked_from, (exchange.session for exchange in whole))
    parents = tuple(name for name in named if name != session)
    if start == journal.AS_FORK and not parents:
        parents = (UNKNOWN_PARENT,)
    return Lineage(parents, name_of(whole[0]), is_guess=not (settled or start))


def _is_younger(transcript: Transcript) -> bool:
    """Whether its file was made after the agent's first answer, and is no later copy."""
    ends = [exchange.ended for exchange in transcript.whole if exchange.conclusion]
    return bool(ends) and ends[0] < transcript.made - LAG_SECONDS < ends[-1]


def _related(exchanges: list[Exchange], views: Sequence[View]) -> Iterator[Entry]:
    """The episodes that begin with one of these exchanges, or whose conversation opens alike."""
    for view in views:
        rows = {row for each in exchanges for row in view.versions(exchange_id(each.key))}
        rows.update(view.labelled(keys.OPENS_WITH + name_of(exchanges[0])))
        yield from (entry for entry in view.entries(sorted(rows)) if _ended(entry))


def _parents_among(episodes: list[Entry], exchanges: list[Exchange]) -> tuple[str, ...]:
    """The first conversation of the family, and any other whose work these exchanges repeat."""
    first = next((entry for entry in episodes if _ended(entry) < exchanges[-1].ended - 1), None)
    if first is None:
        return ()
    own = set(map(name_of, exchanges))
    repeated = (entry for entry in episodes if own.intersection(entry.conversations[-1:]))
    families = ((*entry.forked_from, entry.conversation) for entry in repeated)
    return joined((*first.forked_from, first.conversation)[:1], *families)


def _ended(entry: Entry) -> int:
    return entry.provenance.ended if isinstance(entry.provenance, Episode) else 0
