"""Choose what tells a piece of work: its real request, its plan, its explanation and its ending.

The reason mostly comes before the user agrees, and the last message is often only a receipt.
"""

from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from helix.clients.exchange import Edit, Exchange, Message, Remark, Step
from helix.text.chatter import approves, corrects, is_bare, subject_terms
from helix.text.explanations import is_receipt, reasons_in
from helix.text.prose import split_sentences, without_code
from pipelines.capture.work import (
    LEAST_ANSWER,
    LEAST_FINDING,
    LEAST_REQUEST_TERMS,
    READ_CHARACTERS,
    Work,
)

MOST_EXPLANATIONS = 4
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
    plans = [plan.text for exchange in work.exchanges for plan in exchange.plans]
    plan, conclusion = "".join(plans[-1:]), ending.conclusion
    standing = _standing(told)
    found = [text for each in standing for text in _explanations(each, told) if text != conclusion]
    if conclusion and is_receipt(conclusion):
        conclusion = _latest_news(standing, found) or conclusion
    explanations = _distinct([t for t in found if t not in (plan, conclusion)], conclusion)
    request = _request(work, told)
    steering = _said(told)
    if request in steering:
        steering = steering[steering.index(request) + 1 :]
    afterwards = _said(work.exchanges[place:])
    if conclusion in ("", plan):  # the work on the plan was cut off, or ended in a receipt
        plan, conclusion = "", plan
    return Account(request, steering, afterwards, plan, explanations, conclusion)


class _Turn(Struct, frozen=True):
    """The steps of an exchange that the user did not correct."""

    exchange: Exchange
    steps: list[Step]

    @property
    def messages(self) -> list[str]:
        return [step.text for step in self.steps if isinstance(step, Message)]

    @property
    def conclusion(self) -> str:
        return self.exchange.conclusion if self.exchange.conclusion in self.messages else ""


def _standing(exchanges: list[Exchange]) -> list[_Turn]:
    """The turns without what the user corrected, which reaches back to their last real request."""
    turns: list[_Turn] = []
    since_request = 0
    for exchange in exchanges:
        if exchange.is_users and corrects(exchange.prompt):
            del turns[since_request:]
        elif exchange.is_users and not approves(exchange.prompt):
            turns = [_unless_redone(turn, exchange) for turn in turns]
        if exchange.is_users and not is_bare(exchange.prompt):
            since_request = len(turns)
        steps = exchange.steps
        for place, step in enumerate(exchange.steps):
            if isinstance(step, Remark) and not step.question and corrects(step.text):
                steps = exchange.steps[place:]
        turns.append(_Turn(exchange, steps))
    return turns


def _unless_redone(turn: _Turn, later: Exchange) -> _Turn:
    """A turn, or only its diagnosis if a later one changed its files: the fix may be gone."""
    if {edit.path for edit in turn.exchange.edits}.isdisjoint(edit.path for edit in later.edits):
        return turn
    return _Turn(turn.exchange, list(takewhile(lambda s: not isinstance(s, Edit), turn.steps)))


def _explanations(turn: _Turn, exchanges: list[Exchange]) -> Iterator[str]:
    """The message in which a turn best gives a reason in mid-work, and its answer."""
    closing = turn.conclusion
    earlier = [text for text in reversed(turn.messages) if text != closing]
    best = max(earlier, key=lambda text: min(reasons_in(text), 2), default="")
    if len(best) >= LEAST_FINDING and reasons_in(best):
        yield best
    following = exchanges[exchanges.index(turn.exchange) + 1 :][:1]
    is_accepted = any(approves(each.prompt) or is_bare(each.prompt) for each in following)
    is_answer = not turn.exchange.edits and (is_accepted or len(closing) >= LEAST_ANSWER)
    if len(closing) >= LEAST_FINDING and (is_answer or reasons_in(closing)):
        yield closing


def _latest_news(turns: list[_Turn], explanations: list[str]) -> str:
    """What stands in for a receipt: an explanation, an earlier ending, or any real message."""
    endings = [turn.conclusion for turn in turns if not is_receipt(turn.conclusion)]
    long = [text for turn in turns for text in turn.messages if len(text) >= LEAST_FINDING]
    others = sorted((text for text in long if not is_receipt(text)), key=len)
    return "".join((explanations or endings or others)[-1:])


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
    questions = [each for each in sentences[:-3:-1] if each.endswith("?")]
    candidates = questions if exchange.edits else questions + sentences
    return next((s for s in candidates if len(subject_terms(s)) >= LEAST_REQUEST_TERMS), "")


def _said(exchanges: list[Exchange]) -> list[str]:
    return [str(remark) for exchange in exchanges for remark in exchange.said]
