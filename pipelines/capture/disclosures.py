"""What a conversation has disclosed, which can be known only from more than one of its texts."""

from collections.abc import Iterator
from functools import cached_property

from helix.clients.exchange import Exchange
from helix.text.chatter import without_own_text
from helix.text.secrets import MASK, well_formed
from helix.text.secrets.answers import answered_secrets, asks_for_credential, speaks_of_credential
from helix.text.secrets.cues import cues_in
from helix.text.secrets.detectors import Secret
from helix.text.secrets.echoes import Echoes
from helix.text.secrets.private import inside, private_passages
from helix.text.secrets.scanner import find_secrets, with_masks
from pipelines.capture.private_turns import typed_in

LONGEST_BARE = 300  # characters of a message that may be nothing but a secret


class Disclosures:
    """The secrets and private passages of a conversation. It is read when first asked about."""

    def __init__(self, exchanges: list[Exchange]) -> None:
        self._exchanges = exchanges
        self._private: dict[int, Echoes] = {}  # by the number of passages that it has learnt

    def secrets_in(self, text: str) -> list[Secret]:
        """Where a text gives a secret as an answer, or repeats one from any turn."""
        answers, echoes = self._secrets
        return [*answers.get(text, ()), *echoes.find(text)]

    def private(self, until: Exchange | None = None) -> Echoes:
        """The private passages up to and including a turn, or those of all turns."""
        last = self._places.get(until.key, len(self._exchanges)) if until else len(self._exchanges)
        passages = [passage for place, passage in self._passages if place <= last]
        if len(passages) not in self._private:
            self._private[len(passages)] = echoes = Echoes()
            for passage in passages:
                echoes.add_passage(passage)
        return self._private[len(passages)]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {exchange.key: place for place, exchange in enumerate(self._exchanges)}

    @cached_property
    def _passages(self) -> list[tuple[int, str]]:
        """Each private passage, with the place of its turn."""
        turns = enumerate(self._exchanges)
        return [(place, passage) for place, each in turns for passage in _passages_in(each)]

    @cached_property
    def _secrets(self) -> tuple[dict[str, list[Secret]], Echoes]:
        """The secrets in each text that is an answer, and the parts of all secrets."""
        answers: dict[str, list[Secret]] = {}
        echoes = Echoes()
        for place, exchange in enumerate(self._exchanges):
            for said, secrets in self._answers_in(place):
                answers.setdefault(said, []).extend(secrets)
                echoes.add_secrets(said, secrets)
            for said in map(
                public_part, (exchange.prompt, *exchange.steering, exchange.conclusion)
            ):
                # A random string with no cue will be known again by its looks.
                echoes.add_secrets(said, find_secrets(said, captured=bool(cues_in(said))))
        return answers, echoes

    def _answers_in(self, place: int) -> Iterator[tuple[str, list[Secret]]]:
        """The user's texts in one turn that answer with a secret, each with where that is."""
        exchange = self._exchanges[place]
        before = self._exchanges[place - 1] if place else Exchange("", "")
        following = [each.prompt for each in self._exchanges[place + 1 : place + 2]]
        whole = (exchange.prompt, *exchange.steering)
        beside = [before.prompt, *before.steering[-1:], before.conclusion, exchange.conclusion]
        beside += (each.conclusion for each in self._exchanges[max(0, place - 2) : place][:1])
        for number, (typed, question) in enumerate(typed_in(exchange)):
            answer = public_part(typed)
            if question:
                was_asked = asks_for_credential(question, is_question=True)
            else:
                was_asked = not number and asks_for_credential(before.conclusion)
            secrets = list(answered_secrets(answer, was_asked=True)) if was_asked else []
            if not was_asked and len(answer) <= LONGEST_BARE:
                secrets = list(answered_secrets(answer, was_asked=False))
                others = (*beside, *following, *whole[max(0, number - 2) : number + 2])
                if secrets and not any(map(speaks_of_credential, others)):
                    continue
            if secrets:
                yield public_part(whole[number]), secrets


def public_part(text: str) -> str:
    """A text without its private passages, and without what Helix printed into it."""
    text = well_formed(text)
    return without_own_text(with_masks(text, private_passages(text)))


def _passages_in(exchange: Exchange) -> Iterator[str]:
    for typed, _ in typed_in(exchange):
        for passage in private_passages(typed):
            yield well_formed(inside(typed[passage.start : passage.end])).replace(MASK, " ")
