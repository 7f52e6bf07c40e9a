"""What the team has, and what it would get."""

from functools import partial

from helix.agent.tools.targets import checked_id
from helix.entry.masking import Masking
from helix.index import keys
from helix.index.reader import Reader
from helix.transfer.team import publisher, status
from helix.ui.cards import editable_card
from helix.ui.questions import Json, Question, paged
from helix.ui.sharing import Sharing, State
from helix.ui.states import last_known, state_of


def shared(reader: Reader, question: Question) -> Json:
    status.ask_for_changes(reader)
    view = reader.view()
    ids = {*map(view.id_at, view.labelled(keys.IN_TEAM)), *status.team_status(view.store).seen}
    return paged(sorted(filter(partial(_is_shared, reader), ids)), question, partial(_row, reader))


def preview(reader: Reader, question: Question) -> Json:
    """An entry as the team would get it."""
    entry = publisher.as_shared(reader, checked_id(question.id), [], Masking())
    facts = filter(None, (entry.topic, entry.source, *entry.tags, *entry.moments))
    return {"text": entry.text, "facts": " · ".join(facts), "revision": entry.revision}


def _is_shared(reader: Reader, entry_id: str) -> bool:
    if found := last_known(reader, entry_id):
        return bool(found.entry.team_file)
    return publisher.left_behind(reader, entry_id) is not None


def _row(reader: Reader, entry_id: str) -> Json:
    if found := last_known(reader, entry_id):
        return editable_card(reader, found)
    file = publisher.left_behind(reader, entry_id)
    return {
        "id": entry_id,
        "seen": state_of(reader, entry_id),
        "file_text": file.text if file else "",
        "sharing": Sharing(State.DELETED),
    }
