"""The lines that a stale entry is about: as they are now, and as git has them from then."""

import contextlib
from functools import lru_cache

from msgspec import Struct

from helix.clock import Minutes, to_unix
from helix.code.anchor import Match, locate, parse_anchor
from helix.code.following import CODE_CHANGED, CODE_GONE, Trail
from helix.code.listing import Listing, read_listing
from helix.entry.entry import split_source
from helix.errors import HelixError
from helix.git import Git
from helix.text.secrets import mask_secrets

LEAST_LINES = 5
MOST_LINES = 20
GIT_TIMEOUT_SECONDS = 1.0
LISTED_COMMITS = 200
TRIED_COMMITS = 4


class Excerpt(Struct, frozen=True):
    first: int
    lines: list[str]


def code_now(root: str, trail: Trail) -> Excerpt | None:
    code = read_listing(root, trail.file)
    if code is None or trail.stale not in (CODE_CHANGED, CODE_GONE):
        return None
    first = max(1, min(trail.line or split_source(trail.source)[1], len(code.lines) - 1))
    return _excerpt(code, first, max(first + LEAST_LINES - 1, trail.last_line))


@lru_cache(256)
def code_then(root: str, source: str, fingerprint: str, written: Minutes) -> Excerpt | None:
    """An entry's code in the commits nearest to when it was written, if it was ever committed."""
    git, path = Git(root, GIT_TIMEOUT_SECONDS), split_source(source)[0]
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


def _excerpt(code: Listing, first: int, last: int) -> Excerpt:
    lines = code.lines[first - 1 : min(max(first, last), first - 1 + MOST_LINES)]
    text = b"\n".join(lines).decode(errors="replace")
    return Excerpt(first, mask_secrets(text.rstrip())[0].split("\n"))
