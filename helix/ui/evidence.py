"""Find the words that taught a lesson, in what Helix has kept of its conversations."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct

from helix import clock
from helix.entry.entry import Entry
from helix.entry.ids import conversation_key
from helix.entry.kinds import Episode, Fix, Lesson, Occurrence
from helix.entry.moments import folded, is_error_of
from helix.index.forgotten import Forgotten
from helix.index.reader import Reader
from helix.index.sightings import Mistake
from helix.inject.lessons.listing import quotations_of
from helix.text.chatter import subject_terms
from helix.text.formatting import clip
from pipelines.capture.patterns import mistakes_of

LONGEST_WORDS = 400
FEWEST_COMMON_TERMS = 2


class Teaching(Struct, frozen=True):
    """Words from a conversation, and how they bear on the lesson."""

    label: str
    words: str
    conversation: str


class Evidence:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def teaching(self, entry: Entry) -> Teaching | None:
        """The words that taught a lesson or, if none are kept, the lesson that it replaced."""
        older = (found.entry for found in map(self._reader.find, entry.supersedes) if found)
        return next(filter(None, map(self._own_teaching, (entry, *older))), None)

    def _own_teaching(self, entry: Entry) -> Teaching | None:
        """The earliest words that are still kept. The writer's own citation comes first."""
        for cited in quotations_of(self._reader, entry):
            return Teaching("The writer cited these words", cited.words, cited.conversation)
        lesson = entry.lesson or Lesson()
        for occurrence in lesson.occurrences:
            if found := self._failure(lesson, occurrence) or self._typed(entry, occurrence):
                return found
        return None

    def _failure(self, lesson: Lesson, occurrence: Occurrence) -> Teaching | None:
        signatures = (lesson.signature, *lesson.also) if isinstance(lesson, Fix) else ()
        for each in self._mistakes.get(occurrence.conversation, ()):
            if each.signature in signatures or is_error_of(lesson.moments, folded(each.error)):
                words = f"$ {each.command}\n{each.error}" + (
                    f"\n$ {each.cure}" if each.cure else ""
                )
                return Teaching("This command failed", words, each.conversation)
        return None

    def _typed(self, entry: Entry, occurrence: Occurrence) -> Teaching | None:
        """The user's words that are nearest to a lesson, since the agent cites none."""
        terms = subject_terms(entry.text)
        ranked = [
            (len(terms & subject_terms(said)), said, episode.conversation)
            for episode in self._episodes(occurrence)
            for said in (episode.request, *episode.steering, *episode.afterwards)
        ]
        common, words, conversation = max(ranked, default=(0, "", ""))
        if common < FEWEST_COMMON_TERMS:
            return None
        return Teaching("You said this", clip(words, LONGEST_WORDS), conversation)

    def _episodes(self, occurrence: Occurrence) -> Iterator[Episode]:
        view = self._reader.view()
        arrays = view.arrays
        is_near = np.abs(arrays["date"] - clock.from_unix(occurrence.at)) <= clock.DAY
        rows = np.flatnonzero(arrays.live & arrays.of_kind(Episode) & is_near)
        for entry in view.entries(rows.tolist()):
            is_of_it = conversation_key(entry.conversation) == occurrence.conversation
            if is_of_it and isinstance(entry.kind, Episode):
                yield entry.kind

    @cached_property
    def _mistakes(self) -> dict[str, list[Mistake]]:
        """By the key of their conversation."""
        view = self._reader.view()
        found: dict[str, list[Mistake]] = {}
        for each in mistakes_of(view.store, Forgotten(self._reader, view)):
            found.setdefault(conversation_key(each.conversation), []).append(each)
        return found
