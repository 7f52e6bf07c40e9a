"""What a tool answers: text for a model, and the same facts as data for scripts and the page."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from helix import clock
from helix.index.reader import Found, Reader
from helix.limits import REPLY_CHARACTERS
from helix.search.hits import Hit
from helix.search.spiral.levels import level_of
from helix.text.formatting import clip, fitting, printable

# Room for a heading, the line that says what was cut, and warnings.
BODY_CHARACTERS = REPLY_CHARACTERS - 1_000
MOST_LISTED = 1_000  # more entries than a reply can hold


class Reply(Struct):
    text: str
    entries: Sequence[Found] = ()  # those that the text shows, in its order
    data: dict[str, Any] = {}
    used: Sequence[Found] = ()  # those that this call counts as a use of
    stored: Sequence[str] = ()  # the ids that this call has stored
    notices: list[str] = []  # shown after the text
    hint: str = ""  # how to go on from here, which the page has its own controls for

    def full_text(self) -> str:
        return printable("\n".join((self.text, *filter(None, [self.hint]), *self.notices)))


def listing(blocks: Iterable[str], total: int, rest: str) -> str:
    """The blocks that fit in a reply, and then `rest`, which says how to get the others."""
    blocks = iter(blocks)
    first = next(blocks, "")
    if len(first) > BODY_CHARACTERS:
        cut = f"(cut: this entry has {len(first):,} characters; `helix read --id ID` prints it all)"
        kept = [f"{clip(first, BODY_CHARACTERS)}\n{cut}"]
    else:
        kept = [first, *fitting(blocks, BODY_CHARACTERS - len(first))]
    if len(kept) < total:
        kept.append(f"({total - len(kept):,} more left out; {rest})")
    return "\n".join(kept)


def headed(heading: str, blocks: Iterable[str], total: int, rest: str) -> str:
    """A heading, and a `listing` under it."""
    return f"{heading}\n{listing(blocks, total, rest)}".rstrip()


def describe(reader: Reader, found: Found) -> dict[str, Any]:
    """An entry as `--json` and the page give it."""
    entry, place = found.entry, found.place
    successor = reader.around(found.view).successor(entry.id)
    return {
        "id": entry.id,
        "topic": entry.topic,
        "index": found.position,
        "scope": found.view.store.scope,
        "date": clock.iso(clock.stamp(entry.date)),
        "modified": clock.iso(entry.modified),
        "text": entry.text,
        "tags": entry.tags,
        "derived_tags": found.derived_tags,
        "source": place.source,
        "stale": place.stale,
        "confidence": entry.confidence,
        "links": [link.removeprefix("#") for link in entry.links],
        "supersedes": entry.supersedes,
        "superseded_by": successor.entry.id if successor else entry.successor,
        "origin": entry.origin,
        "author": entry.author.value,
        "when": entry.when,
        "lesson": entry.lesson.category if entry.lesson else "",
        "hold": entry.hold,
        "muted": entry.muted,
        "shared": bool(entry.team_file),
        "revision": entry.revision,
        "branch": entry.branch,
        "unmerged": bool(place.unmerged),
        "level": level_of(found, reader.now()),
        **_projects(found),
    }


def _projects(found: Found) -> dict[str, Any]:
    if not (isinstance(found, Hit) and found.projects):
        return {}
    own, *others = found.projects
    also_in = [each.name for each in others]
    return {"project": own.name, "project_folder": own.folder, "also_in": also_in}


def as_data(reader: Reader, reply: Reply) -> dict[str, Any]:
    entries = [describe(reader, found) for found in reply.entries]
    return {"text": reply.text, "entries": entries, **reply.data, "notices": reply.notices}
