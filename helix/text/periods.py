"""Read a stretch of days from words: `yesterday`, `last tuesday`, `3 days ago`."""

import re
from datetime import date, datetime, time, timedelta

from msgspec import Struct

from helix import clock
from helix.clock import Minutes

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
_UNIT = "day|week|month"
PERIOD = re.compile(
    r"\b(?:(?P<today>today|this (?:morning|afternoon))"
    r"|(?P<before>(?:the )?day before )?(?P<yesterday>yesterday|last night)"
    rf"|(?:(?:last|on|this) )?(?P<weekday>{'|'.join(_WEEKDAYS)})"
    rf"|(?P<back>{_COUNT}) (?P<unit>{_UNIT})s? ago"
    rf"|(?:(?:in|over) )?(?:the )?(?:last|past) (?P<span>{_COUNT}) (?P<units>{_UNIT})s"
    r"|(?P<which>this|last)[ -](?P<whole>week|month))\b",
    re.IGNORECASE,
)
_DAYS = {"day": 1, "week": 7, "month": 30}


class Period(Struct, frozen=True):
    """Whole days by the local clock."""

    start: Minutes
    end: Minutes


def read_period(text: str, now: Minutes) -> Period | None:
    """The period that the whole text names."""
    words = PERIOD.fullmatch(" ".join(text.split()))
    return period_of(words, now) if words else None


def period_of(words: re.Match[str], now: Minutes) -> Period:
    """The period that a match of `PERIOD` names."""
    said = {name: (value or "").lower() for name, value in words.groupdict().items()}
    today = local_day(now)
    if said["span"]:
        return _days(today - timedelta(_number(said["span"]) * _DAYS[said["units"]]), today)
    unit = said["unit"] or said["whole"] or "day"
    back = _units_back(said, today)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        first = date(year, month + 1, 1)
        return _days(first, (first + timedelta(31)).replace(day=1) - timedelta(1))
    if unit == "week":
        monday = today - timedelta(days=today.weekday(), weeks=back)
        return _days(monday, monday + timedelta(6))
    day = today - timedelta(back)
    return _days(day, day)


def local_day(moment: Minutes) -> date:
    return datetime.fromtimestamp(clock.to_unix(moment)).date()


def _units_back(said: dict[str, str], today: date) -> int:
    """How many days, weeks or months ago the period was."""
    if said["weekday"]:
        return (today.weekday() - _WEEKDAYS.index(said["weekday"])) % 7 or 7
    if said["back"]:
        return _number(said["back"])
    if said["before"]:
        return 2
    return 1 if said["yesterday"] or said["which"] == "last" else 0


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else max(1, _NUMBERS.index(word))


def _days(first: date, last: date) -> Period:
    midnights = (datetime.combine(day, time()).timestamp() for day in (first, last + timedelta(1)))
    return Period(*map(clock.from_unix, midnights))
