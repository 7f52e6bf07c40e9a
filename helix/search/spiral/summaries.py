"""The summaries of related L5 entries. One is ignored as soon as any of its originals changes."""

from helix.index.derived import TableRecord
from helix.index.table import Table
from helix.index.view import View
from helix.store import layout
from helix.text.formatting import plural


class Summary(TableRecord, frozen=True):
    """A few sentences that stand in for a group of entries."""

    originals: tuple[str, ...]
    topic: str
    text: str  # only the originals' own words
    headline: str = ""  # model-written
    read_by: str = ""  # the language model that has had its say, if one has
    content: int = 0  # the originals' content hash

    def render(self) -> str:
        """The summary as it is shown. Its lines are indented, so none can pose as a header."""
        ids = " ".join(f"#{entry_id}" for entry_id in self.originals)
        lines = [f"{self.topic} · summary of {plural(len(self.originals), 'entry')}: {ids}"]
        if self.headline:
            lines.append(f"model-written: {self.headline}")
        return "\n  ".join((*lines, *self.text.splitlines()))

    def is_current(self, view: View) -> bool:
        return view.content_hash(view.rows_of(self.originals)) == self.content


# By its first original. The cursor has the content hash of each topic, as it was last grouped.
SUMMARIES = Table(layout.SUMMARIES, Summary, dict[int, int], labels=lambda each: each.originals)


def summary_of(view: View, entry_id: str) -> Summary | None:
    table = view.derived.table(SUMMARIES)
    found = filter(None, map(table.get, table.labelled(entry_id)))
    return next((summary for summary in found if summary.is_current(view)), None)


def summaries(view: View) -> list[Summary]:
    published = view.derived.table(SUMMARIES).all().values()
    current = (summary for summary in published if summary.is_current(view))
    return sorted(current, key=lambda summary: (summary.topic, summary.originals))
