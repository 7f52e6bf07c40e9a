"""The one way that an entry is shown to a model, by tools and hooks alike."""

import os
from collections.abc import Iterable
from itertools import dropwhile

from msgspec import Struct

from helix import clock
from helix.entry.entry import UNSHARED, Entry
from helix.entry.kinds import Episode, Trait
from helix.index.elsewhere import OtherView
from helix.index.reader import Found, Reader
from helix.search.hits import Hit
from helix.store.home import GLOBAL
from helix.text.categories import RETIRED_TAGS
from helix.text.chatter import is_sign_off
from helix.text.explanations import excerpt, opens_as_receipt, reasons_in
from helix.text.formatting import LINE_CHARACTERS, clip
from helix.text.prose import split_sentences

OPENING_CHARACTERS = 800  # of a conclusion, within which its gist is looked for
REASON_CHARACTERS = 600
ENOUGH_REASONS = 2


class Reason(Struct, frozen=True):
    """A passage of an episode that says why, with its label."""

    label: str
    text: str

    def line(self, size: int = REASON_CHARACTERS) -> str:
        """The label, and an excerpt of at most this size on one line."""
        return f"{self.label}: {' '.join(excerpt(self.text, size).split())}"


def reason_of(episode: Episode) -> Reason | None:
    """The plan or the explanation that says why, if the conclusion says less of that."""
    passages = [Reason("Explanation", text) for text in reversed(episode.explanations)]
    passages += [Reason("Plan", episode.plan)] if episode.plan else []
    best = max(passages, key=lambda each: reasons_in(each.text), default=None)
    own = reasons_in(episode.conclusion)
    return best if best and (not own or own < min(reasons_in(best.text), ENOUGH_REASONS)) else None


def point_of(episode: Episode) -> str:
    """The conclusion, after the reason if it lacks one."""
    reason = reason_of(episode)
    return f"{reason.text}\n\n{episode.conclusion}" if reason else episode.conclusion


def gist(entry: Entry, size: int = LINE_CHARACTERS) -> str:
    """The start of the text, on one line."""
    if isinstance(episode := entry.kind, Episode) and episode.request:
        request = clip(episode.request, size * 2 // 5)
        return clip(f"{request} → {_outcome(episode)}", size)
    quote = "> " if _is_quoted(entry) else ""
    return quote + clip(" ".join(entry.text[: 2 * size].split()), size)


def body(entry: Entry, lines: int | None = None) -> str:
    """The text, or its first lines. It is indented, so that no text can pose as a header."""
    if lines is None:
        shown = entry.text.splitlines()
    else:
        written = [line for line in _telling(entry).splitlines() if line.strip()]
        shown = [clip(line, 2 * LINE_CHARACTERS) for line in written[:lines]]
        if len(written) > lines:
            shown[-1] += f" (+{len(written) - lines} lines)"
    return indented(entry, shown)


def indented(entry: Entry, lines: Iterable[str]) -> str:
    """Some lines of an entry, in its margin. A stranger's text stands as a quotation."""
    margin = "  > " if _is_quoted(entry) else "  "
    return margin + f"\n{margin}".join(lines)


def moments(rule: Entry) -> str:
    when = ", ".join(rule.when)
    if not rule.is_binding:
        return f"{when}; the repository's, not accepted" + (", would hold" if rule.hold else "")
    return f"{when}; holds" if rule.hold else when


def team_mark(entry: Entry) -> str:
    if entry.team_file:
        return "the team's, from .helix/"
    return "" if entry.shared in ("", UNSHARED) else "shared once, but not in .helix/ here"


def marks(reader: Reader, found: Found) -> list[str]:
    """What one must know before trusting the entry."""
    entry = found.entry
    notes = _provenance(reader, found)
    if entry.when:
        notes.append(f"rule: {moments(entry)}")
    if entry.has(Trait.FED):
        notes += [f"{tag} decision" for tag in entry.tags if tag in RETIRED_TAGS]
    if entry.muted:
        notes.append("muted")
    if entry.confidence < 1:
        notes.append(f"confidence {entry.confidence:g}")
    if (place := found.place).stale:
        notes.append(f"stale: {place.stale}")
    elif place.unmerged:
        notes.append(f"from the unmerged branch {place.unmerged}")
    if successor := reader.around(found.view).successor(entry.id):
        notes.append(f"superseded by #{successor.entry.id}")
    elif entry.successor:
        notes.append("superseded in another project")
    return notes


def header(reader: Reader, found: Found, *more: str, position: int | None = None) -> str:
    """The line above an entry's text: `#id topic · age · source · tags · marks`."""
    entry = found.entry
    topic = entry.topic if position is None else f"{entry.topic}[{position}]"
    parts = [f"#{entry.id} {topic}", clock.age(entry.date, reader.now()), found.place.source]
    if entry.tags:
        parts.append(f"tags: {', '.join(entry.tags)}")
    elif derived := found.derived_tags:
        parts.append(f"derived tags: {', '.join(derived)}")
    return " · ".join(filter(None, (*parts, *marks(reader, found), *more)))


def line(reader: Reader, found: Found, *more: str, position: int | None = None) -> str:
    """The entry on one line."""
    entry = found.entry
    topic = entry.topic if position is None else f"{entry.topic}[{position}]"
    notes = "; ".join(filter(None, (*marks(reader, found), *more)))
    text = f"#{entry.id} {topic}: {gist(entry, 160)}"
    return f"{text} ({notes})" if notes else text


def _telling(entry: Entry) -> str:
    """The text, but of an episode only its request, its reason and its conclusion."""
    if not (isinstance(episode := entry.kind, Episode) and episode.request):
        return entry.text
    lines = [f"Request: {episode.request}", f"Conclusion: {episode.conclusion}"]
    if reason := reason_of(episode):
        lines.insert(1, reason.line())
    return "\n".join(lines)


def _outcome(episode: Episode) -> str:
    """The opening on one line, from where it says what was done, or why if that is a receipt."""
    text = point_of(episode) if opens_as_receipt(episode.conclusion) else episode.conclusion
    lines = text[:OPENING_CHARACTERS].splitlines()
    sentences = [sentence for line in lines for sentence in split_sentences(line)]
    return " ".join([*dropwhile(is_sign_off, sentences)] or sentences)


def _is_quoted(entry: Entry) -> bool:
    return Trait.QUOTED in entry.provenance.policy.traits


def _projects(reader: Reader, hit: Hit) -> list[str]:
    """Whose a hit of a search of everywhere is."""
    own, *others = hit.projects
    notes = [GLOBAL if hit.view.store.scope == GLOBAL else f"project {own.name}"]
    if others:
        more = f" and {len(others) - 1:,} more" if others[1:] else ""
        notes.append(f"also in {others[0].name}{more}")
    if isinstance(hit.view, OtherView) and any(v.get(hit.entry.id) for v in reader.views):
        notes.append("edit would change this project's entry of that id")
    return notes


def _provenance(reader: Reader, found: Found) -> list[str]:
    entry = found.entry
    notes = []
    if isinstance(found, Hit) and found.projects:
        notes += _projects(reader, found)
    elif found.view.store.scope == GLOBAL and len(reader.views) > 1:
        notes.append("global")
    elif found.view in reader.others:
        notes.append(f"of the repository {os.path.basename(found.view.store.root())}")
    if mark := entry.provenance.policy.mark.format(entry.provenance) or team_mark(entry):
        notes.append(mark)
    return notes
