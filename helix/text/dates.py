"""Read a date as people and other tools write it, and never guess between two readings."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from helix import clock
from helix.clock import DAY, Minutes
from helix.errors import HelixError
from helix.text.periods import read_period
from helix.text.secrets import quoted

LONGEST_DATE = 80
CACHED_DATES = 100
# 202603140926 is a date, and no count of milliseconds.
_UNIX_TIME = re.compile(r"(?!(19|20)\d{10}(\d\d)?$)\d{9,19}(\.\d*)?")
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d")  # wherever dots are used, the day comes first
_TIME_OF_DAY = re.compile(r":|\d{9}|\dT\d|\d ?([ap]\.?m|h)", re.IGNORECASE)
_SECONDS_BELOW = 1e11
# dateutil reads GMT+1 as an hour west, where people mean east, and refuses a zone's long name.
_ZONE_WORDS = re.compile(r"(GMT|UTC)(?=[+-]\d)| \(.*\)$")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}


def parse_date(name: str, text: str, now: Minutes) -> Minutes:
    """A date in a call: a timestamp, or a word such as `yesterday`."""
    if period := read_period(text, now):
        return period.start
    return read_timestamp(name, text, "give a date such as 2026-03-14, yesterday or last tuesday")


def parse_end(name: str, text: str, now: Minutes) -> Minutes:
    """The end of the period, the day or the minute that a date in a call names."""
    if period := read_period(text, now):
        return period.end
    return parse_date(name, text, now) + (1 if _TIME_OF_DAY.search(text) else DAY)


def read_timestamp(name: str, written: str, advice: str = "write it as 2026-03-14") -> Minutes:
    """Seconds or milliseconds since 1970, or a date in words or figures. No zone means local."""
    text = written.strip()
    try:
        readings = _readings(text) if len(text) <= LONGEST_DATE else set()
    except (ValueError, ArithmeticError, OSError):
        readings = set()
    if len(readings) != 1:
        cause = "is incomplete or can be read in two ways" if readings else "is no date"
        raise HelixError(f'"{name}" is {quoted(text)}, which {cause}; {advice}')
    return readings.pop()


def _readings(text: str) -> set[Minutes]:
    """The moments that a text may mean."""
    if _UNIX_TIME.fullmatch(text):
        seconds = float(text)
        while seconds >= _SECONDS_BELOW:
            seconds /= 1_000
        return {clock.from_unix(seconds)}
    return {clock.from_unix(moment.timestamp()) for moment in _parsed(_ZONE_WORDS.sub("", text))}


@lru_cache(CACHED_DATES)  # an import reads each record's date twice
def _parsed(text: str) -> list[datetime]:
    """A date read with two defaults and in both orders, which shows what it leaves open."""
    from dateutil.parser import parse  # slow to import, and most calls have no date

    options = (
        (datetime(2000, 1, 1), bool(_DOTTED.match(text))),
        (datetime(2004, 3, 2), not _YEAR_FIRST.match(text)),
    )
    return [
        parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default, day_first in options
    ]


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    """The zone of a date. An unknown name is refused, where dateutil would take local time."""
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _ZONE_HOURS:
        raise ValueError(name)
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name else None
