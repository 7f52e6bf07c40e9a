"""Word an entry for a hook: its whole point, under the few facts that one needs to trust it."""

from helix import clock
from helix.entry.entry import Entry
from helix.entry.kinds import ALSO_CHANGED, Commit, Episode
from helix.index.reader import Reader
from helix.inject.candidate import Candidate, Layer
from helix.inject.frame import CUT, characters_in
from helix.limits import EVENT_CHARACTERS
from helix.search import render
from helix.text.explanations import excerpt, opens_as_receipt
from helix.text.formatting import clip, fitting

LONGEST_HEADER = 400
REQUEST_CHARACTERS = 120
SAID_CHARACTERS = 200
SHORTEST_REASON = 200
MARGINS = 30  # the indents and the label of the lines that may be added
READ_CHARACTERS = 10 * EVENT_CHARACTERS  # of a text that has to be shortened


def block_of(reader: Reader, candidate: Candidate, room: int | None = None) -> str:
    """A header and the indented point. One that is longer than `room` keeps its reasons."""
    header, entry = _header(reader, candidate), candidate.found.entry
    point = point_of(entry, (room or EVENT_CHARACTERS) - len(header))
    block = f"{header}\n{_indented(entry, point[:READ_CHARACTERS])}"
    if room is None or len(block) < room:
        return block
    size = room - len(header) - len(CUT) - 2
    shortened = _indented(entry, excerpt(point[:READ_CHARACTERS], max(1, size * 9 // 10)))
    return f"{header}\n{clip(shortened, max(1, size))}{CUT}"


def point_of(entry: Entry, room: int = EVENT_CHARACTERS) -> str:
    """What an entry has to say. Of a conversation, that is how it ended, and why."""
    if isinstance(entry.kind, Commit):
        return entry.text.partition(ALSO_CHANGED)[0]
    if not (isinstance(episode := entry.kind, Episode) and episode.request):
        return entry.text
    request = f"Request: {clip(' '.join(episode.request.split()), REQUEST_CHARACTERS)}"
    insisted = [f"User: {clip(said, SAID_CHARACTERS)}" for said in episode.steering[-1:]]
    ending = [f"Conclusion: {episode.conclusion}"]
    ending += (f"User, afterwards: {clip(s, SAID_CHARACTERS)}" for s in episode.afterwards[-1:])
    # The rest gives way to a whole conclusion, unless that is only a list of what was done.
    spare = room - len(_indented(entry, "\n".join((request, *ending)))) - MARGINS
    if opens_as_receipt(episode.conclusion):
        spare = max(spare, room // 2)
    before = fitting(insisted, spare)
    size = min(spare - characters_in(before), render.REASON_CHARACTERS)
    if size >= SHORTEST_REASON and (reason := render.reason_of(episode)):
        before.append(reason.line(size))
    return "\n".join((request, *before, *ending))


def _header(reader: Reader, candidate: Candidate) -> str:
    found = candidate.found
    # Of these two, the entry itself does not show why it matters now.
    why = candidate.reason if candidate.layer in (Layer.REMOVAL, Layer.COUPLED) else ""
    age = clock.age(found.entry.date, reader.now())
    facts = " · ".join(filter(None, (age, found.place.source, *render.marks(reader, found), why)))
    if len(facts) > LONGEST_HEADER:  # the marks stand at its end, and must survive
        facts = f"{facts[: LONGEST_HEADER // 2]}…{facts[-LONGEST_HEADER // 2 :]}"
    return f"#{found.entry.id} {' '.join(facts.split())}"


def _indented(entry: Entry, text: str) -> str:
    return render.indented(entry, filter(str.strip, text.splitlines()))
