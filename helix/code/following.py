"""Follow one entry to its code: in its file, under the file's new name, or in another file."""

from collections.abc import Iterator

from msgspec import structs

from helix.code.anchor import (
    Anchor,
    Match,
    Sighting,
    fingerprint,
    last_line,
    locate,
    parse_anchor,
)
from helix.code.listing import Listing, read_listing
from helix.code.moves import Moves
from helix.index.derived import TableRecord
from helix.store.log.entry import Entry, split_source

CODE_CHANGED = "its code changed"
CODE_GONE = "its code is gone"
FILE_GONE = "its file is gone"


class Trail(TableRecord, frozen=True):
    """What is known of an entry's code."""

    given: str  # the entry's fingerprint and source; a trail for others counts for nothing
    file: str
    line: int = 0  # where the code starts, if it has been seen
    last_line: int = 0
    stale: str = ""
    adopted: str = ""  # for an entry that came with no fingerprint, the one taken at first sight
    was_here: bool = False  # the main worktree has had the code


def follow(root: str, moves: Moves, entry: Entry, before: Trail | None) -> Trail:
    given = f"{entry.anchor} {entry.source}"
    trail = before if before and before.given == given else Trail(given, entry.file)
    if trail is before and (trail.stale in (CODE_GONE, FILE_GONE) or not trail.was_here):
        moves = moves.lately
    if anchor := _anchor_of(entry, trail):
        return _follow_code(moves, entry, anchor, trail)
    trail = _follow_file(moves, entry, trail)
    # A line from a commit or an error says where something was then, and not what is meant now.
    line = split_source(entry.source)[1]
    if line and not (entry.anchor or entry.origin or trail.adopted) and moves.exists(trail.file):
        source = _in_its_file(entry, trail)
        return structs.replace(trail, adopted=fingerprint(root, source, entry.text))
    return trail


def current_source(entry: Entry, trail: Trail) -> str:
    """The entry's source, moved as its code was."""
    anchor, line = _anchor_of(entry, trail), split_source(entry.source)[1]
    if not (anchor and line and trail.line) or trail.line == anchor.line:
        return _in_its_file(entry, trail)
    first = max(1, line + trail.line - anchor.line)
    return f"{trail.file}:{first}" + (f"-{trail.last_line}" if last_line(entry.source) else "")


def _in_its_file(entry: Entry, trail: Trail) -> str:
    """The entry's source, with the file's present name and the lines as they were given."""
    return trail.file + entry.source.removeprefix(entry.file)


def _anchor_of(entry: Entry, trail: Trail) -> Anchor | None:
    return parse_anchor(entry.anchor or trail.adopted)


def _follow_file(moves: Moves, entry: Entry, trail: Trail) -> Trail:
    for path in _names(moves, entry, trail):
        return structs.replace(trail, file=path, stale="", was_here=True)
    # A second look reads only the latest commits, and must not forget what the first found.
    known_gone = trail.stale == FILE_GONE and not entry.anchor
    if trail.was_here or known_gone or moves.was_deleted(trail.file):
        return structs.replace(trail, stale=FILE_GONE)
    in_worktree = any(read_listing(other, entry.file) for other in moves.worktrees)
    return structs.replace(trail, stale=FILE_GONE if entry.anchor and not in_worktree else "")


def _follow_code(moves: Moves, entry: Entry, anchor: Anchor, trail: Trail) -> Trail:
    def look(listing: Listing | None) -> Sighting | None:
        return locate(anchor, listing, trail.line or anchor.line) if listing else None

    def at(path: str, seen: Sighting) -> Trail:
        same = seen.match is Match.SAME
        place = {"file": path, "line": seen.line, "last_line": seen.last_line}
        stale = "" if same else CODE_CHANGED
        return structs.replace(trail, **place, stale=stale, was_here=trail.was_here or same)

    lost = structs.replace(trail, stale=FILE_GONE)
    for path in _names(moves, entry, trail):
        if seen := look(moves.listing(path)):
            lost = at(path, seen)
            break
        if lost.stale == FILE_GONE:
            lost = structs.replace(trail, file=path, stale=CODE_GONE)
    if lost.stale in (CODE_GONE, FILE_GONE) and (pasted := _pasted(moves, anchor, trail.file)):
        return at(*pasted)
    if lost.stale and not trail.was_here:
        # Written in a linked worktree, about a branch that has not been merged yet.
        sightings = (look(read_listing(other, entry.file)) for other in moves.worktrees)
        if any(seen and seen.match is Match.SAME for seen in sightings):
            return Trail(trail.given, entry.file)
    return lost


def _pasted(moves: Moves, anchor: Anchor, cut_from: str) -> tuple[str, Sighting] | None:
    for path in moves.neighbours(cut_from):
        if (listing := moves.listing(path)) and listing.with_stem(anchor.stem):
            seen = locate(anchor, listing, anchor.line)
            if seen and seen.is_distinctive:
                return path, seen
    return None


def _names(moves: Moves, entry: Entry, trail: Trail) -> Iterator[str]:
    """The present files that may be the entry's. Git is asked only if the first will not do."""
    known = dict.fromkeys((trail.file, entry.file))
    yield from filter(moves.exists, known)
    for path in known:
        yield from moves.renamed(path)
