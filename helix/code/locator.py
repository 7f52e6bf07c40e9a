"""Follow one entry to its code, wherever that has gone, and show the lines that it is about."""

import contextlib
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, structs

from helix.clock import Minutes, to_unix
from helix.code.anchor import Anchor, Location, Match, fingerprint, last_line, locate, parse_anchor
from helix.code.history import Branches, Moves
from helix.code.listing import Listing, read_listing
from helix.entry.entry import Entry, split_source
from helix.errors import HelixError
from helix.git import Git, GitError
from helix.index.derived import Place, TableRecord
from helix.text.secrets import mask_secrets

CODE_CHANGED = "its code changed"
CODE_GONE = "its code is gone"
FILE_GONE = "its file is gone"

LEAST_LINES = 5
MOST_LINES = 20
GIT_TIMEOUT_SECONDS = 1.0
LISTED_COMMITS = 200
TRIED_COMMITS = 4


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
        file, line = split_source(self.source)
        anchor = parse_anchor(self.anchor or self.adopted)
        source = self.file + self.source.removeprefix(file)
        if anchor and line and self.line and self.line != anchor.line:
            end = f"-{self.last_line}" if last_line(self.source) else ""
            source = f"{self.file}:{max(1, line + self.line - anchor.line)}{end}"
        return Place(self.anchor, source, self.stale, self.file != file, self.unmerged)


class Excerpt(Struct, frozen=True):
    """Some lines of a file, masked, with the number of the first."""

    first: int
    lines: list[str]


def follow(moves: Moves, branches: Branches, entry: Entry, before: Trail | None) -> Trail:
    """Follow an entry in the main worktree, and then check the branch that it came from.

    Raises `GitError` if only git could tell whether the entry is stale, and it does not.
    """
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


def code_now(root: str, trail: Trail) -> Excerpt | None:
    """The lines that stand today where an entry's code was, if that changed or is gone."""
    code = read_listing(root, trail.file)
    if code is None or trail.stale not in (CODE_CHANGED, CODE_GONE):
        return None
    first = max(1, min(trail.line or split_source(trail.source)[1], len(code.lines) - 1))
    return _excerpt(code, first, max(first + LEAST_LINES - 1, trail.last_line))


@lru_cache(256)
def code_then(root: str, source: str, fingerprint: str, written: Minutes) -> Excerpt | None:
    """An entry's code in the commits nearest to when it was written, if it was ever committed."""
    git = Git(root, GIT_TIMEOUT_SECONDS)
    path = split_source(source)[0]
    if (anchor := parse_anchor(fingerprint)) is None:
        return None
    with contextlib.suppress(HelixError):
        listed = git.log(f"-{LISTED_COMMITS}", "--diff-filter=AM", "--format=%ct %H", "--", path)
        commits = [line.split() for line in listed if line]
        commits.sort(key=lambda each: abs(int(each[0]) - to_unix(written)))
        for _, commit in commits[:TRIED_COMMITS]:
            code = Listing(path, git.run("cat-file", "blob", f"{commit}:{path}").encode())
            if (seen := locate(anchor, code, anchor.line)) and seen.match is Match.SAME:
                return _excerpt(code, seen.line, seen.last_line)
    return None


def _follow_in(moves: Moves, entry: Entry, before: Trail | None) -> Trail:
    """Follow an entry in one worktree, from where it was seen `before`."""
    if before and (before.anchor, before.source) == (entry.anchor, entry.source):
        trail = before
        if trail.stale in (CODE_GONE, FILE_GONE) or not trail.was_here:
            moves = moves.recent
    else:
        trail = Trail(entry.anchor, entry.source, moves.relative(entry.file))
    if moves.is_left_out(trail.file):
        return structs.replace(trail, stale="") if trail.stale == FILE_GONE else trail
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
    """Follow an entry that names a file, and has no fingerprint of any code in it."""
    if (path := next(_names(moves, entry, trail), None)) is not None:
        return structs.replace(trail, file=path, stale="", was_here=True)
    # A second look reads only the latest commits, and must not forget what the first found.
    known_gone = trail.stale == FILE_GONE and not entry.anchor
    is_gone = trail.was_here or known_gone or moves.was_deleted(trail.file) or entry.anchor
    if is_gone:
        moves.confirm_loss(trail.file)
    return structs.replace(trail, stale=FILE_GONE if is_gone else "")


def _follow_code(moves: Moves, entry: Entry, anchor: Anchor, trail: Trail) -> Trail:
    """Find fingerprinted code in its file, under a later name, or pasted into another file."""

    def at(path: str, seen: Location) -> Trail:
        same = seen.match is Match.SAME
        place = {"file": path, "line": seen.line, "last_line": seen.last_line}
        stale = "" if same else CODE_CHANGED
        return structs.replace(trail, **place, stale=stale, was_here=trail.was_here or same)

    lost = structs.replace(trail, stale=FILE_GONE)
    for path in _names(moves, entry, trail):
        listing = moves.listing(path)
        if listing and (seen := locate(anchor, listing, trail.line or anchor.line)):
            return at(path, seen)
        if lost.stale == FILE_GONE:
            lost = structs.replace(trail, file=path, stale=CODE_GONE)
    if pasted := _pasted(moves, anchor, trail.file):
        return at(*pasted)
    try:
        moves.confirm_loss(trail.file)
    except GitError:
        if _may_be_on_disk(moves, anchor):
            raise
    return lost


def _may_be_on_disk(moves: Moves, anchor: Anchor) -> bool:
    """Whether any file may have the code unchanged. If none has, it is stale whatever git knows."""
    if moves.on_disk is None:
        return True
    listings = filter(None, map(moves.listing, moves.on_disk))
    found = (locate(anchor, each, anchor.line) for each in listings)
    return any(seen and seen.match is Match.SAME for seen in found)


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


def _excerpt(code: Listing, first: int, last: int) -> Excerpt:
    lines = code.lines[first - 1 : min(max(first, last), first - 1 + MOST_LINES)]
    text = b"\n".join(lines).decode(errors="replace")
    return Excerpt(first, mask_secrets(text.rstrip())[0].split("\n"))
