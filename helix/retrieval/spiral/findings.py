"""Insights as they are published: ids and numbers, and never a word of an entry."""

from collections.abc import Iterator
from enum import StrEnum
from types import NoneType

from helix.entry.ids import id_for
from helix.entry.merge import CONFLICT_TAG, original_of
from helix.index import keys
from helix.index.derived import TableRecord
from helix.index.reader import Found
from helix.index.table import Table
from helix.index.view import View
from helix.store import layout


class Kind(StrEnum):
    """The kinds of insight, the most harmful first."""

    CONFLICT = "conflict"  # of a sync
    CONTRADICTION = "contradiction"
    STALE = "stale"
    DUPLICATE = "duplicate"
    MERGE = "merge"
    LINK = "link"


class Finding(TableRecord, frozen=True):
    """Something to tidy. An entry is the first of at most one finding of each kind."""

    kind: Kind
    ids: tuple[str, ...]  # of a pair, the older first; for a merge, one from each topic
    content: int  # the content hash of those entries

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.ids[0]}"


INSIGHTS = Table(layout.INSIGHTS, Finding, NoneType)


def open_findings(view: View) -> Iterator[Finding]:
    """Those that still hold. One that was just resolved does not wait for the job to go."""
    found = (*_conflicts(view), *view.derived.table(INSIGHTS).all().values())
    return (each for each in found if holds(view, each))


def contradicted_by(found: Found) -> str:
    """The id of a newer entry that seems to contradict this one, or ""."""
    finding = found.view.derived.table(INSIGHTS).get(f"{Kind.CONTRADICTION}:{found.entry.id}")
    return finding.ids[1] if finding and holds(found.view, finding) else ""


def _conflicts(view: View) -> Iterator[Finding]:
    """The conflicts, which need no job, since the merge tags each copy."""
    for copy in view.entries(view.labelled(keys.TAG + CONFLICT_TAG)):
        if len(rows := view.rows_of(ids := (original_of(copy), copy.id))) == len(ids):
            yield Finding(Kind.CONFLICT, ids, view.content_hash(rows))


def id_of(view: View, finding: Finding) -> str:
    """What it is dismissed by. It changes only with the topics, or the texts, that it is about."""
    rows = view.rows_of(finding.ids)
    if finding.kind is Kind.MERGE:
        return id_for(finding.kind, *sorted(str(view.cell("topic", row)) for row in rows))
    return id_for(finding.kind, *sorted(f"{view.id_at(r)} {view.cell('text', r)}" for r in rows))


def holds(view: View, finding: Finding) -> bool:
    if view.content_hash(rows := view.rows_of(finding.ids)) != finding.content:
        return False
    if view.is_dismissed(id_of(view, finding)):
        return False
    if finding.kind is Kind.CONFLICT:
        return True
    # Whoever linked two entries has seen both, and kept both.
    return finding.kind is Kind.MERGE or not any(
        view.is_superseded(entry_id)
        or not set(view.labelled(keys.LINKS_TO + entry_id)).isdisjoint(set(rows) - {row})
        for entry_id, row in zip(finding.ids, rows, strict=True)
    )
