"""What the team has, and what it would get."""

from helix.agent.tools.targets import checked_id
from helix.entry.masking import Masking
from helix.index import keys
from helix.index.reader import Found, Reader
from helix.transfer.team import publisher, status
from helix.ui.cards import editable_card
from helix.ui.questions import Json, Question, paged
from helix.ui.sharing import sharing_of
from helix.ui.states import last_known


def shared(reader: Reader, question: Question) -> Json:
    status.ask_for_changes(reader)
    view = reader.view()
    ids = {*map(view.id_at, view.labelled(keys.IN_TEAM)), *status.team_status(view.store).seen}
    known = filter(None, (last_known(reader, name) for name in ids))
    entries = [found for found in known if found.entry.team_file]
    entries.sort(key=lambda found: found.entry.team_file)

    def show(found: Found) -> Json:
        return editable_card(reader, found) | {"sharing": sharing_of(reader, found)}

    return paged(entries, question, show)


def preview(reader: Reader, question: Question) -> Json:
    """An entry as the team would get it."""
    entry = publisher.as_shared(reader, checked_id(question.id), [], Masking())
    facts = filter(None, (entry.topic, entry.source, *entry.tags, *entry.moments))
    return {"text": entry.text, "facts": " · ".join(facts), "revision": entry.revision}
