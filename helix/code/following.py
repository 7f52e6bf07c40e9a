"""Follow one entry to its code: in its file, under the file's new name, or in another file."""

from collections.abc import Iterator

from msgspec import structs

from helix.code.anchor import Anchor, Location, Match, fingerprint, last_line, locate, parse_anchor
from helix.code.branches import Branches
from helix.code.listing import Listing
from helix.code.moves import Moves
from helix.entry.entry import Entry, split_source
from helix.index.derived import Place, TableRecord

CODE_CHANGED = "its code changed"
CODE_GONE = "its code is gone"
FILE_GONE = "its file is gone"


class Trail(TableRecord, frozen=True):
    """What is known of an entry's code."""

    anchor: str  # the entry's, and its source. When either changes, it is followed anew.
    source: str
    file: str
    line: int = 0  # where the code starts, if it has been seen
    last_line: int = 0
    stale: str = ""
    adopted: str = ""  # for an entry that came with no fingerprint, the one taken at first sight
    was_here: bool = False  # the main worktree has had the code
    seen_on: str = ""  # the branch that it had checked out then
    unmerged: str = ""  # the branch that alone has the code

    @property
    def place(self) -> Place:
        """The entry's source, moved as its code was."""
        (file, line), anchor = split_source(self.source), parse_anchor(self.anchor or self.adopted)
        source = self.file + self.source.removeprefix(file)
        if anchor and line and self.line and self.line != anchor.line:
            end = f"-{self.last_line}" if last_line(self.source) else ""
            source = f"{self.file}:{max(1, line + self.line - anchor.line)}{end}"
        return Place(self.anchor, source, self.stale, self.file != file, self.unmerged)


def follow(moves: Moves, branches: Branches, entry: Entry, before: Trail | None) -> Trail:
    """Follow an entry in the main worktree, and then check the branch that it came from."""
    own_branch = branches.name_now(entry.branch)
    trail = structs.replace(_follow_in(moves, entry, before), unmerged="")
    if not trail.stale:
        trail = structs.replace(trail, seen_on=branches.current)
        # What is being done on its own branch can outdate it too.
        own = branches.elsewhere.get(own_branch) if own_branch != branches.current else None
        return structs.replace(trail, stale=_follow_in(own, entry, None).stale) if own else trail
    if trail.was_here and trail.seen_on in ("", branches.current):
        return trail
    anchor = parse_anchor(entry.anchor or trail.adopted)

    def has_code(listing: Listing | None) -> bool:
        if anchor is None or listing is None:
            return listing is not None
        seen = locate(anchor, listing, anchor.line)
        return seen is not None and seen.match is Match.SAME

    path = moves.relative(entry.file)
    for branch in (own_branch, *branches.elsewhere):
        if branch and branches.only_on(branch, path, has_code):
            return Trail(entry.anchor, entry.source, path, adopted=trail.adopted, unmerged=branch)
    return trail


def _follow_in(moves: Moves, entry: Entry, before: Trail | None) -> Trail:
    given = (entry.anchor, entry.source)
    is_known = before and (before.anchor, before.source) == given
    trail = before if before and is_known else Trail(*given, moves.relative(entry.file))
    if trail is before and (trail.stale in (CODE_GONE, FILE_GONE) or not trail.was_here):
        moves = moves.recent
    if anchor := parse_anchor(entry.anchor or trail.adopted):
        return _follow_code(moves, entry, anchor, trail)
    trail = _follow_file(moves, entry, trail)
    # A line from a commit or an error says where something was then, and not what is meant now.
    line = split_source(entry.source)[1]
    if line and not (entry.anchor or entry.origin or trail.adopted) and moves.exists(trail.file):
        return structs.replace(
            trail, adopted=fingerprint(moves.root, trail.place.source, entry.text)
        )
    return trail


def _follow_file(moves: Moves, entry: Entry, trail: Trail) -> Trail:
    for path in _names(moves, entry, trail):
        return structs.replace(trail, file=path, stale="", was_here=True)
    # A second look reads only the latest commits, and must not forget what the first found.
    known_gone = trail.stale == FILE_GONE and not entry.anchor
    if trail.was_here or known_gone or moves.was_deleted(trail.file):
        return structs.replace(trail, stale=FILE_GONE)
    return structs.replace(trail, stale=FILE_GONE if entry.anchor else "")


def _follow_code(moves: Moves, entry: Entry, anchor: Anchor, trail: Trail) -> Trail:
    def look(listing: Listing | None) -> Location | None:
        return locate(anchor, listing, trail.line or anchor.line) if listing else None

    def at(path: str, seen: Location) -> Trail:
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
    return lost


def _pasted(moves: Moves, anchor: Anchor, cut_from: str) -> tuple[str, Location] | None:
    for path in moves.neighbours(cut_from):
        if (listing := moves.listing(path)) and listing.with_prefix(anchor.prefix):
            seen = locate(anchor, listing, anchor.line)
            if seen and seen.is_distinctive:
                return path, seen
    return None


def _names(moves: Moves, entry: Entry, trail: Trail) -> Iterator[str]:
    """The present files that may be the entry's. Git is asked only if the first will not do."""
    known = dict.fromkeys((trail.file, moves.relative(entry.file)))
    yield from filter(moves.exists, known)
    for path in known:
        yield from moves.renamed(path)
