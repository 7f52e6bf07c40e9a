"""Read a date as people and other tools write it, and never guess between two readings."""

import contextlib
import re
from datetime import datetime, timedelta, timezone, tzinfo

from helix import clock
from helix.clock import DAY, Minutes
from helix.errors import HelixError
from helix.text.periods import read_period
from helix.text.secrets import quoted

LONGEST_DATE = 80
_EPOCH_NUMBER = re.compile(r"\d{9,19}(\.\d*)?")
_COMPACT = re.compile(r"(19|20)\d{10}(\d\d)?")  # 202603140926, which is no count of milliseconds
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d")  # wherever dots are used, the day comes first
_TIME_OF_DAY = re.compile(r":|\d{9}|\dT\d|\d ?([ap]\.?m|h)", re.IGNORECASE)
_SECONDS_BELOW = 1e11
# Whatever a date leaves out is taken from a default, so two defaults show what was left out.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 1))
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
        readings = set(map(clock.from_unix, _unix_times(text)))
    except (ValueError, ArithmeticError, OSError):
        readings = set()
    if len(readings) != 1:
        cause = "can be read in two ways" if readings else "is no date"
        raise HelixError(f'"{name}" is {quoted(text)}, which {cause}; {advice}')
    return readings.pop()


def _unix_times(text: str) -> list[float]:
    if len(text) > LONGEST_DATE:
        return []
    if _COMPACT.fullmatch(text):
        return _parsed(text)
    if _EPOCH_NUMBER.fullmatch(text):
        seconds = float(text)
        while seconds >= _SECONDS_BELOW:
            seconds /= 1_000
        return [seconds]
    with contextlib.suppress(ValueError):
        return [datetime.fromisoformat(text).timestamp()]
    return _parsed(text)


def _parsed(text: str) -> list[float]:
    from dateutil import parser  # slow to import, and an ISO date does without it

    orders = (
        [False] if _YEAR_FIRST.match(text) else [True] if _DOTTED.match(text) else [False, True]
    )
    # dateutil reads GMT+1 as POSIX does, an hour west; JavaScript and people mean east.
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)| \(.*\)$", "", text)
    return [
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone).timestamp()
        for day_first in orders
        for default in _DEFAULTS
    ]


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _ZONE_HOURS:
        raise ValueError(name)
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name else None
