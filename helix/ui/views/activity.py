"""What the hooks and the writer have cost, what came of it, and how the jobs are doing."""

from collections import Counter
from datetime import date, timedelta

from helix import clock
from helix.clock import Minutes
from helix.index import keys
from helix.index.reader import Found, Reader
from helix.inject.costs import Spending, spending_since, writers_spending
from helix.inject.frame import tokens
from helix.inject.ledger import Decision, decisions_in
from helix.store import journal
from helix.store.status import daemon_status, job_statuses
from helix.store.writer_state import writers_error
from helix.text.dates import parse_date
from helix.ui.cards import card
from helix.ui.projects import project_of
from helix.ui.questions import Json, Question, paged

WEEKS = 12


def weeks(reader: Reader, _: Question) -> Json:
    """The tokens and the repeats of each week, from the first that has any of either."""
    project = project_of(reader)
    characters = journal.past_spending(reader.home, project)
    for day, by_kind in spending_since(reader.home, project, 0).by_day.items():
        characters[day] += by_kind.total()
    hooks = _by_week(characters)
    writer = _by_week(writers_spending(reader.home, reader.view().store if project else None))
    told, untold = map(_by_week, _repeats(reader))
    this_week = _monday(clock.day(reader.now()))
    first = min((*hooks, *writer, *told, *untold), default=this_week + timedelta(weeks=1))
    mondays = (this_week - timedelta(weeks=back) for back in reversed(range(WEEKS)))
    listed = [
        {
            "monday": monday,
            # No record is kept from before the first, so nothing is claimed of those weeks.
            "hooks": tokens(hooks[monday]) if monday >= min(hooks, default=this_week) else None,
            "writer": writer[monday],
            "told": told[monday],
            "untold": untold[monday],
        }
        for monday in mondays
        if monday >= first
    ]
    has_writer = reader.config.learn.writer != "none"
    return {"weeks": listed, "writer": str(reader.config.writer) if has_writer else ""}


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


def _repeats(reader: Reader) -> tuple[Counter[str], Counter[str]]:
    """By day, how often a lesson came up again: although the agent was told, and otherwise."""
    told, untold = Counter[str](), Counter[str]()
    for view in reader.views:
        for entry in view.entries(
            row for key in (*keys.LESSONS, keys.RULES) for row in view.rows(key)
        ):
            if entry.lesson and not reader.is_superseded(entry.id):  # its heir has its repeats
                for each in entry.lesson.occurrences[1:]:
                    (told if each.was_told else untold)[clock.day(clock.from_unix(each.at))] += 1
    return told, untold


def _by_week(by_day: Counter[str]) -> Counter[date]:
    by_week: Counter[date] = Counter()
    for day, amount in by_day.items():
        by_week[_monday(day)] += amount
    return by_week


def _monday(day: str) -> date:
    given = date.fromisoformat(day)
    return given - timedelta(days=given.weekday())


def _days(now: Minutes, question: Question) -> list[str]:
    return [clock.day(now - back * clock.DAY) for back in reversed(range(question.days))]


def _spending(reader: Reader, question: Question) -> Spending:
    since = parse_date("days", _days(reader.now(), question)[0], reader.now())
    return spending_since(reader.home, project_of(reader), since)
