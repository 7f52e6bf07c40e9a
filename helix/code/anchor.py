"""A fingerprint of the code that an entry describes, and how to find that code again.

Fingerprints stay in users' logs for ever. `docs/architecture.md` gives the format.
"""

import re
from enum import IntEnum
from functools import lru_cache

from msgspec import Struct

from helix.code.definitions import definitions
from helix.code.listing import Listing, read_listing
from helix.entry.entry import split_source
from helix.text.scripts import spaced
from helix.text.tokenizer import identifier_parts

VERSION = "1"
WHOLE_FILE = VERSION  # it says only that the file was there
MOST_RIVALS = 200
NAMING_CHARACTERS = 400
DISTINCTIVE_LINES = 3
# Agreement of surroundings: the enclosing line counts 2, and each neighbour 1.
MOST_AGREE, ALL_AGREE = 3, 4

_FORMAT = re.compile(
    rf"{VERSION}\.(\d{{1,9}})\.(\d{{1,9}})\.(\d{{1,9}})\.([0-9a-f]{{8}})([0-9a-f]{{8}})"
    r"([0-9a-f]{3})([0-9a-f]{3})([0-9a-f]{3})"
)
_NAME = re.compile(r"(`?)\b([A-Za-z_]\w+)(\(?)")
_LAST_LINE = re.compile(r":\d+-(\d{1,9})$")


class Anchor(Struct, frozen=True):
    line: int  # where the code started
    span: int  # its lines of code if the source gave a range, and 0 for a block
    copies: int  # how often the file had this very code
    prefix: int
    digest: int
    surroundings: tuple[int, ...]  # prefix hashes: of the enclosing line, the one before and after

    def __str__(self) -> str:
        hashes = f"{self.prefix:08x}{self.digest:08x}" + "".join(
            f"{s:03x}" for s in self.surroundings
        )
        return f"{VERSION}.{self.line}.{self.span}.{self.copies}.{hashes}"


class Match(IntEnum):
    CHANGED = 1
    SAME = 2


class Location(Struct, frozen=True):
    match: Match
    line: int
    last_line: int
    is_distinctive: bool = False  # enough to be recognised in another file


def fingerprint(root: str, source: str, text: str) -> str:
    """The fingerprint of the code that an entry's `text` is about, or "" if it cannot be read."""
    path, line = split_source(source)
    if (listing := read_listing(root, path)) is None:
        return ""
    line = line or _named_line(listing, text)
    start = listing.place_of(line)
    if not line or start == len(listing.code):
        return WHOLE_FILE
    last = last_line(source)
    span = max(0, listing.place_of(last + 1) - start) if last > line else 0
    end = _end(listing, start, span)
    prefix, digest = listing.prefix(start), listing.digest(start, end)
    copies = _copies(listing, _candidates(listing, prefix, listing.numbers[start]), span, digest)
    around = _surroundings(listing, start, end)
    return str(Anchor(listing.numbers[start], span, len(copies), prefix, digest, around))


def parse_anchor(text: str) -> Anchor | None:
    """Read a fingerprint. Gives None for one that names no code, or that a later Helix wrote."""
    if not (match := _FORMAT.fullmatch(text)):
        return None
    line, span, copies = map(int, match.groups()[:3])
    prefix, digest, *surroundings = (int(field, 16) for field in match.groups()[3:])
    return Anchor(line, span, copies, prefix, digest, tuple(surroundings))


def last_line(source: str) -> int:
    """The end of `path:12-20`, or 0."""
    match = _LAST_LINE.search(source)
    return int(match[1]) if match else 0


def locate(anchor: Anchor, listing: Listing, near: int) -> Location | None:
    """Find the code, as it was or changed. `near` is the line where it was last seen."""

    def agreement(start: int) -> int:
        found = _surroundings(listing, start, _end(listing, start, anchor.span))
        parent, before, after = (a == b for a, b in zip(found, anchor.surroundings, strict=True))
        return 2 * parent + before + after

    def best(places: list[int]) -> tuple[int, int]:
        start = max(places, key=agreement)  # of equals the nearest, which comes first
        return start, agreement(start)

    candidates = _candidates(listing, anchor.prefix, near)
    if same := _copies(listing, candidates, anchor.span, anchor.digest):
        start, agreed = best(same)
        is_long = _end(listing, start, anchor.span) - start >= DISTINCTIVE_LINES
        # With a copy missing, the one that is left must stand where this one stood.
        stands_out = is_long or anchor.copies == 1 or agreed > 0
        if agreed >= MOST_AGREE or (len(same) >= anchor.copies and stands_out):
            distinctive = agreed == ALL_AGREE or (is_long and anchor.copies == 1)
            return _location(Match.SAME, listing, start, anchor.span, distinctive)
    if altered := [place for place in candidates if place not in same]:
        start, agreed = best(altered)
        if agreed >= MOST_AGREE or (len(candidates) == 1 and agreed):
            return _location(Match.CHANGED, listing, start, anchor.span, False)
    return _between_neighbours(anchor, listing, near)


def _between_neighbours(anchor: Anchor, listing: Listing, near: int) -> Location | None:
    """Find code whose first line was rewritten, by the two lines that it stood between."""
    centre = listing.place_of(near)
    nearby = range(max(0, centre - MOST_RIVALS), min(len(listing.code), centre + MOST_RIVALS))
    for start in sorted(nearby, key=lambda place: abs(place - centre)):
        if _short(listing.prefix(start - 1)) == anchor.surroundings[1]:
            end = _end(listing, start, anchor.span)
            if _surroundings(listing, start, end) == anchor.surroundings:
                return _location(Match.CHANGED, listing, start, anchor.span, False)
    return None


def _location(match: Match, listing: Listing, start: int, span: int, rare: bool) -> Location:
    last = listing.numbers[_end(listing, start, span) - 1]
    return Location(match, listing.numbers[start], last, rare)


def _end(listing: Listing, start: int, span: int) -> int:
    return min(len(listing.code), start + span) if span else listing.block_end(start)


def _candidates(listing: Listing, prefix: int, near: int) -> list[int]:
    places = sorted(
        listing.with_prefix(prefix), key=lambda place: abs(listing.numbers[place] - near)
    )
    return places[:MOST_RIVALS]


def _copies(listing: Listing, starts: list[int], span: int, digest: int) -> list[int]:
    return [each for each in starts if listing.digest(each, _end(listing, each, span)) == digest]


def _surroundings(listing: Listing, start: int, end: int) -> tuple[int, ...]:
    return tuple(_short(listing.prefix(place)) for place in (listing.parent(start), start - 1, end))


def _short(prefix: int) -> int:
    return prefix & 0xFFF


def _named_line(listing: Listing, text: str) -> int:
    """The line that defines the first name in the text that is written as code, or 0."""
    names = [
        name
        for quote, name, call in _NAME.findall(spaced(text[:NAMING_CHARACTERS]))
        if quote or call or len(identifier_parts(name)) > 1
    ]
    defined = _definitions(listing) if names else {}
    return next((defined[name][0] for name in names if len(defined.get(name, ())) == 1), 0)


@lru_cache(maxsize=16)
def _definitions(listing: Listing) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    text = b"\n".join(listing.lines).decode(errors="replace")
    for name, line in definitions(listing.path, text):
        lines.setdefault(name, []).append(line)
    return lines
