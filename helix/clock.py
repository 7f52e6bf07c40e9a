"""Time as the log keeps it: whole minutes since 2024-01-01 UTC."""

import time

Minutes = int

HOUR = 60
DAY = 24 * HOUR
EPOCH = 28_401_120  # 2024-01-01, in minutes since 1970
_AGE_UNITS = ((365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (1, "min"))


def now() -> Minutes:
    return from_unix(time.time())


def from_unix(seconds: float) -> Minutes:
    return int(seconds // 60) - EPOCH


def to_unix(moment: Minutes) -> int:
    return (moment + EPOCH) * 60


def second_within(minute: Minutes) -> int:
    """The present in seconds since 1970, held within this minute, which may just have ended."""
    start = to_unix(minute)
    return min(max(start, int(time.time())), start + 59)


def from_wall_clock(minutes_since_1970: int) -> Minutes:
    """Convert the original's timestamps, which count minutes on the local clock."""
    return from_unix(time.mktime((*time.gmtime(minutes_since_1970 * 60)[:8], -1)))


def day(moment: Minutes) -> str:
    """The local date, as 2026-03-14."""
    return time.strftime("%Y-%m-%d", time.localtime(to_unix(moment)))


def stamp(moment: Minutes) -> str:
    """The moment in UTC, as 2026-03-14 09:26Z. Stamps sort as their moments do."""
    return time.strftime("%Y-%m-%d %H:%MZ", time.gmtime(to_unix(moment)))


def iso(written: str) -> str:
    """A stamp as ISO 8601, for data."""
    return written.replace(" ", "T")


def age(moment: Minutes, today: Minutes) -> str:
    for size, unit in _AGE_UNITS:
        if today - moment >= max(2, size):  # one tick of the clock may be a single second
            return f"{(today - moment) // size}{unit} ago"
    return "just now"
