"""What the hooks have given and cost lately, and how the jobs are doing."""

from helix import clock
from helix.clock import Minutes
from helix.index.reader import Found, Reader
from helix.inject.costs import Spending, spending_since
from helix.inject.frame import tokens
from helix.inject.ledger import Decision, decisions_in
from helix.store import journal
from helix.store.status import daemon_status, job_statuses
from helix.store.writer_state import writers_error
from helix.text.dates import parse_date
from helix.ui.cards import card
from helix.ui.projects import project_of
from helix.ui.questions import Json, Question, paged


def activity(reader: Reader, question: Question) -> Json:
    spent, now = _spending(reader, question), reader.now()
    return {
        "tokens": tokens(spent.characters),
        "conversations": spent.conversations,
        "days": [
            {"day": day, "characters": spent.by_day.get(day, {})} for day in _days(now, question)
        ],
        "daemon": daemon_status(reader.home) is not None,
        "jobs": [
            {
                "job": name,
                "store": view.store.scope,
                "backlog": job.backlog,
                "last_run": "never" if job.last_run is None else clock.age(job.last_run, now),
                "error": job.last_error or (writers_error(reader.home) if name == "learn" else ""),
            }
            for view in reader.views
            for name, job in job_statuses(view.store).items()
        ],
    }


def costliest(reader: Reader, question: Question) -> Json:
    spent = _spending(reader, question)

    def show(found: Found) -> Json:
        name = found.entry.id
        cost = {"times": spent.times_given[name], "tokens": tokens(spent.by_entry[name])}
        return card(reader, found) | cost

    entries = (reader.find(name) for name, _ in spent.by_entry.most_common())
    return paged(list(filter(None, entries)), question, show)


def given(reader: Reader, question: Question) -> Json:
    """What the hooks have given and why, the latest first: of one entry, or of all."""
    journals = journal.journals_of(reader.home, project_of(reader))
    every = [
        each for each in decisions_in(journals, journal.SHOWN) if question.id in ("", each.entry_id)
    ]
    entries = {name: reader.find(name) for name in {each.entry_id for each in every}}
    ordered = sorted(every, key=lambda each: -each.at)
    shown = [(each, found) for each in ordered if (found := entries[each.entry_id])]
    return paged(shown, question, lambda pair: _gift(reader, *pair))


def _gift(reader: Reader, decision: Decision, found: Found) -> Json:
    return card(reader, found) | {
        "key": f"{found.entry.id} {decision.at} {decision.hook}",  # an entry may be listed again
        "given": clock.iso(clock.stamp(decision.at)),
        "hook": decision.hook,
        "why": decision.reason,
        "tokens": decision.tokens,
    }


def _days(now: Minutes, question: Question) -> list[str]:
    return [clock.day(now - back * clock.DAY) for back in reversed(range(question.days))]


def _spending(reader: Reader, question: Question) -> Spending:
    since = parse_date("days", _days(reader.now(), question)[0], reader.now())
    return spending_since(reader.home, project_of(reader), since)
