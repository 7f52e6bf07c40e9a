"""Find what capture has seen and the writer has not, and cut its digest into pieces."""

import math
import os
from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from helix.clients import present_path
from helix.clients.exchange import Exchange, Transcript
from helix.entry.ids import exchange_id
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index.forgotten import Forgotten
from helix.index.reader import Reader
from helix.index.sightings import TALKS, Talk
from helix.store import files
from helix.store.project import find_project
from helix.store.reading_list import ReadingList
from helix.text.chatter import is_bare, is_routine
from helix.text.prose import prose_length
from pipelines.capture.disclosures import Disclosures
from pipelines.capture.lineage import read_transcript
from pipelines.capture.placement import TURNED_OFF, Placement
from pipelines.learn.digest import Passage, Role, digest_of

SHORT_REPLY = 300  # characters, in which an agent only reports a chore


class UnreadableError(HelixError):
    """A transcript can no longer be read."""


class Piece(Struct, frozen=True):
    """As much of a digest as one request holds. It has no passages if it is not worth one."""

    passages: list[Passage]
    steps: dict[str, int]  # by exchange: how many steps are read once this is


def unread_talks(reader: Reader, progress: ReadingList) -> list[Talk]:
    """The captured conversations that have an unread part and a transcript, by when they ended.

    One on which the writer has failed more than once comes last, and so blocks no other.
    """
    talks = TALKS.open(reader.view().store).all().values()
    unread = [
        talk
        for talk in talks
        if any(progress.steps_read(turn.id) < turn.steps for turn in talk.turns)
        and os.path.exists(_path_of(talk))
    ]
    allowed = filter(partial(may_be_read, reader), unread)
    return sorted(allowed, key=lambda talk: (max(1, progress.failures(talk.conversation)), talk.at))


def may_be_read(reader: Reader, talk: Talk) -> bool:
    """Whether the user has neither forgotten a conversation nor turned capture off."""
    forgotten = Forgotten(reader, reader.view())
    is_forgotten = forgotten.has(*(f"#{turn.id}" for turn in talk.turns))
    return reader.config.capture.enabled and talk.stands(forgotten) and not is_forgotten


def pieces_of(reader: Reader, talk: Talk, progress: ReadingList, room: int) -> list[Piece]:
    """The unread part of a conversation's digest, in pieces of about `room` bytes at most."""
    try:
        transcript = read_transcript(_path_of(talk))
    except (HelixError, OSError) as error:
        raise UnreadableError(str(error)) from error
    disclosures = Disclosures(transcript.whole)
    clean = partial(
        disclosures.masked, masking=Masking(captured=True), private=disclosures.private()
    )
    captured = {turn.id: turn.steps for turn in talk.turns}
    passages = [
        passage
        for passage in digest_of(_readable(reader, talk, transcript), transcript.whole, clean)
        if progress.steps_read(_id_of(passage)) <= passage.step < captured[_id_of(passage)]
    ]
    if not any(map(_may_teach, passages)):
        return [Piece([], captured)]
    *parts, last = _cut(passages, room)
    pieces = [Piece(part, {_id_of(each): each.step + 1 for each in part}) for part in parts]
    return [*pieces, Piece(last, captured)]


def _readable(reader: Reader, talk: Talk, transcript: Transcript) -> list[Exchange]:
    """A talk's exchanges, without those that were undone, deleted or kept out since the capture."""
    forgotten = Forgotten(reader, reader.view())
    wanted = {turn.id for turn in talk.turns if not forgotten.is_marked(turn.episode)}
    placement = Placement(reader, find_project(reader.project.root), pointed=True)
    for stay in placement.stays(transcript.whole, files.written_at(_path_of(talk))):
        if stay.reason_to_leave == TURNED_OFF:
            wanted -= {exchange_id(each.key) for each in stay.exchanges}
    return [each for each in transcript.exchanges if exchange_id(each.key) in wanted]


def _may_teach(passage: Passage) -> bool:
    """Whether a passage is more than small talk, a chore or the report of one."""
    if passage.role is Role.USER:
        return not (is_bare(passage.text) or is_routine(passage.text))
    return passage.role is not Role.AGENT or prose_length(passage.text) > SHORT_REPLY


def _cut(passages: list[Passage], room: int) -> Iterator[list[Passage]]:
    """Parts of about equal size, each of which begins with a turn if one is near."""
    sizes = [len(str(each).encode()) + 1 for each in passages]
    even = sum(sizes) / math.ceil(sum(sizes) / room)
    part: list[Passage] = []
    filled = 0
    for passage, size in zip(passages, sizes, strict=True):
        if part and (filled + size > room or (filled >= even and passage.step == 0)):
            yield part
            part, filled = [], 0
        part.append(passage)
        filled += size
    yield part


def _path_of(talk: Talk) -> str:
    return present_path(os.fsdecode(talk.transcript))


def _id_of(passage: Passage) -> str:
    return exchange_id(passage.exchange.key)
