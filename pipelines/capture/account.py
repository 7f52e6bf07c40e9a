"""Choose what tells a piece of work: its real request, its plan, its explanation and its ending.

The reason mostly comes before the user agrees, and the last message is often only a receipt.
"""

from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from helix.clients.exchange import Edit, Exchange, Message, Plan, Remark, Step
from helix.text.chatter import approves, corrects, is_bare, is_routine, revokes, subject_terms
from helix.text.explanations import explains, is_receipt, reasons_in, without_proposals
from helix.text.prose import QUESTION_MARKS, prose_length, split_sentences, without_code
from helix.text.subject import subject_words
from pipelines.capture.work import (
    LEAST_ANSWER,
    LEAST_FINDING,
    LEAST_REQUEST_TERMS,
    READ_CHARACTERS,
    Work,
)

MOST_EXPLANATIONS = 4
MOST_DOUBTS = 2
MOST_REPEATED = 0.8  # of an explanation's terms, the share that later text may have too
PROPOSED = "{} (in the agent's words)"


class Account(Struct, frozen=True):
    """The texts that an episode is made of, whole and not yet masked."""

    request: str
    steering: list[str]
    afterwards: list[str]
    plan: str
    explanations: list[str]  # in their order
    conclusion: str


def account_of(work: Work, ending: Exchange) -> Account:
    place = work.exchanges.index(ending) + 1
    told = work.exchanges[:place]
    plan, conclusion = _plan(work), ending.conclusion
    turns = _standing(told)
    found = [text for turn in turns for text in _explanations(turn, told)]
    if is_receipt(conclusion):
        word = _best_word([turn for turn in turns if not turn.doubts], told) or conclusion
        found = [text for text in found if text != word]
        # After an offer, the receipt still tells that it was carried out.
        conclusion = f"{word}\n\n{conclusion}" if word.endswith(QUESTION_MARKS) else word
    elif not _is_long(conclusion) and not found:
        found = [_best_word(turns, told)]
    explanations = _distinct([t for t in found if t not in ("", plan, conclusion)], conclusion)
    request = _request(work, told)
    steering = _said(told)
    if request in steering:
        steering = steering[steering.index(request) + 1 :]
    afterwards = _said(work.exchanges[place:])
    if conclusion in ("", plan):  # the work on the plan was cut off, or ended in a receipt
        plan, conclusion = "", plan
    return Account(request, steering, afterwards, plan, explanations, conclusion)


def _plan(work: Work) -> str:
    """The last plan that the user approved, unless they took it back."""
    plan = ""
    for exchange in work.exchanges:
        prompts = [Remark(exchange.prompt)] if exchange.is_users else []
        for step in (*prompts, *exchange.steps):
            if isinstance(step, Plan):
                plan = step.text
            elif isinstance(step, Remark) and revokes(step.text):
                plan = ""
    return plan


class _Turn(Struct, frozen=True):
    """The steps of an exchange that the user did not correct."""

    exchange: Exchange
    steps: list[Step]
    doubts: int = 0  # how often the user has gone on since without accepting it

    @property
    def messages(self) -> list[str]:
        return [step.text for step in self.steps if isinstance(step, Message)]

    @property
    def conclusion(self) -> str:
        whole, messages = self.exchange.conclusion, self.messages
        if whole in messages:
            return whole
        return diagnosis if (diagnosis := without_proposals(whole)) in messages else ""


def _standing(exchanges: list[Exchange]) -> list[_Turn]:
    """The turns as far as they stand. A prompt judges those since the last real request."""
    turns: list[_Turn] = []
    judged = 0
    for exchange in exchanges:
        prompt = exchange.prompt if exchange.is_users else ""
        if corrects(prompt):
            del turns[judged:]
        elif not _accepts(prompt):
            turns = _questioned(turns[:judged], turns[judged:], exchange)
        if exchange.plans:  # a plan sums up the discussion that led to it
            turns = []
        elif exchange.edits:  # what the user questioned twice has mostly been overtaken
            turns = [turn for turn in turns if turn.doubts < MOST_DOUBTS]
        if not is_bare(prompt) or judged > len(turns):
            judged = len(turns)
        turns.append(_Turn(exchange, _uncorrected(exchange.steps)))
    return turns


