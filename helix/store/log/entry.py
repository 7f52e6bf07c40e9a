"""An entry, and how its metadata and text are laid out in a record's body."""

from typing import Self

from msgspec import Struct, msgpack, structs

from helix import clock
from helix.clock import Minutes
from helix.text.hashing import hash_bytes, hash_text

ID_LENGTH = 8
ID_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
ID_COUNT: int = len(ID_DIGITS) ** ID_LENGTH

# An origin is one of these kinds, a colon and a detail. An entry stored on purpose has none.
FROM_FILE = "feed"  # the fed file's path
FROM_COMMIT = "git"  # the commit's hash
FROM_WEB = "web"  # the page's address
FROM_FIX = "fix"  # the error's signature
FROM_CHECKPOINT = "checkpoint"
FROM_CONVERSATION = "conversation"  # SESSION#SECOND.EXCHANGES: see `Entry.progress`
FROM_TEAM = "team"  # the name of its file in the repository's `.helix/`
# The origins of markers: versions with no text, which say why the id is no longer in the store.
DELETED = "deleted"
MOVED = "moved"
UNSHARED = "no"  # in place of a file's digest, once it was taken out of `.helix/` from here

REVISION_LENGTH = 6
KNOWN_ANCESTORS = 31  # a copy that is further behind counts as changed on its own

_KEYS = frozenset(
    ("tags", "source", "confidence", "links", "modified", "origin", "supersedes", "anchor")
)
# Helix 0.1 misreads a line with any other key, and may still be running. So later keys go on the
# anchor's line, where it takes them for part of that value, and keeps them.
_SAME_LINE = "] ["
_LATER_KEYS = ("branch", "revision", "successor", "from", "when", "hold", "muted", "shared", "own")
# Bytes 0 to 2 could pose as the start of a record, so byte 3 escapes them, and itself.
_ESCAPES = tuple((chr(byte), f"\3{byte}") for byte in (3, 2, 1, 0))


class Entry(Struct, frozen=True, gc=False, omit_defaults=True):
    """One note: its text, its topic and its metadata."""

    topic: str
    text: str
    date: Minutes
    id: str = ""
    tags: tuple[str, ...] = ()
    source: str = ""
    confidence: float = 1.0
    links: tuple[str, ...] = ()  # "#id", or "topic:index" until it is pinned to one
    supersedes: tuple[str, ...] = ()  # bare ids
    origin: str = ""
    anchor: str = ""
    modified: str = ""
    branch: str = ""  # that it was written on
    revisions: tuple[str, ...] = ()  # its own, then its ancestors'. A first version needs none.
    successor: str = ""  # of a global entry: the id of what supersedes it in some project's store
    moved_from: str = ""  # the store that it last left, and its revision there
    when: tuple[str, ...] = ()  # its moments, which make it a rule
    hold: bool = False
    unknown: tuple[str, ...] = ()  # "key: value" from a later Helix, kept as it is
    muted: bool = False  # it never comes unasked
    shared: str = ""  # the digest of its file in `.helix/`, when that was last taken in
    own: bool = False  # it was shared from here, and so stays when that file goes

    def changed(self, **fields: object) -> Self:
        return structs.replace(self, **fields)

    def fields(self) -> dict[str, object]:
        return dict(sorted(structs.asdict(self).items()))

    def after(self, parent: "Entry") -> Self:
        """This content as the revision that follows `parent`. One edit has one name anywhere."""
        content = (parent.revision, self.changed(revisions=(), moved_from=""))
        ancestors = (parent.revisions or (parent.revision,))[:KNOWN_ANCESTORS]
        return self.changed(revisions=(revision_name(content), *ancestors))

    def marker(self, why: str) -> "Entry":
        """The version that ends it. A deleted one still says what it superseded."""
        older = self.supersedes if why == DELETED else ()
        marker = Entry(self.topic, "", self.date, self.id, supersedes=older, origin=why)
        return marker.after(self).changed(moved_from=self.moved_from)

    @property
    def revision(self) -> str:
        if self.revisions:
            return self.revisions[0]
        return _revision_name(hash_text(f"{self.id} {self.text}"))

    @property
    def is_marker(self) -> bool:
        return self.origin in (DELETED, MOVED) and self.text in ("", MOVED)  # 0.1 wrote that word

    @property
    def kind(self) -> str:
        return self.origin.partition(":")[0]

    @property
    def conversation(self) -> str:
        """The id of the conversation that it is an episode of, or ""."""
        kind, _, detail = self.origin.partition(":")
        return detail.partition("#")[0] if kind == FROM_CONVERSATION else ""

    @property
    def progress(self) -> tuple[int, ...]:
        """Which of two episodes is the later: when each ended, and after how many exchanges."""
        numbers = self.origin.rpartition("#")[2].split(".")
        return self.date, *(int(each[:20]) for each in numbers if each.isdecimal())

    @property
    def file(self) -> str:
        return split_source(self.source)[0] if ":" in self.source else self.source

    @property
    def linked_ids(self) -> list[str]:
        return [link[1:] for link in self.links if link[0] == "#"]

    @property
    def written(self) -> str:
        """When the text was last written, as a stamp that sorts."""
        return max(clock.stamp(self.date), self.modified)


def split_source(source: str) -> tuple[str, int]:
    """The path and first line of `path`, `path:12`, `path:12-20` or `path:12:5`; 0 for none."""
    path, line = source, 0
    for _ in range(2):
        head, colon, place = path.rpartition(":")
        first = place.partition("-")[0]
        if not (colon and first.isdecimal() and len(first) < 10):
            break
        path, line = head, int(first)
    return path, line


