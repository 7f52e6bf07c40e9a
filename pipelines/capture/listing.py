"""List the conversations of which a project holds anything, so that the user can name one."""

from msgspec import Struct

from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.forgotten import Forgotten
from helix.index.reader import Reader
from helix.index.sightings import SIGHTINGS, Ending


class Listed(Struct):
    id: str
    ended: float = 0  # in seconds since 1970
    request: str = ""  # the last that Helix has kept
    episodes: int = 0


def conversations_in(reader: Reader) -> list[Listed]:
    """The latest first. One that settled nothing has no episode, but may have taught a lesson."""
    view, listed = reader.view(), dict[str, Listed]()
    forgotten = Forgotten(reader, view)

    def note(name: str, at: float, request: str) -> Listed:
        known = listed.setdefault(name, Listed(name))
        if request and (at >= known.ended or not known.request):
            known.request = request
        known.ended = max(known.ended, at)
        return known

    for entry in view.entries(view.rows(keys.EPISODES)):
        if isinstance(entry.kind, Episode):
            note(entry.conversation, entry.kind.ended, entry.kind.request).episodes += 1
    for table in SIGHTINGS:
        for seen in table.open(view.store).all().values():
            if not forgotten.has(*seen.forgotten_with):
                request = seen.request if isinstance(seen, Ending) else ""
                note(seen.conversation, seen.at, request)
    return sorted(listed.values(), key=lambda each: -each.ended)
