"""The summaries of related L5 entries, as the compress job publishes them and readers get them.

A summary is keyed by its originals' ids and texts, so it is ignored as soon as one changes.
"""

from __future__ import annotations

from helix.disk.lookup import publish_lookup
from helix.index.derived import SUMMARIES
from helix.render import plural, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from helix.index.view import View

# In the table, an original's id leads to the key of its summary, which starts with this.
_SUMMARY = "summary:"
_CURSOR = "job:cursor"


class Summary:
    """`text` holds only the originals' own words. `headline` is model-written, or ""."""

    __slots__ = ("headline", "originals", "read_by", "text", "topic")

    def __init__(
        self,
        originals: tuple[str, ...],
        topic: str,
        text: str,
        headline: str = "",
        read_by: str = "",
    ) -> None:
        self.originals = originals
        self.topic = topic
        self.text = text
        self.headline = headline
        self.read_by = read_by  # the language model that has had its say, if one has

    def render(self) -> str:
        """The lines are indented, so that none can pose as a header."""
        ids = " ".join(f"#{entry_id}" for entry_id in self.originals)
        lines = [f"{self.topic} · summary of {plural(len(self.originals), 'entry')}: {ids}"]
        if self.headline:
            lines.append(f"model-written: {self.headline}")
        return "\n  ".join((*lines, *self.text.splitlines()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Summary) and self.render() == other.render()

    def __hash__(self) -> int:
        return hash(self.originals)

    def __repr__(self) -> str:
        return f"Summary({self.render()!r})"


def seal_of(view: View, originals: Iterable[str]) -> str:
    """A value that changes with any original's text or topic. It is "" if one is gone."""
    parts = []
    for entry_id in originals:
        if (row := view.row_of(entry_id)) is None:
            return ""
        parts.append(f"{view.cell('text', row) ^ view.cell('topic', row):x}")
    return " ".join(parts)


def summary_of(view: View, entry_id: str) -> Summary | None:
    table = view.derived.table(SUMMARIES)
    key = table.get(entry_id)
    return _current(view, table.get(key)) if key.startswith(_SUMMARY) else None


def summaries(view: View) -> list[Summary]:
    table = view.derived.table(SUMMARIES)
    values = (value for key, value in table.items() if key.startswith(_SUMMARY))
    current = filter(None, (_current(view, value) for value in values))
    return sorted(current, key=lambda summary: (summary.topic, summary.originals))


def publish_summaries(view: View, published: Iterable[Summary], cursor: str = "") -> None:
    """Replace the table. Each summary must have been made from the texts that the view shows.

    The job's cursor is kept with them, so that neither can outlive the other.
    """
    table = {_CURSOR: cursor}
    for summary in published:
        key, ids = _SUMMARY + summary.originals[0], " ".join(summary.originals)
        fields = (summary.topic, summary.text, summary.headline, summary.read_by)
        table[key] = "\0".join((ids, seal_of(view, summary.originals), *map(printable, fields)))
        table |= dict.fromkeys(summary.originals, key)
    publish_lookup(view.store.file(SUMMARIES), table)


def cursor_of(view: View) -> str:
    return view.derived.table(SUMMARIES).get(_CURSOR)


def _current(view: View, value: str) -> Summary | None:
    fields = value.split("\0")
    if len(fields) != 6:
        return None
    originals = tuple(fields[0].split())
    return Summary(originals, *fields[2:]) if fields[1] == seal_of(view, originals) else None
