from datetime import date, datetime

import pytest

from helix import clock
from helix.search.query import Query
from helix.search.search import looking_back
from helix.text.periods import local_day, read_period

FRIDAY = clock.from_unix(datetime(2026, 3, 13, 0, 30).timestamp())


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("today", (3, 13), (3, 13)),
        ("Yesterday", (3, 12), (3, 12)),
        ("the day before yesterday", (3, 11), (3, 11)),
        ("last Tuesday", (3, 10), (3, 10)),
        ("last friday", (3, 6), (3, 6)),
        ("3 days ago", (3, 10), (3, 10)),
        ("two weeks ago", (2, 23), (3, 1)),
        ("this-week", (3, 9), (3, 15)),
        ("last week", (3, 2), (3, 8)),
        ("last month", (2, 1), (2, 28)),
        ("the past 2 days", (3, 11), (3, 13)),
    ],
)
def test_a_period_in_words_is_whole_local_days(words, first, last):
    period = read_period(words, FRIDAY)
    assert local_day(period.start) == date(2026, *first) != local_day(period.start - 1)
    assert local_day(period.end - 1) == date(2026, *last) != local_day(period.end)


@pytest.mark.parametrize("text", ["backups run on Tuesday", "what did Maria do last week?"])
def test_only_a_question_on_our_own_past_looks_back(text):
    assert looking_back(Query(text), FRIDAY) is None
