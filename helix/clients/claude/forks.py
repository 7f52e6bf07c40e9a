"""Find the entries that a forked conversation was given under its parent's id."""

import os
import re
import time

from helix.clients.event import Event
from helix.clients.lines import end_of, seconds_of
from helix.limits import MIB
from helix.store import files
from helix.store.layout import matching
from helix.text.chatter import OPENING, RULES_OPENING

READ_BYTES = 8 * MIB
MOST_CANDIDATES = 8
LEEWAY_SECONDS = 30.0

_GIVEN = re.compile(rb"\\n#([0-9a-z]{8}) ")
_TIME = re.compile(rb'"timestamp": ?"([^"]{20,40})"')


def given_before(event: Event) -> set[str]:
    """The ids that the transcript shows, since its last compaction."""
    path = event.text("transcript_path")
    if not path.endswith(".jsonl"):
        return set()
    if event.text("source") == "fork" and not os.path.exists(path):  # it comes with the first turn
        path = _parent(path, event.number("seconds_since_last_response"))
    since_compaction = end_of(path, READ_BYTES).rpartition(b'"compact_boundary"')[2]
    given: set[str] = set()
    for line in since_compaction.split(b"\n"):
        if OPENING.encode() in line or RULES_OPENING.encode() in line:
            given.update(map(bytes.decode, _GIVEN.findall(line)))
    return given


def _parent(path: str, seconds_ago: float) -> str:
    """The transcript that a fork came from, known only by when its model last spoke."""
    spoke = time.time() - seconds_ago
    siblings = matching(os.path.dirname(path), "*.jsonl")
    saved = sorted((files.written_at(each), each) for each in siblings)
    since = [each for at, each in saved if at > spoke - LEEWAY_SECONDS][:MOST_CANDIDATES]
    distances = [(abs(_last_reply(each) - spoke), each) for each in since]
    distance, nearest = min(distances, default=(0.0, ""))
    return nearest if distance < LEEWAY_SECONDS else ""


def _last_reply(path: str) -> float:
    for line in reversed(end_of(path, MIB).split(b"\n")):
        stamp = _TIME.search(line) if b'"assistant"' in line else None
        if stamp and (seconds := seconds_of(stamp[1].decode(errors="replace"))):
            return seconds
    return 0.0
