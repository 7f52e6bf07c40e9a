"""What needs tidying: stale notes, conflicts, and what the jobs have found."""

from functools import partial

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.topics import reports
from helix.code.anchor import fingerprint
from helix.code.locator import CODE_GONE, FILE_GONE, Trail, code_now, code_then
from helix.code.trails import stale_trails
from helix.entry.history import TEXT
from helix.entry.kinds import Trait
from helix.index.reader import Found, Reader
from helix.search.spiral.insights import Flaw, Insight, open_insights
from helix.ui.cards import card
from helix.ui.differences import differences
from helix.ui.questions import Json, Question, paged

_COMPARED = (Flaw.CONFLICT, Flaw.CONTRADICTION, Flaw.DUPLICATE)
OURS = "This machine's"


def stale(reader: Reader, question: Question) -> Json:
    """The stale notes. Stale pieces of fed files are only counted."""
    report = reports.stale(reader, TopicsArguments("stale"))
    notes = [each for each in report.entries if not each.entry.has(Trait.FED)]
    show = partial(_stale, reader, stale_trails(reader.view()))
    more = {"fed": len(report.entries) - len(notes), "notices": report.notices}
    return paged(notes, question, show) | more


def insights(reader: Reader, question: Question) -> Json:
    found = [each for each in open_insights(reader) if each.kind is not Flaw.STALE]
    return paged(found, question, partial(_insight, reader))


def conflicts(reader: Reader, question: Question) -> Json:
    found = [each for each in open_insights(reader) if each.kind is Flaw.CONFLICT]
    return paged(found, question, partial(_insight, reader)) | {"folder": reader.config.sync.path}


def _stale(reader: Reader, trails: dict[str, Trail], found: Found) -> Json:
    root, entry, place = found.view.store.root(), found.entry, found.place
    trail = trails.get(entry.id)
    anchor = entry.anchor or (trail.adopted if trail else "")
    return card(reader, found) | {
        "source": place.source,
        "is_gone": place.stale in (CODE_GONE, FILE_GONE),
        "code": fingerprint(reader.worktree.root, place.source, entry.text),
        "then": code_then(root, entry.source, anchor, entry.date),
        "now": trail and code_now(root, trail),
    }


def _insight(reader: Reader, insight: Insight) -> Json:
    pair = [found for name in insight.ids if (found := reader.find(name, insight.scope))]
    entries = [card(reader, found) for found in pair]
    if insight.kind in _COMPARED:
        sides = _sides(*pair) if insight.kind is Flaw.CONFLICT else ("The older", "The newer")
        texts = differences(*(found.entry.text for found in pair))
        for entry, side, text in zip(entries, sides, texts, strict=True):
            entry |= {"side": side, "difference": text}
    return {"id": insight.id, "kind": insight.kind, "message": insight.message, "entries": entries}


def _sides(kept: Found, copy: Found) -> tuple[str, str]:
    """Where each text of a conflict is from. This machine's stood in its log before the merge."""
    theirs = "The team's" if kept.entry.team_file else "The other machine's"
    versions = list(kept.view.entries(kept.view.versions(kept.entry.id)))
    if any(each.text == copy.entry.text for each in versions):
        return theirs, OURS
    if any(each.revision == kept.entry.changes.get(TEXT) for each in versions):
        return OURS, theirs
    return "The first", "The second"  # both came from elsewhere, or the log has been compacted
