"""Add a note's details, such as its description or status, to the text that it is stored with."""

from collections import Counter

from helix.ingest.source import Note
from helix.store.log.entry import Entry, id_for
from helix.writing.change import Change


def with_details(screened: Entry, note: Note, draft: Change, not_kept: Counter[str]) -> Entry:
    """A note is known by its text, so one that was imported without its details stays without."""
    if not note.details:
        return screened
    bare_id = id_for(screened.topic, screened.text)
    if any(view.history(bare_id) for view in draft.memory.views) or draft.copies(screened):
        not_kept.update(line.partition(":")[0].lower() for line in note.details)
        return screened
    text = "\n".join((screened.text, *note.details))
    return draft.screened(screened.changed(text=text), note.place)
