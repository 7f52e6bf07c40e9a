"""What Helix has cost in each week, and how often its lessons came up again."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta

from helix import clock
from helix.doctor.writer import check_writer
from helix.entry.kinds import Occurrence
from helix.index import keys
from helix.index.reader import Reader
from helix.inject.costs import spending_since, writers_spending
from helix.inject.frame import tokens
from helix.store import journal
from helix.store.conversation_order import ConversationOrder
from helix.ui.projects import project_of
from helix.ui.questions import Json, Question

WEEKS = 12


def weeks(reader: Reader, _: Question) -> Json:
    """The tokens and the repeats of each week, from the first that has any of either."""
    project = project_of(reader)
    characters = journal.past_spending(reader.home, project)
    for day, by_kind in spending_since(reader.home, project, 0).by_day.items():
        characters[day] += by_kind.total()
    hooks = _by_week(characters)
    writer = _by_week(writers_spending(reader.home, reader.view().store if project else None))
    told, untold = Counter[date](), Counter[date]()
    for each in _repeats(reader):
        (told if each.was_told else untold)[_monday(clock.day(clock.from_unix(each.at)))] += 1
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
    troubles = (each.message for each in check_writer(reader) if each.state == "problem")
    writers_name = str(reader.config.writer) if has_writer else ""
    return {"weeks": listed, "writer": writers_name, "trouble": next(troubles, "")}


def _repeats(reader: Reader) -> Iterator[Occurrence]:
    """The times that a lesson came up in this project although it was known."""
    order = ConversationOrder(reader.view().store)
    for view in reader.views:
        rows = (row for key in (*keys.LESSONS, keys.RULES) for row in view.rows(key))
        for entry in view.entries(rows):
            if not entry.lesson or reader.is_superseded(entry.id):  # an heir has its repeats
                continue
            for number, each in enumerate(entry.lesson.occurrences):
                # The first taught the lesson, unless it was told already, as a teammate's is.
                if (number or each.was_told) and (view is reader.view() or order.has(each)):
                    yield each


def _by_week(by_day: Counter[str]) -> Counter[date]:
    by_week: Counter[date] = Counter()
    for day, amount in by_day.items():
        by_week[_monday(day)] += amount
    return by_week


def _monday(day: str) -> date:
    given = date.fromisoformat(day)
    return given - timedelta(days=given.weekday())
