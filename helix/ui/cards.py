"""An entry as the page's lists show it, and the state of it that a write must name."""

from helix import clock
from helix.entry.entry import Entry
from helix.entry.ids import revision_name
from helix.entry.kinds import Fix, Lesson, Trait
from helix.index.reader import Found, Reader, load
from helix.proposals.moments import holding_moments
from helix.search import render
from helix.search.spiral.levels import level_of
from helix.store.home import GLOBAL
from helix.text.formatting import printable
from helix.transfer.team.shared_file import is_edited
from helix.ui.questions import Json

GIST_CHARACTERS = 180


def card(reader: Reader, found: Found) -> Json:
    entry = found.entry
    marks = render.marks(reader, found)
    if entry.team_file and is_edited(entry):
        marks.append("changed here, and not published")
    return {
        "id": entry.id,
        "seen": state_of(reader.around(found.view), entry.id),
        "topic": entry.topic,
        "gist": printable(render.gist(entry, GIST_CHARACTERS)),
        "age": clock.age(entry.date, reader.now()),
        "level": level_of(found, reader.now()),
        "marks": marks,
        "muted": entry.muted,
        "kind": entry.kind.policy.noun,
        "is_unaccepted": bool(entry.when) and not entry.is_binding,
    }


def editable_card(reader: Reader, found: Found) -> Json:
    """A card with all that its forms and buttons need."""
    entry = found.entry
    is_projects = found.view.store.scope != GLOBAL
    return card(reader, found) | {
        "fields": fields_of(found),
        "shared": bool(entry.team_file),
        "can_share": is_projects and Trait.SHARED in entry.provenance.policy.traits,
        "is_from_failure": is_projects and isinstance(entry.provenance, Fix),
        "calls_to_hold": ", ".join(holding_moments(entry)),
        "is_retired": reader.is_superseded(entry.id),
    }


def fields_of(found: Found) -> Json:
    """An entry as its form shows it."""
    entry = found.entry
    return {
        "text": entry.text,
        "when": ", ".join(entry.moments),
        "hold": entry.hold,
        "source": found.place.source,
        "topic": entry.topic,
        "tags": ", ".join(entry.tags),
        "links": ", ".join(entry.links),
        "confidence": f"{entry.confidence:g}",
        "lesson": entry.kind.category if isinstance(entry.kind, Lesson) else "",
    }


def last_known(reader: Reader, entry_id: str) -> Found | None:
    """The live entry, or the last version of a deleted one. None once it has been erased."""
    ended = (
        last for view in reader.searched() for last in load(view, view.versions(entry_id)[-1:])
    )
    return reader.find(entry_id) or next(ended, None)


def state_of(reader: Reader, entry_id: str, version: Entry | None = None) -> str:
    """A digest of what an entry says, and of what has replaced it. A write names the one it saw.

    It leaves out tags, muting and a lesson's count, since no write is wrong for missing those.
    """
    if version is None and (found := reader.find(entry_id)):
        version = found.entry
    successors = [each.entry for each in reader.successors(entry_id)]
    return revision_name([_statement(each) for each in (version, *successors)])


def _statement(entry: Entry | None) -> tuple[object, ...]:
    if entry is None or entry.is_marker:
        return ()
    return entry.id, entry.text, entry.moments, entry.hold, entry.source, entry.topic
