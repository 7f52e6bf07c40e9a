"""What the index knows of an entry: its columns, and the keys that lead to its row.

A key is a 64-bit number: the hash of a term or of a label, an id, or the hash of a whole text.
Those below `LIVE_KEYS` lead to dead rows too.
"""

import struct
from collections.abc import Sequence
from typing import Literal

import msgspec

from helix.store.log.entry import (
    FROM_COMMIT,
    FROM_CONVERSATION,
    FROM_FILE,
    FROM_FIX,
    FROM_TEAM,
    FROM_WEB,
    Entry,
    id_number,
)
from helix.text.categories import ARCHITECTURE, GOTCHAS, INVARIANTS, RETIRED_TAGS
from helix.text.globs import is_glob
from helix.text.hashing import hash_bytes, hash_text
from helix.text.tokenizer import indexed_terms, split_runs

# Each column's name and `struct` type, in the order of the file.
COLUMNS: dict[str, Literal["B", "H", "I", "i", "Q"]] = {
    "offset": "I",
    "size": "I",
    "id": "Q",
    "order": "I",  # sorts a topic's entries; an edit inherits it
    "date": "i",
    "topic": "Q",
    "file": "Q",  # the key of its source's path, or 0
    "text": "Q",
    "content": "Q",  # see `content_hash`
    "length": "I",  # in terms
    "flags": "H",
    "confidence": "B",  # in hundredths
    "live": "B",
}

# Labels are a prefix and a value. No term holds a colon, so the two never meet.
TOPIC = "topic:"
TAG = "tag:"
FILE = "file:"
KIND = "kind:"
ORIGIN = "origin:"
LINKS_TO = "link:"
SUPERSEDES = "supersedes:"
EPISODE_ON = "branch:"
WRITTEN_ON = "written:"  # the branch of a note
RULE_LABEL = "kind:rule"
ON_GLOB = "source:glob"
UNPINNED = "link:unpinned"  # has a link that is still a position
LISTED = (TOPIC, TAG, FILE)  # kept as text too, so that they can be listed

FED = 1
WEB = 2
FIX = 4
LASTING = 8  # architecture and invariants
WARNING = 16  # gotchas and invariants
TAGGED = 32
LINKING = 64
MARKER = 128  # of a deletion or a move; it is never live
EPISODE = 256
RULE = 512
MUTED = 1024
RETIRED = 2048  # a decision record that was superseded or rejected
TEAMMATES = 4096  # from `.helix/`, and not shared from here
FLAG_VALUES = 2 * TEAMMATES
ASKED_ONLY = MUTED | RETIRED  # no hook gives it
REPLACEABLE = FED | WEB | TEAMMATES  # it can be brought in again
IMPORTED = FED | WEB | EPISODE  # brought in wholesale, and not stored on purpose
_KIND_FLAGS = {
    FROM_FILE: FED,
    FROM_COMMIT: FED,
    FROM_WEB: WEB,
    FROM_FIX: FIX,
    FROM_CONVERSATION: EPISODE,
}
_TAG_FLAGS = {ARCHITECTURE.tag: LASTING, INVARIANTS.tag: LASTING | WARNING, GOTCHAS.tag: WARNING}

LIVE_KEYS = 1 << 63
CACHED_WORDS = 100_000
KEY_BYTES = 8


def key_of(term_or_label: str) -> int:
    return hash_text(term_or_label) | LIVE_KEYS


def deleted_successors_key(entry_id: str) -> int:
    """It leads to the markers of the deleted entries that superseded this one."""
    return id_number(entry_id) | 1 << 62


def text_key(text: str) -> int:
    return key_of(f"text:{text}")


def content_hash(entry: Entry) -> int:
    """The one answer to "has this entry changed?". It covers every field."""
    return hash_bytes(msgspec.msgpack.encode(entry))


def flags_of(entry: Entry) -> int:
    if entry.is_marker:
        return MARKER
    flags = _KIND_FLAGS.get(entry.kind, 0) | (LINKING if entry.links else 0)
    flags |= (RULE if entry.when else 0) | (MUTED if entry.muted else 0)
    flags |= RETIRED if flags & FED and not set(entry.tags).isdisjoint(RETIRED_TAGS) else 0
    flags |= TEAMMATES if entry.kind == FROM_TEAM and not entry.own else 0
    for tag in entry.tags:
        flags |= _TAG_FLAGS.get(tag, 0) | TAGGED
    return flags


def labels_of(entry: Entry) -> list[str]:
    labels = [TOPIC + entry.topic]
    labels += [TAG + tag for tag in entry.tags]
    if entry.source:
        labels.append(FILE + entry.file)
    if is_glob(entry.source):
        labels.append(ON_GLOB)
    if entry.when:
        labels.append(RULE_LABEL)
    if entry.origin:
        labels += (KIND + entry.kind, ORIGIN + entry.origin)
    if entry.kind == FROM_FIX and "." in entry.origin:  # it has a second signature
        labels.append(f"{ORIGIN}{FROM_FIX}:{entry.origin.partition('.')[2]}")
    labels += [LINKS_TO + link[1:] if link[0] == "#" else UNPINNED for link in entry.links]
    labels += [SUPERSEDES + entry_id for entry_id in entry.supersedes]
    if entry.kind == FROM_CONVERSATION:
        labels.append(EPISODE_ON + entry.branch)
    elif entry.branch and not entry.origin:
        labels.append(WRITTEN_ON + entry.branch)
    if entry.successor:  # which may be in a store that this reader does not have
        labels.append(SUPERSEDES + entry.id)
    return labels


def packed(keys: Sequence[int]) -> bytes:
    return struct.pack(f"={len(keys)}Q", *keys)


def term_keys(entry: Entry) -> bytes:
    """The packed keys of an entry's text, topic, tags and file, with repeats."""
    words = split_runs(" ".join((entry.text, entry.topic, entry.file, *entry.tags)))
    return b"".join([_word_keys[word] for word in words])


class _WordKeys(dict[bytes, bytes]):
    """The keys of each word, remembered: most words repeat, and stemming is the slow part."""

    def __missing__(self, word: bytes) -> bytes:
        if len(self) >= CACHED_WORDS:
            self.clear()
        keys = self[word] = packed([key_of(term) for term in indexed_terms(word)])
        return keys


_word_keys = _WordKeys()
EPISODES = key_of(KIND + FROM_CONVERSATION)
RULES = key_of(RULE_LABEL)
