"""The rules, and those that instruction files suggest."""

from helix.index.reader import Found, Reader
from helix.inject.ledger import times_at_moment
from helix.inject.rules.rulebook import rulebook
from helix.proposals.offers import Proposal, open_proposals
from helix.ui.cards import editable_card
from helix.ui.questions import Json, Question, paged


def rules(reader: Reader, question: Question) -> Json:
    book, came = rulebook(reader), times_at_moment(reader.home, reader.project)

    def show(rule: Found) -> Json:
        return editable_card(reader, rule) | {"came": came[rule.entry.id]}

    # By their place in the log's order, which muting or editing one does not change.
    every = sorted(book.rules + book.muted, key=lambda rule: -rule.view.cell("order", rule.row))
    return paged(every, question, show)


def proposals(reader: Reader, question: Question) -> Json:
    problems: list[str] = []
    every = open_proposals(reader, problems)
    return paged(every, question, Proposal.as_data) | {"notices": problems}