def _questioned(earlier: list[_Turn], latest: list[_Turn], reply: Exchange) -> list[_Turn]:
    """The turns, once the user has replied to the latest without accepting them."""
    earlier = [replace(turn, doubts=turn.doubts + bool(turn.doubts)) for turn in earlier]
    edited = {edit.path for turn in latest for edit in turn.exchange.edits}
    if edited.intersection(edit.path for edit in reply.edits):
        latest = _before_edits(latest)
    if reply.has_acted:
        latest = [replace(turn, steps=_without_proposals(turn.steps)) for turn in latest]
    return earlier + [replace(turn, doubts=turn.doubts + 1) for turn in latest]


def _accepts(said: str) -> bool:
    return is_routine(said) or is_bare(said) or (approves(said) and " but " not in said)


def _uncorrected(steps: list[Step]) -> list[Step]:
    """A turn's steps, without what a plan sums up, or the user turned down in mid-work."""
    kept: list[Step] = []
    for step in steps:
        if isinstance(step, Plan):
            kept = []
        elif isinstance(step, Remark) and not step.question:
            if corrects(step.text):
                kept = []
            elif step.is_refusal or not _accepts(step.text):
                kept = _without_proposals(kept)
        kept.append(step)
    return kept


def _before_edits(turns: list[_Turn]) -> list[_Turn]:
    """The diagnosis, without the fix that followed it."""
    first = next(place for place, turn in enumerate(turns) if turn.exchange.edits)
    steps = list(takewhile(lambda step: not isinstance(step, Edit), turns[first].steps))
    return [*turns[:first], replace(turns[first], steps=steps)]


def _without_proposals(steps: list[Step]) -> list[Step]:
    return [Message(without_proposals(s.text)) if isinstance(s, Message) else s for s in steps]


def _explanations(turn: _Turn, exchanges: list[Exchange]) -> Iterator[str]:
    """The message in which a turn best gives a reason in mid-work, and its answer."""
    closing = turn.conclusion
    earlier = [text for text in reversed(turn.messages) if text != closing and explains(text)]
    if earlier:
        yield max(earlier, key=lambda text: min(reasons_in(text), 2) + _is_long(text))
    following = exchanges[exchanges.index(turn.exchange) + 1 :][:1]
    is_accepted = any(_accepts(each.prompt) for each in following)
    is_answer = not turn.exchange.edits and (is_accepted or prose_length(closing) >= LEAST_ANSWER)
    if explains(closing) or (is_answer and _is_long(closing)):
        yield closing


def _best_word(turns: list[_Turn], exchanges: list[Exchange]) -> str:
    """What says more than a receipt: an explanation, an earlier ending, or any long message."""
    explanations = [text for turn in turns for text in _explanations(turn, exchanges)]
    endings = [turn.conclusion for turn in turns if _is_long(turn.conclusion)]
    messages = [text for turn in turns for text in turn.messages if _is_long(text)]
    for candidates in (explanations, endings, sorted(messages, key=len)):
        if news := [text for text in candidates if not is_receipt(text)]:
            return news[-1]
    return ""


def _is_long(message: str) -> bool:
    """Whether a message is long enough to hold a finding."""
    return prose_length(message) >= LEAST_FINDING


def _distinct(explanations: list[str], conclusion: str) -> list[str]:
    """The few that say most, without those that a later text says again."""
    known, kept = subject_terms(conclusion), []
    for text in reversed(explanations):
        terms = subject_terms(text[:READ_CHARACTERS])
        if not terms or len(terms & known) <= MOST_REPEATED * len(terms):
            kept.append(text)
            known |= terms
    best = sorted(kept, key=lambda text: -min(reasons_in(text), 3))[:MOST_EXPLANATIONS]
    return [text for text in reversed(kept) if text in best]


def _request(work: Work, told: list[Exchange]) -> str:
    """What the work was to do. A "yes" or a "what's next" says that only by what it refers to."""
    before = work.before
    for exchange in told:
        if exchange.is_users and not is_bare(exchange.prompt):
            return exchange.prompt
        if exchange.edits:
            break
        before = exchange
    if before and (proposal := _proposal(before)):
        return PROPOSED.format(proposal)
    return work.earlier_request or told[0].prompt


def _proposal(exchange: Exchange) -> str:
    """What the agent offered: its closing question, or the opening of an answer."""
    lines = without_code(exchange.conclusion).splitlines()
    sentences = [each for line in lines for each in split_sentences(line)]
    questions = [each for each in sentences[:-3:-1] if each.endswith(QUESTION_MARKS)]
    candidates = questions if exchange.edits else questions + sentences
    return next((s for s in candidates if subject_words(s) >= LEAST_REQUEST_TERMS), "")


def _said(exchanges: list[Exchange]) -> list[str]:
    return [str(remark) for exchange in exchanges for remark in exchange.said]
