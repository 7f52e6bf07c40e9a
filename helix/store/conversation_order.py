"""The order of a project's conversations, which is the clock by which lessons age.

Each line of the file is a conversation's key and the second at which it began.
"""

import contextlib
import re
from bisect import bisect_right
from collections.abc import Mapping

from helix.entry.ids import conversation_key
from helix.entry.kinds import Occurrence
from helix.store import files
from helix.store.home import Store
from helix.store.layout import CONVERSATION_ORDER

READ_BYTES = 40_000  # the last 2,000 lines, beyond which no lesson has any heat left
_LINE = re.compile(r"([0-9a-z]{8}) (\d{1,12})\n")


class ConversationOrder:
    """A store's conversations, as they were when this was made."""

    def __init__(self, store: Store) -> None:
        self._began = {key: int(at) for key, at in _LINE.findall(_latest_lines(store))}
        self._in_order = sorted(self._began, key=self._began.__getitem__)
        self._ages = {key: age for age, key in enumerate(reversed(self._in_order))}

    def has(self, occurrence: Occurrence) -> bool:
        """Whether an occurrence was in one of this store's conversations."""
        return occurrence.conversation in self._ages

    def age_of(self, occurrence: Occurrence) -> int:
        """How many conversations have begun since. One from elsewhere is placed by its time."""
        if (age := self._ages.get(occurrence.conversation)) is not None:
            return age
        place = bisect_right(self._in_order, occurrence.at, key=self._began.__getitem__)
        return len(self._in_order) - place


def count_conversations(store: Store, began: Mapping[str, float]) -> None:
    """Add the conversations that are new, by their names."""
    known = _latest_lines(store)
    times = {conversation_key(name): max(0, int(at)) for name, at in began.items()}
    new = sorted((key for key in times if f"{key} " not in known), key=times.__getitem__)
    if lines := "".join(f"{key} {times[key]}\n" for key in new):
        with contextlib.suppress(OSError):  # in a read-only home, lessons only age more slowly
            files.append(store.file(CONVERSATION_ORDER), lines.encode())


def _latest_lines(store: Store) -> str:
    return files.mapped(store.file(CONVERSATION_ORDER))[-READ_BYTES:].decode(errors="replace")
