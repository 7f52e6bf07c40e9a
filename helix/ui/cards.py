"""An entry as the page's lists and forms show it."""

from helix import clock
from helix.entry.kinds import Fix, Lesson, Trait
from helix.entry.moments import calls_among
from helix.index.reader import Found, Reader
from helix.proposals.moments import holding_moments
from helix.search import render
from helix.search.spiral.levels import level_of
from helix.store.home import GLOBAL
from helix.text.formatting import printable
from helix.ui.questions import Json
from helix.ui.sharing import State, sharing_of
from helix.ui.states import state_of

GIST_CHARACTERS = 180


def card(reader: Reader, found: Found) -> Json:
    entry = found.entry
    marks, sharing = render.marks(reader, found), sharing_of(reader, found)
    if sharing.state is State.CHANGED:
        marks.append("changed here, and not published")
    return {
        "id": entry.id,
        "seen": state_of(reader.around(found.view), entry.id),
        "topic": entry.topic,
        "gist": printable(render.gist(entry, GIST_CHARACTERS)),
        "age": clock.age(entry.date, reader.now()),
        "level": level_of(found, reader.now()),
        "marks": marks,
        "sharing": sharing,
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
        "can_hold": bool(calls_among(entry.moments)),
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
