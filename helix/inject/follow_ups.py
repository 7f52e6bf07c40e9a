"""Count how often an entry was given, and then neither read, worked on nor repeated.

Each line of the tally is the key of an entry's text and a minute, so a reworded entry starts anew.
"""

import contextlib
import re
from collections.abc import Iterable

from helix.clock import DAY, Minutes
from helix.index.reader import Found
from helix.index.view import View
from helix.store import files
from helix.store.layout import GIVEN

REMEMBERED = 14 * DAY  # so an entry that was ignored gets another chance
LARGEST_TALLY = 24 * 1024  # about a thousand lines
_MINUTE = re.compile(rb"(\d{1,9})\n")


class FollowUps:
    """The tallies of the stores, each read once in an event."""

    def __init__(self, now: Minutes) -> None:
        self._now = now
        self._tallies: dict[View, bytes] = {}

    def times_ignored(self, found: Found) -> int:
        """In how many conversations the entry was given lately, since it was last used."""
        view = found.view
        if view not in self._tallies:
            self._tallies[view] = files.read_or_empty(view.store.file(GIVEN))
        _, *mentions = self._tallies[view].split(_key(found))
        if not mentions:
            return 0
        usage = view.derived.usage(found.entry.id)
        since = max(self._now - REMEMBERED, usage.since if usage else 0)
        return sum(int(minute[1]) > since for minute in map(_MINUTE.match, mentions) if minute)

    def count(self, given: Iterable[Found]) -> None:
        lines: dict[str, bytes] = {}
        for found in given:
            path = found.view.store.file(GIVEN)
            lines[path] = b"%b%b%d\n" % (lines.get(path, b""), _key(found), self._now)
        for path, data in lines.items():
            with contextlib.suppress(OSError):  # in a read-only store, nothing grows rarer
                if files.append(path, data) > LARGEST_TALLY:
                    files.replace(path, [files.read_or_empty(path)[-LARGEST_TALLY // 2 :]])


def _key(found: Found) -> bytes:
    return b"%016x " % found.view.cell("text", found.row)
