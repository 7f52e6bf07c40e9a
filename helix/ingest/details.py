"""Add a note's details, such as its description or status, to the text that it is stored with."""

from collections import Counter

from helix.entry.entry import Entry
from helix.entry.ids import id_for
from helix.ingest.source import Note
from helix.writer.change import Draft


def with_details(entry: Entry, note: Note, draft: Draft, not_kept: Counter[str]) -> Entry:
    """A note is known by its text, so one that was imported without its details stays without."""
    if not note.details:
        return entry
    bare_id = id_for(entry.topic, entry.text)
    if any(view.history(bare_id) for view in draft.reader.views) or draft.copies(entry):
        not_kept.update(line.partition(":")[0].lower() for line in note.details)
        return entry
    text = "\n".join((entry.text, *note.details))
    return draft.validated(entry.changed(text=text), note.place)
