"""Group the sayings that are one instruction, and keep those that were given again."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from helix.entry.ids import id_for
from helix.entry.moments import ALWAYS
from helix.index.derived import TableRecord
from helix.index.table import Table
from helix.ingest.proposals.guessing import likely_moments
from helix.ingest.proposals.sayings import SAYINGS, Saying
from helix.store import layout
from helix.store.home import Store
from helix.text.comparison import SIMILAR, instruction_overlap
from helix.text.instructions import Gist, gist_of

REPETITION = 1.0  # the weight of the logarithm of the conversations, beside the cues' score


class Proposal(TableRecord, frozen=True):
    text: str
    when: tuple[str, ...]
    wordings: tuple[str, ...]  # the id of each; the first is the proposal's
    conversations: int = 0
    score: float = 0.0
    file: str = ""  # that holds it, if it was not typed

    @property
    def id(self) -> str:
        return self.wordings[0]


PROPOSALS = Table(layout.PROPOSALS, Proposal, list[str])  # the cursor is the sayings' keys


def wording_id(text: str) -> str:
    """It is the same for the same words in another order, or with "please"."""
    gist = gist_of(text)
    return id_for("proposal", *sorted(gist.terms or [text]), "not", *sorted(gist.ruled_out))


def propose(store: Store) -> list[Proposal]:
    """The best first. They are worked out again, and published, if the sayings have changed."""
    sayings, published = SAYINGS.open(store).all(), PROPOSALS.open(store)
    proposals = published.all()
    if (published.cursor or []) != sorted(sayings):
        proposals = {each.id: each for each in proposals_from(sayings.values())}
        PROPOSALS.publish(store, proposals, sorted(sayings))
    return sorted(proposals.values(), key=lambda each: (-each.score, each.text))


def proposals_from(sayings: Iterable[Saying]) -> list[Proposal]:
    proposals = []
    for group in _groups(sayings):
        best, count = group[0], len({saying.conversation for saying in group})
        if count > 1 or any(map(_is_an_objection, group)):
            command = next((saying.command for saying in group if saying.command), "")
            when = likely_moments(best.text, command) or (ALWAYS,)
            wordings = tuple(dict.fromkeys(wording_id(saying.text) for saying in group))
            score = best.score + REPETITION * math.log(count)
            proposals.append(Proposal(best.text, when, wordings, count, score))
    return proposals


def _is_an_objection(saying: Saying) -> bool:
    """Of what is typed on rejecting a call, much is only a question."""
    return saying.is_rejection and not saying.text.endswith("?")


def _groups(sayings: Iterable[Saying]) -> list[list[Saying]]:
    """Each is led by the wording that is most like an instruction, which the others resemble."""
    groups: list[tuple[Gist, list[Saying]]] = []
    holding: dict[str, list[int]] = defaultdict(list)
    for saying in sorted(sayings, key=lambda each: (-each.score, each.text)):
        gist = gist_of(saying.text)
        near = Counter(number for term in gist.terms for number in holding[term]).most_common(20)
        shares = ((instruction_overlap(gist, groups[n][0]), -n) for n, _ in near)
        share, number = max(shares, default=(0, 0))
        if share >= SIMILAR:
            groups[-number][1].append(saying)
            continue
        for term in gist.terms:
            holding[term].append(len(groups))
        groups.append((gist, [saying]))
    return [group for _, group in groups]
