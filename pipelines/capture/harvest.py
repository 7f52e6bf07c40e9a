"""Work out a run of exchanges' episodes, and what a rewind took back."""

from msgspec import Struct, structs

from helix import clock
from helix.clients.exchange import Exchange, Transcript
from helix.clock import Minutes
from helix.entry.entry import Entry
from helix.entry.ids import exchange_id
from helix.index.sightings import Sighting
from pipelines.capture.episode import Composer
from pipelines.capture.lineage import Lineage, name_of
from pipelines.capture.private_turns import without_private_replies
from pipelines.capture.revisions import Extent
from pipelines.capture.work import Work, cut

TOPIC = "conversations"


class Reading(Struct, frozen=True):
    """A transcript that is being captured."""

    transcript: Transcript
    saved: float  # when its file was last written
    offset: int  # what ends before this was captured already
    doubtful: set[str]  # see `lineage_of`


class Harvest:
    """What some of a transcript's exchanges give, all in one project. It stores nothing."""

    def __init__(
        self,
        reading: Reading,
        exchanges: list[Exchange],
        lineage: Lineage,
        composer: Composer,
        now: Minutes,
    ) -> None:
        own = {exchange.key for exchange in exchanges}
        exchanges = [e for e in without_private_replies(reading.transcript.whole) if e.key in own]
        self._reading = reading
        self._lineage = lineage
        self._composer = composer
        self._undone_keys = {exchange.key for exchange in reading.transcript.undone}
        works = cut([each for each in exchanges if each.key not in self._undone_keys])
        self._settled = [work for work in works if work.has_settled_something]
        self._fresh = [work for work in works if work.exchanges[-1].offset >= reading.offset]
        self.entries = list(filter(None, (self._entry(work, now) for work in self._fresh)))
        self.episode_ids = list(map(_id_of, self._settled))
        self.last_start = works[-1].exchanges[0].offset if works else 0

    def extent(self) -> Extent:
        transcript, whole = self._reading.transcript, self._reading.transcript.whole
        keys = (exchange.key for work in self._fresh for exchange in work.exchanges)
        possible = set(map(exchange_id, (*self._undone_keys, *keys)))
        return Extent(
            conversation=transcript.session,
            until=max(exchange.ended or self._reading.saved for exchange in whole),
            exchanges=frozenset(map(name_of, whole)),
            is_rewound=bool(transcript.undone),
            gone=frozenset(possible - {entry.id for entry in self.entries}),
        )

    def where(self, exchange: Exchange) -> Sighting:
        """What a sighting in this exchange is deleted or forgotten with, and its time."""
        lineage, at = self._lineage.of(exchange.session), exchange.began or self._reading.saved
        return Sighting(exchange.session, lineage, self._episode_at(exchange), at)

    def _entry(self, work: Work, now: Minutes) -> Entry | None:
        ending = work.ending if work.has_settled_something else None
        if not (ending and (episode := self._composer.episode(work, ending)).conclusion):
            return None
        session, ended = work.exchanges[-1].session, ending.ended or self._reading.saved
        return Entry(
            topic=TOPIC,
            text=episode.text(),
            date=max(0, min(clock.from_unix(ended), now)),
            id=_id_of(work),
            kind=structs.replace(
                episode,
                conversation=session,
                ended=round(max(0, ended)),
                exchanges=len(work.exchanges),
            ),
            branch=episode.branch,
            conversations=(*self._lineage.of(session), name_of(work.exchanges[-1])),
        )

    def _episode_at(self, exchange: Exchange) -> str:
        """The id of the episode that an exchange is in or follows, or else of the first."""
        begun = [work for work in self._settled if work.exchanges[0].offset <= exchange.offset]
        return next(map(_id_of, begun[-1:] or self._settled[:1]), "")


def _id_of(work: Work) -> str:
    return exchange_id(work.exchanges[0].key)
