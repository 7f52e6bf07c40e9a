"""Decision records: the status that each states, and which of them replaces which."""

import os
import re
from collections.abc import Iterable, Iterator

from msgspec import structs

from helix.entry.entry import Entry, split_source
from helix.text.categories import DECISIONS, RETIRED_TAGS
from helix.transfer.feed import file_types
from helix.transfer.feed.documents import TRAIL, heading_of
from helix.transfer.feed.pieces import Piece

LONGEST_STATUS = 200
LONGEST_DETAILS = 300  # a piece with no more than this beside its status says nothing alone

_STATUSES = "|".join((*RETIRED_TAGS, "accepted", "proposed", "approved", "draft", "superceded"))
_STATED = re.compile(  # on a line, in a table, or under a heading of its own
    rf"^(?:.*{TRAIL})?[-*| ]*status[*: |]*\n?(?:[ *]*~~[^~\n]*~~)?"
    rf"[-*_\W]{{0,6}}(?P<status>(?:{_STATUSES})\b.*)$\n?",
    re.IGNORECASE | re.MULTILINE,
)
_FIELD = re.compile(r"^[-*| ]*[\w ]{2,20}\**[:|].*$|^[-|: ]+$", re.MULTILINE)
# A file's name, or a number that follows the verb or a word such as "ADR".
_REFERENCE = r"(?:[^;\n]{0,120}?([\w-]+)\.md\b|(?:\W*|[^.;\d]{0,30}\b(?:adr|rfc)\W*)0*(\d+)\b)"
_REPLACED_BY = re.compile(rf"(?i)(?:super[sc]eded|replaced|deprecated)\W+by\b{_REFERENCE}")
_REPLACES = re.compile(rf"(?i)\b(?:super[sc]edes|replaces)\b{_REFERENCE}")
_NUMBER = re.compile(r"(?i)(?:adr|rfc)?[-_]?0*(\d+)")


def is_record(path: str, pieces: Iterable[Piece]) -> bool:
    """Whether a document is a decision record, by its folder, its name or a heading."""
    if file_types.is_among_decisions(path) or os.path.basename(path).lower().startswith("adr"):
        return True
    return any(_heading(piece.name).startswith("decision") for piece in pieces)


def with_status(pieces: list[Piece]) -> list[Piece]:
    """Add a record's status to each piece, as each is read alone, and drop its own piece."""
    for piece in pieces[:3]:
        if stated := _STATED.search(piece.text):
            status = stated["status"].strip("|*_ ")
            if _heading(piece.name) == "status":
                status = " ".join(piece.text[stated.start("status") :].split())
            line = f"Status: {status[:LONGEST_STATUS].replace('*', '')}"
            said = [each for each in pieces if not _is_details(each, piece)] or pieces
            return [each if _STATED.search(each.text) else _ending_in(each, line) for each in said]
    return pieces


def has_status(text: str) -> bool:
    return bool(_STATED.search(text))


def retired_tags(text: str) -> tuple[str, ...]:
    """The tag of a piece whose record does not stand."""
    stated = _STATED.findall(text)
    status = stated[-1].lower().replace("superceded", "superseded") if stated else ""
    return tuple(tag for tag in RETIRED_TAGS if status.startswith(tag))


def successions(entries: Iterable[Entry]) -> dict[str, tuple[str, ...]]:
    """For each numbered record's piece, the ids that it supersedes: its decision has them all."""
    records: dict[str, list[Entry]] = {}  # by file
    for entry in sorted(entries, key=lambda each: split_source(each.source)):
        if DECISIONS.tag in entry.tags and _NUMBER.match(os.path.basename(entry.file)):
            records.setdefault(entry.file, []).append(entry)
    older: dict[str, tuple[str, ...]] = {e.id: () for pieces in records.values() for e in pieces}
    for old, new in dict.fromkeys(_replacements(records)):
        if old != new:
            deciding = (e for e in records[new] if _heading(e.text).startswith("decision"))
            older[next(deciding, records[new][0]).id] += tuple(e.id for e in records[old])
    return older


def _replacements(records: dict[str, list[Entry]]) -> Iterator[tuple[str, str]]:
    """Each pair of an old record's file and that of the record which replaces it."""
    files: dict[tuple[str, str], list[str]] = {}  # by folder, and by name or number
    for path in records:
        folder, name = os.path.split(path)
        for key in {os.path.splitext(name)[0], *_NUMBER.findall(name)[:1]}:
            files.setdefault((folder, key), []).append(path)

    def meant(path: str, references: list[tuple[str, str]]) -> Iterator[str]:
        """The files referred to. A number that several have, such as a year, means none."""
        found = (files.get((os.path.dirname(path), "".join(each)), []) for each in references)
        return (paths[0] for paths in found if len(paths) == 1)

    for path, pieces in records.items():
        status = " ".join(_STATED.findall(pieces[-1].text))
        yield from ((path, new) for new in meant(path, _REPLACED_BY.findall(status)))
        if status.lower().startswith(("accepted", "approved")):
            yield from ((old, path) for old in meant(path, _REPLACES.findall(status)))


def _is_details(piece: Piece, stating: Piece) -> bool:
    """Whether a piece has only the status, or such fields as the date."""
    body = piece.text.partition("\n")[2] if piece.name else piece.text
    if piece is stating and _heading(piece.name) == "status":
        return len(body) <= LONGEST_DETAILS
    return piece.line <= stating.line and not _FIELD.sub("", body).strip()


def _ending_in(piece: Piece, line: str) -> Piece:
    return structs.replace(piece, text=f"{piece.text}\n{line}")


def _heading(text: str) -> str:
    return heading_of(text).strip().lower()
