"""Read the dates that tools and commands accept."""

from datetime import datetime, timedelta

from helix import clock
from helix.clock import Minutes
from helix.errors import HelixError
from helix.text.secrets import quoted


def parse_date(name: str, text: str, now: Minutes) -> Minutes:
    """Read an ISO date or a word such as `yesterday`. With no zone it is local time."""
    midnight = datetime.fromtimestamp(clock.to_unix(now)).replace(hour=0, minute=0)
    named = {
        "today": midnight,
        "yesterday": midnight - timedelta(days=1),
        "this-week": midnight - timedelta(days=midnight.weekday()),
    }
    try:
        moment = named.get(text.strip().lower()) or datetime.fromisoformat(text.strip())
        return clock.from_unix(moment.timestamp())
    except (ValueError, OverflowError):
        raise HelixError(
            f'"{name}" is {quoted(text)}; give a date such as 2026-03-14, {", ".join(named)}'
        ) from None
