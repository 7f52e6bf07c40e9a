"""What needs tidying: as the job publishes it, and in words with the call that resolves it."""

from collections.abc import Iterator
from enum import StrEnum
from types import NoneType

from msgspec import Struct

from helix.code.anchor import fingerprint
from helix.entry.ids import id_for
from helix.entry.merge import CONFLICT_TAG, original_of
from helix.index import keys
from helix.index.derived import TableRecord
from helix.index.reader import Found, Reader
from helix.index.table import Table
from helix.index.view import View
from helix.store import layout
from helix.store.home import GLOBAL
from helix.text.comparison import compare
from helix.text.formatting import plural


class Flaw(StrEnum):
    """The kinds of insight, the most harmful first."""

    CONFLICT = "conflict"  # of a sync
    CONTRADICTION = "contradiction"
    STALE = "stale"
    DUPLICATE = "duplicate"
    MERGE = "merge"
    LINK = "link"


class Finding(TableRecord, frozen=True):
    """Something to tidy. An entry is the first of at most one finding of each kind."""

    kind: Flaw
    ids: tuple[str, ...]  # of a pair, the older first; for a merge, one from each topic
    content: int  # the content hash of those entries

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.ids[0]}"


class Insight(Struct, frozen=True):
    """A finding in words, with the tool call that resolves it."""

    id: str
    scope: str
    kind: Flaw
    ids: tuple[str, ...]
    message: str
    tool: str
    arguments: dict[str, str]


Advice = tuple[str, str, dict[str, str]]  # a message, a tool and its arguments

INSIGHTS = Table(layout.INSIGHTS, Finding, NoneType)


def open_findings(view: View) -> Iterator[Finding]:
    """The findings that still hold, so that a resolved one goes before the job runs again."""
    found = (*_conflicts(view), *view.derived.table(INSIGHTS).all().values())
    return (each for each in found if holds(view, each))


def contradicted_by(found: Found) -> str:
    """The id of a newer entry that seems to contradict this one, or ""."""
    finding = found.view.derived.table(INSIGHTS).get(f"{Flaw.CONTRADICTION}:{found.entry.id}")
    return finding.ids[1] if finding and holds(found.view, finding) else ""


def holds(view: View, finding: Finding) -> bool:
    """Whether a finding's entries are unchanged, and nobody has dismissed or resolved it."""
    rows = view.rows_of(finding.ids)
    if view.content_hash(rows) != finding.content:
        return False
    if view.is_dismissed(_id_of(view, finding)):
        return False
    if finding.kind in (Flaw.CONFLICT, Flaw.MERGE):
        return True
    # Whoever linked two entries has seen both, and kept both.
    return not any(
        view.is_superseded(entry_id)
        or not set(view.labelled(keys.LINKS_TO + entry_id)).isdisjoint(set(rows) - {row})
        for entry_id, row in zip(finding.ids, rows, strict=True)
    )


def open_insights(reader: Reader, scope: str | None = None) -> list[Insight]:
    """The unresolved insights: the most harmful kind first, and within a kind the newest."""
    ranked = []
    for view in reader.views_in(scope):
        for finding in open_findings(view):
            found = [f for name in finding.ids if (f := reader.find(name, view.store.scope))]
            if len(found) < len(finding.ids) or any(map(reader.is_superseded, finding.ids)):
                continue
            if insight := _insight(reader, finding, found):
                newest = max(each.entry.date for each in found)
                ranked.append(((list(Flaw).index(finding.kind), -newest, finding.ids), insight))
    return [insight for _, insight in sorted(ranked, key=lambda pair: pair[0])]


def _conflicts(view: View) -> Iterator[Finding]:
    """The conflicts, which need no job, since the merge tags each copy."""
    for copy in view.entries(view.labelled(keys.TAG + CONFLICT_TAG)):
        ids = (original_of(copy), copy.id)
        rows = view.rows_of(ids)
        if len(rows) == len(ids):
            yield Finding(Flaw.CONFLICT, ids, view.content_hash(rows))


def _id_of(view: View, finding: Finding) -> str:
    """The id by which a finding is dismissed. It changes only with the topics or texts in it."""
    rows = view.rows_of(finding.ids)
    if finding.kind is Flaw.MERGE:
        return id_for(finding.kind, *sorted(str(view.cell("topic", row)) for row in rows))
    return id_for(finding.kind, *sorted(f"{view.id_at(r)} {view.cell('text', r)}" for r in rows))


def _insight(reader: Reader, finding: Finding, found: list[Found]) -> Insight | None:
    if finding.kind is Flaw.STALE and not found[0].place.stale:
        return None
    message, tool, arguments = _ADVICE[finding.kind](reader, *found)
    view = found[0].view
    scope = view.store.scope
    if scope == GLOBAL:
        arguments["scope"] = GLOBAL
    name = _id_of(view, finding)
    return Insight(name, scope, finding.kind, finding.ids, message, tool, arguments)


def _conflict(_: Reader, *pair: Found) -> Advice:
    kept, copy = (found.entry.id for found in pair)
    message = f"#{kept} was changed in two places, and #{copy} has the other text. Which holds?"
    return message, "edit", {"action": "delete", "id": copy}


def _contradiction(_: Reader, *pair: Found) -> Advice:
    older, newer = (found.entry for found in pair)
    conflict = compare(older.text, newer.text).conflict
    message = f"#{newer.id} seems to contradict the older #{older.id}: {conflict}"
    return message, "store", {"topic": newer.topic, "supersedes": older.id, "text": newer.text}


def _duplicate(_: Reader, *pair: Found) -> Advice:
    older, newer = (found.entry for found in pair)
    relation = "is a copy of" if older.text == newer.text else "says much the same as"
    message = f"#{newer.id} {relation} the older #{older.id}"
    return message, "store", {"topic": newer.topic, "supersedes": older.id, "text": newer.text}


def _link(_: Reader, *pair: Found) -> Advice:
    short, long = sorted((found.entry for found in pair), key=lambda entry: len(entry.text))
    message = f"#{short.id} in {short.topic} is close to #{long.id} in {long.topic}, with no link"
    return message, "store", {"topic": short.topic, "links": long.id, "text": short.text}


def _merge(_: Reader, *pair: Found) -> Advice:
    topics = [found.entry.topic for found in pair]
    small, large = (
        f"{topic} ({plural(len(pair[0].view.labelled(keys.TOPIC + topic)), 'entry')})"
        for topic in topics
    )
    arguments = {"action": "merge", "topic": topics[0], "into": topics[1]}
    return f"{small} and {large} look like one topic", "edit", arguments


def _stale(reader: Reader, *only: Found) -> Advice:
    entry, place = only[0].entry, only[0].place
    message = f"#{entry.id} on {place.source} may no longer hold: {place.stale}"
    # Revising anchors the entry to the code as it is now, so there must be some.
    if entry.anchor and fingerprint(reader.project.root, place.source, entry.text):
        arguments = {"action": "revise", "id": entry.id, "text": entry.text}
        return f"{message}; check it, and correct the text if need be", "edit", arguments
    return message, "edit", {"action": "delete", "id": entry.id}


_ADVICE = {
    Flaw.CONFLICT: _conflict,
    Flaw.CONTRADICTION: _contradiction,
    Flaw.DUPLICATE: _duplicate,
    Flaw.LINK: _link,
    Flaw.MERGE: _merge,
    Flaw.STALE: _stale,
}
