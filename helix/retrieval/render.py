"""The one way that an entry is shown to a model, by tools and hooks alike."""

import os

from helix import clock
from helix.index.stores import Found, Stores
from helix.store.home import GLOBAL
from helix.store.log.entry import (
    FROM_CHECKPOINT,
    FROM_COMMIT,
    FROM_CONVERSATION,
    FROM_FILE,
    FROM_FIX,
    FROM_TEAM,
    FROM_WEB,
    UNSHARED,
    Entry,
)
from helix.text.categories import RETIRED_TAGS
from helix.text.episode import Episode
from helix.text.formatting import LINE_CHARACTERS, clip

_KIND_MARKS = {
    FROM_FILE: "fed from a file",
    FROM_COMMIT: "from a commit",
    FROM_FIX: "remembered fix",
    FROM_CHECKPOINT: "past checkpoint",
}


_KINDS = {
    FROM_FILE: "document",
    FROM_COMMIT: "commit",
    FROM_FIX: "fix",
    FROM_WEB: "page",
    FROM_CONVERSATION: "episode",
}


def kind_of(entry: Entry) -> str:
    """What a user would call it."""
    return "rule" if entry.when else _KINDS.get(entry.kind, "note")


def gist(entry: Entry, size: int = LINE_CHARACTERS) -> str:
    """The start of the text, on one line."""
    if entry.kind == FROM_CONVERSATION and (episode := Episode.parse(entry.text)).request:
        request = clip(episode.request, size * 2 // 5)
        return clip(f"{request} → {episode.outcome()}", size)
    quote = "> " if entry.kind == FROM_WEB else ""
    return quote + clip(" ".join(entry.text[: 2 * size].split()), size)


def body(entry: Entry, lines: int | None = None) -> str:
    """The text, or its first lines. It is indented, so that no text can pose as a header."""
    if lines is None:
        shown = entry.text.splitlines()
    else:
        written = [line for line in _telling(entry).splitlines() if line.strip()]
        shown = [clip(line, 2 * LINE_CHARACTERS) for line in written[:lines]]
        if len(written) > lines:
            shown[-1] += f" (+{len(written) - lines} lines)"
    margin = "  > " if entry.kind == FROM_WEB else "  "
    return margin + f"\n{margin}".join(shown)


def _telling(entry: Entry) -> str:
    """Of an episode, how it began and how it ended: what lies between may have been rejected."""
    if entry.kind != FROM_CONVERSATION or not (episode := Episode.parse(entry.text)).request:
        return entry.text
    return f"Request: {episode.request}\nConclusion: {episode.conclusion}"


def moments(rule: Entry) -> str:
    return ", ".join(rule.when) + "; holds" * rule.hold


def team_mark(entry: Entry) -> str:
    if entry.kind == FROM_TEAM:
        return "the team's, from .helix/"
    return "" if entry.shared in ("", UNSHARED) else "shared once, but not in .helix/ here"


def marks(stores: Stores, found: Found) -> list[str]:
    """What a reader must know before trusting the entry."""
    entry, notes = found.entry, _provenance(stores, found)
    notes += [f"rule: {moments(entry)}"] if entry.when else []
    if found.is_fed:
        notes += [f"{tag} decision" for tag in entry.tags if tag in RETIRED_TAGS]
    notes += ["muted"] * entry.muted
    if entry.confidence < 1:
        notes.append(f"confidence {entry.confidence:g}")
    if (place := found.place).stale:
        notes.append(f"stale: {place.stale}")
    elif place.unmerged:
        notes.append(f"from the unmerged branch {place.unmerged}")
    if successor := stores.successor(entry.id):
        notes.append(f"superseded by #{successor.entry.id}")
    elif entry.successor:
        notes.append("superseded in another project")
    return notes


def _provenance(stores: Stores, found: Found) -> list[str]:
    entry, notes = found.entry, []
    if found.view.store.scope == GLOBAL and len(stores.views) > 1:
        notes.append("global")
    elif found.view in stores.others:
        notes.append(f"of the repository {os.path.basename(found.view.store.root())}")
    if entry.kind == FROM_WEB:
        notes.append(f"quoted from the web: {entry.origin.partition(':')[2]}")
    elif entry.kind in _KIND_MARKS:
        notes.append(_KIND_MARKS[entry.kind])
    elif mark := team_mark(entry):
        notes.append(mark)
    return notes


def header(stores: Stores, found: Found, *more: str, position: int | None = None) -> str:
    """`#id topic · age · source · tags · marks`."""
    entry = found.entry
    topic = entry.topic if position is None else f"{entry.topic}[{position}]"
    parts = [f"#{entry.id} {topic}", clock.age(entry.date, stores.now()), found.place.source]
    if entry.tags:
        parts.append(f"tags: {', '.join(entry.tags)}")
    elif derived := found.derived_tags:
        parts.append(f"derived tags: {', '.join(derived)}")
    return " · ".join(filter(None, (*parts, *marks(stores, found), *more)))


def line(stores: Stores, found: Found, *more: str, position: int | None = None) -> str:
    """The entry on one line."""
    entry = found.entry
    topic = entry.topic if position is None else f"{entry.topic}[{position}]"
    notes = "; ".join(filter(None, (*marks(stores, found), *more)))
    return f"#{entry.id} {topic}: {gist(entry, 160)}{notes and f' ({notes})'}"
