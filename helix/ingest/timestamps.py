"""Read a date as other tools and people write it, and never guess between two readings."""

import re
from datetime import datetime, tzinfo

from dateutil import parser, tz

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.text.secrets import quoted

LONGEST_DATE = 80
_EPOCH_NUMBER = re.compile(r"\d{9,19}(\.\d*)?")
_COMPACT = re.compile(r"(19|20)\d{10}(\d\d)?")  # 202603140926, which is no count of milliseconds
_YEAR_FIRST = re.compile(r"\d{4}")
_DOTTED = re.compile(r"\d\d?\. ?\d\d?\. ?\d")  # wherever dots are used, the day comes first
_SECONDS_BELOW = 1e11
# Whatever a date leaves out is taken from a default, so two defaults show what was left out.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 1))
_ZONE_HOURS = {"EST": -5, "EDT": -4, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}


def read_timestamp(name: str, written: str) -> Minutes:
    """Seconds or milliseconds since 1970, or a date in words or figures. No zone means local."""
    text = written.strip()
    try:
        if _EPOCH_NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
            seconds = float(text)
            while seconds >= _SECONDS_BELOW:
                seconds /= 1_000
            return clock.from_unix(seconds)
        readings = {clock.from_unix(moment.timestamp()) for moment in _readings(text)}
    except (ValueError, ArithmeticError, OSError):
        readings = set()
    if len(readings) != 1:
        cause = "can be read in two ways" if readings else "is no date"
        raise HelixError(f'"{name}" is {quoted(text)}, which {cause}; write it as 2026-03-14')
    return readings.pop()


def _readings(text: str) -> list[datetime]:
    if len(text) > LONGEST_DATE:
        return []
    try:
        return [datetime.fromisoformat(text)] if not _COMPACT.fullmatch(text) else _parsed(text)
    except ValueError:
        return _parsed(text)


def _parsed(text: str) -> list[datetime]:
    orders = (
        [False] if _YEAR_FIRST.match(text) else [True] if _DOTTED.match(text) else [False, True]
    )
    # dateutil reads GMT+1 as POSIX does, an hour west; JavaScript and people mean east.
    text = re.sub(r"(GMT|UTC)(?=[+-]\d)| \(.*\)$", "", text)
    return [
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for day_first in orders
        for default in _DEFAULTS
    ]


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return tz.tzoffset(name, offset)
    if name and name not in _ZONE_HOURS:
        raise ValueError(name)
    return tz.tzoffset(name, _ZONE_HOURS[name] * 3_600) if name else None
