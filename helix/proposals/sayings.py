"""Keep the sentences of the user's that may be instructions, whatever became of their work."""

from collections.abc import Callable, Collection, Iterator
from functools import cache

from helix.clients.exchange import Exchange, Remark
from helix.entry.ids import id_for
from helix.index.forgotten import Forgotten
from helix.index.sayings import SAYINGS, Saying
from helix.inject.rules.classifier import Coefficients
from helix.text.chatter import subject_terms
from helix.text.instructions import sayings_in
from helix.text.secrets import MASK
from helix.writer.writer import Writer

LEAST_SCORE = -2.2  # well below what is noticed in one prompt: repetition is the other evidence
MOST_SAYINGS = 5_000  # the latest
LONGEST_SAYING = 300


def sayings_of(
    exchanges: list[Exchange], clean: Callable[[str], str], weights: Coefficients
) -> dict[str, Saying]:
    """The sayings in some exchanges, by keys that a fork shares. `clean` masks a text."""
    sayings = {}
    for exchange in exchanges:
        for typed in (remark for remark in exchange.said if remark.is_typed):
            for saying in _in_text(exchange, typed, clean, weights):
                sayings[id_for(exchange.key, saying.text)] = saying
    return sayings


def keep_sayings(writer: Writer, found: dict[str, Saying], undone: Collection[str] = ()) -> None:
    """Add the new sayings to the store's table, which keeps only the latest, and drop some."""
    view = writer.reader.view()
    known = SAYINGS.open(view.store)
    if all(map(known.get, found)) and not any(map(known.get, undone)):
        return
    with writer.locked(view):
        writer.bind(view)
        new = standing(found, Forgotten(writer.reader, view))
        every = (new | SAYINGS.open(view.store).all()).items()
        latest = sorted((pair for pair in every if pair[0] not in undone), key=lambda e: -e[1].at)
        SAYINGS.publish(view.store, dict(latest[:MOST_SAYINGS]))


def standing(sayings: dict[str, Saying], forgotten: Forgotten) -> dict[str, Saying]:
    """The sayings whose conversations and episodes the user has not taken away."""

    @cache
    def stands(episode: str, conversation: str, *lineage: str) -> bool:
        is_deleted = forgotten.is_marked(episode) or forgotten.hides(conversation)
        return not (is_deleted or forgotten.has(conversation, *lineage))

    return {
        key: each for key, each in sayings.items() if stands(each.episode, *each.forgotten_with)
    }


def _in_text(
    exchange: Exchange, typed: Remark, clean: Callable[[str], str], weights: Coefficients
) -> Iterator[Saying]:
    said, is_rejection = typed.text, typed.is_refusal
    if not (likely := dict(_scored(said, is_rejection, weights))):
        return
    # What masking would touch is no rule, and a key's lines are known only as a whole.
    masked = set(sayings_in(clean(said)))
    command = clean(typed.command)
    for text, score in likely.items():
        if text in masked and MASK not in text:
            yield Saying(text, exchange.session, score, exchange.began, is_rejection, command)


def _scored(said: str, is_rejection: bool, weights: Coefficients) -> Iterator[tuple[str, float]]:
    for text in sayings_in(said):
        if len(text) <= LONGEST_SAYING:
            score = weights.of_saying(text, len(said))
            if (score > LEAST_SCORE or is_rejection) and subject_terms(text):
                yield text, round(score, 2)
