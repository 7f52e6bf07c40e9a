"""Insights as they are published: ids and numbers, and never a word of an entry."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

import msgspec
from msgspec import Struct

from helix.disk.lookup import publish_lookup
from helix.index import keys
from helix.index.derived import INSIGHTS
from helix.index.view import View
from helix.memory import Found


class Kind(StrEnum):
    """In the order in which they do harm."""

    CONTRADICTION = "contradiction"
    STALE = "stale"
    DUPLICATE = "duplicate"
    MERGE = "merge"
    LINK = "link"


class Finding(Struct, frozen=True, array_like=True):
    """An entry is the first of at most one finding of each kind."""

    kind: Kind
    ids: tuple[str, ...]  # of a pair, the older first; for a merge, one from each topic
    texts: int  # see `texts_mark`


def rows_of(view: View, ids: Sequence[str]) -> list[int]:
    """The rows of these entries, or none if one of them is gone."""
    rows = [row for entry_id in ids if (row := view.row_of(entry_id)) is not None]
    return rows if len(rows) == len(ids) else []


def texts_mark(view: View, rows: Iterable[int]) -> int:
    """A number that changes when the text of one of these rows does."""
    return sum(view.cell("text", row) for row in rows) % (1 << 63)


def publish_findings(view: View, findings: Iterable[Finding]) -> None:
    table = {f"{each.kind}:{each.ids[0]}": msgspec.json.encode(each).decode() for each in findings}
    publish_lookup(view.store.file(INSIGHTS), table)


def open_findings(view: View) -> Iterator[Finding]:
    """Those that still hold. One that was just resolved does not wait for the job to go."""
    for _, value in view.derived.table(INSIGHTS).items():
        if (finding := _decoded(value)) and holds(view, finding):
            yield finding


def contradicted_by(found: Found) -> str:
    """The id of a newer entry that seems to contradict this one, or ""."""
    value = found.view.derived.table(INSIGHTS).get(f"{Kind.CONTRADICTION}:{found.entry.id}")
    finding = _decoded(value)
    return finding.ids[1] if finding and holds(found.view, finding) else ""


def holds(view: View, finding: Finding) -> bool:
    rows = rows_of(view, finding.ids)
    if len(rows) < len(finding.ids) or texts_mark(view, rows) != finding.texts:
        return False
    if finding.kind is Kind.MERGE:
        return len({view.cell("topic", row) for row in rows}) > 1
    # Whoever linked two entries has seen both, and kept both.
    return not any(
        view.labelled(keys.SUPERSEDES + entry_id)
        or not set(view.labelled(keys.LINKS_TO + entry_id)).isdisjoint(set(rows) - {row})
        for entry_id, row in zip(finding.ids, rows, strict=True)
    )


def _decoded(value: str) -> Finding | None:
    try:
        return msgspec.json.decode(value, type=Finding) if value else None
    except msgspec.DecodeError:  # a kind from a later Helix
        return None