def is_id(text: str) -> bool:
    return len(text) == ID_LENGTH and not text.strip(ID_DIGITS)


def id_text(number: int) -> str:
    digits = ""
    for _ in range(ID_LENGTH):
        number, digit = divmod(number, len(ID_DIGITS))
        digits = ID_DIGITS[digit] + digits
    return digits


def id_for(*parts: str) -> str:
    """An id that is the same on every machine and in every run."""
    return id_text(hash_text("\0".join(parts)) % ID_COUNT)


def id_number(entry_id: str) -> int:
    return int(entry_id, len(ID_DIGITS))


def format_body(entry: Entry) -> str:
    """Metadata first, closed by the id, so that no text can be taken for metadata."""
    later = {
        "branch": entry.branch,
        "revision": " ".join(entry.revisions),
        "successor": entry.successor,
        "from": entry.moved_from,
        "when": ", ".join(entry.when),
        "hold": "true" * entry.hold,
        "muted": "true" * entry.muted,
        "shared": entry.shared,
        "own": "true" * entry.own,
    }
    later_keys = [f"{key}: {value}" for key, value in later.items() if value]
    metadata = {
        "tags": ", ".join(entry.tags),
        "source": entry.source,
        "confidence": f"{entry.confidence:g}" if entry.confidence != 1 else "",
        "links": " ".join(entry.links),
        "modified": entry.modified,
        "origin": entry.origin,
        "supersedes": " ".join(entry.supersedes),
        "anchor": _SAME_LINE.join((entry.anchor, *later_keys, *entry.unknown)),
        "id": entry.id,
    }
    lines = [f"[{key}: {_one_line(value)}]" for key, value in metadata.items() if value]
    text = entry.text
    for raw, escaped in _ESCAPES:
        text = text.replace(raw, escaped)
    return "\n".join((*lines, text))


def parse_body(topic: str, body: str, date: Minutes) -> Entry:
    """Read a body of ours, or one of the original's, which has no id."""
    metadata: dict[str, str] = {}
    head, closed, text = body.partition("]\n")
    while closed and head[:1] == "[" and "\n" not in head:
        key, colon, value = head[1:].partition(":")
        if key == "id" and is_id(entry_id := value.strip()):
            return _entry(topic, _unescaped(text), date, entry_id, metadata)
        if not (colon and key in _KEYS):
            break
        metadata[key] = value.strip()
        head, closed, text = text.partition("]\n")
    return _parse_without_id(topic, body, date)


def _parse_without_id(topic: str, body: str, date: Minutes) -> Entry:
    metadata: dict[str, str] = {}
    lines = []
    for line in body.split("\n"):
        key, value = _metadata_line(line.strip()) if "[" in line else ("", "")
        if key in ("tags", "links") and key in metadata:
            metadata[key] += f", {value}"
        elif key == "modified" or (key in _KEYS and key not in metadata):
            metadata[key] = value
        else:
            lines.append(line)
    return _entry(topic, "\n".join(lines).strip("\n"), date, "", metadata)


def _entry(topic: str, text: str, date: Minutes, entry_id: str, metadata: dict[str, str]) -> Entry:
    source, get = metadata.pop("source", ""), metadata.get
    if not metadata:
        return Entry(topic, text, date, entry_id, source=source)
    anchor, *later = get("anchor", "").split(_SAME_LINE)
    unknown = []
    for pair in later:
        key, _, value = pair.partition(": ")
        if key in _LATER_KEYS:
            metadata[key] = value
        else:
            unknown.append(pair)
    return Entry(
        topic,
        text,
        date,
        entry_id,
        tags=tuple(filter(None, map(str.strip, get("tags", "").split(",")))),
        source=source,
        confidence=_confidence(get("confidence", "1")),
        links=tuple(get("links", "").replace(",", " ").split()),
        supersedes=tuple(filter(is_id, get("supersedes", "").split())),
        origin=get("origin", ""),
        anchor=anchor,
        modified=get("modified", ""),
        branch=get("branch", ""),
        revisions=tuple(get("revision", "").split()),
        successor=get("successor", ""),
        moved_from=get("from", ""),
        when=tuple(filter(None, map(str.strip, get("when", "").split(",")))),
        hold=get("hold") == "true",
        unknown=tuple(unknown),
        muted=get("muted") == "true",
        shared=get("shared", ""),
        own=get("own") == "true",
    )


def revision_name(content: object) -> str:
    """A name for a revision, or for any content, that is the same on every machine."""
    return _revision_name(hash_bytes(msgpack.encode(content)))


def _revision_name(number: int) -> str:
    return id_text(number % ID_COUNT)[-REVISION_LENGTH:]


def _metadata_line(line: str) -> tuple[str, str]:
    if not (line.startswith("[") and line.endswith("]")):
        return "", ""
    key, colon, value = line[1:-1].partition(":")
    return (key, value.strip()) if colon else ("", "")


def _confidence(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        return 1.0
    return value if 0 <= value <= 1 else 1.0


def _one_line(value: str) -> str:
    return value if value.isprintable() else "".join(c if c >= " " else " " for c in value)


def _unescaped(text: str) -> str:
    if "\3" in text:
        for raw, escaped in reversed(_ESCAPES):
            text = text.replace(escaped, raw)
    return text


COMMANDS_ID = id_for("commands")  # of the entry that says how to build, test and lint
