"""Count what a capture did and left out, for the user who ran it and for the doctor."""

import os
from collections import Counter

from msgspec import Struct, field

from helix.clients.exchange import Transcript
from helix.store import files
from helix.store.home import Store
from helix.store.inbox import Health, capture_health
from helix.store.layout import CAPTURE_HEALTH
from helix.text.formatting import plural
from helix.text.hashing import hash_text
from helix.text.secrets import well_formed
from helix.transfer.omissions import omission_lines

LEAST_LINES = 4  # a transcript this long with no turn in it is in a format that we do not know
MOST_REMEMBERED = 2_000  # of the conversations that were left out, the latest
BROKEN = "lines that are broken or too long"
UNREADABLE = "transcripts in which no turn could be read"


class Captured(Struct):
    """What a capture did."""

    conversations: int = 0
    added: int = 0
    updated: int = 0
    retracted: int = 0
    unchanged: int = 0
    traps: int = 0  # that are new
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    problems: list[str] = []
    notices: list[str] = []

    def summary(self) -> str:
        counts = {"updated": self.updated, "retracted": self.retracted, "unchanged": self.unchanged}
        rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        rest += f"; learned {plural(self.traps, 'trap')} (`helix lessons`)" if self.traps else ""
        read = plural(self.conversations, "conversation")
        return f"read {read}: {plural(self.added, 'episode')} added{rest}"

    def omissions(self) -> list[str]:
        return omission_lines(self.left_out, {})


class Tally:
    """The report of one run, and what it adds to a store's record of capture."""

    def __init__(self) -> None:
        self.report = Captured()
        self._reasons: dict[str, list[str]] = {}  # why each transcript was left out, if it was
        self._unreadable = ""
        self._has_understood = False

    def count(self, path: str, transcript: Transcript) -> None:
        """Count a transcript, and note how well it was understood."""
        self.report.conversations += 1
        self._reasons[_key(path)] = []
        if transcript.broken_lines:
            self.report.left_out[BROKEN] += transcript.broken_lines
        prompts = sum(not exchange.is_command for exchange in transcript.exchanges)
        is_understood = transcript.has_user and (transcript.has_agent or prompts < 2)
        self._has_understood |= transcript.has_user and transcript.has_agent
        if transcript.lines >= LEAST_LINES and not is_understood:
            self.leave_out(path, UNREADABLE)
            self._unreadable = well_formed(path)
            self.report.notices.append(f"no turn could be read in {self._unreadable}")

    def leave_out(self, path: str, reason: str) -> None:
        """Count a conversation as left out, wholly or in part, once for each reason."""
        if reason not in (reasons := self._reasons.setdefault(_key(path), [])):
            reasons.append(reason)
            self.report.left_out[reason] += 1

    def is_left_out(self, path: str) -> bool:
        return bool(self._reasons.get(_key(path)))

    def save(self, store: Store) -> None:
        """Bring the store's record up to date. A transcript that is read again counts once."""
        old = capture_health(store)
        left_out = [pair for pair in (old.left_out | self._reasons).items() if pair[1]]
        new = Health(
            "" if self._has_understood else self._unreadable or old.unreadable,
            old.broken_lines + self.report.left_out[BROKEN],
            dict(left_out[-MOST_REMEMBERED:]),
        )
        if new != old:
            files.write_json(store.file(CAPTURE_HEALTH), new)


def _key(path: str) -> str:
    """A key that names no conversation, and holds when a transcript is moved or compressed."""
    return f"{hash_text(os.path.basename(path).partition('.')[0]):016x}"
