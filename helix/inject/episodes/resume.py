"""Tell where a branch's last conversation stopped, and what it left open."""

import re

from msgspec import Struct

from helix import clock
from helix.clock import Minutes
from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.forgotten import Forgotten
from helix.index.reader import Found, Reader, load
from helix.index.sightings import ENDINGS
from helix.store.project import DETACHED
from helix.text.explanations import excerpt, left_open_in
from helix.text.formatting import clip

LONGEST_PROMPT = 200
MOST_EPISODES_READ = 8
REQUEST_CHARACTERS = 240
REPLY_CHARACTERS = 700

_EARLIER = r"(?:last|previous|earlier|prior|yesterday'?s) (?:session|conversation|chat|time)"
_ASKS_TO_RESUME = re.compile(
    rf"\b(?:continue|resume|pick (?:\w+ )?up|carry on|keep going|finish)\b.{{0,60}}\b{_EARLIER}\b"
    r"|\bwhere (?:did )?(?:we|you|I) (?:left|leave) off\b|\bwhere (?:were we|did we stop)\b"
    rf"|\bwhat (?:were we|was I) (?:doing|working on)\b(?:\W*$|.{{0,20}}{_EARLIER})",
    re.IGNORECASE,
)


class Stop(Struct, frozen=True):
    """Where a conversation stopped."""

    date: Minutes
    episode: str  # the id of its last, if it has one
    request: str
    reply: str
    left_open: tuple[str, ...]

    def describe(self, now: Minutes) -> str:
        named = f" (#{self.episode})" if self.episode else ""
        lines = [f"The last conversation here stopped {clock.age(self.date, now)}{named}."]
        lines.append(f"Request: {clip(self.request, REQUEST_CHARACTERS)}")
        said = " ".join(excerpt(self.reply, REPLY_CHARACTERS).split())
        for item in self.left_open:  # which have lines of their own
            said = said.replace(item, "")
        if said := said.strip(" -"):
            lines.append(f"Last said: {said}")
        lines += (f"Left open: {item}" for item in self.left_open)
        return "\n  ".join(lines)


def asks_to_resume(prompt: str) -> bool:
    return len(prompt) <= LONGEST_PROMPT and bool(_ASKS_TO_RESUME.search(prompt))


def last_stop(reader: Reader, branch: str, own: str = "") -> Stop | None:
    """Where the last conversation on a branch stopped, other than the one with the name `own`."""
    view, branch = reader.view(), "" if branch == DETACHED else branch
    table, forgotten = view.derived.table(ENDINGS), Forgotten(reader, view)
    endings = [
        each
        for each in map(table.get, table.labelled(branch))
        if each and each.conversation != own and each.stands(forgotten)
    ]
    stops = [
        Stop(clock.from_unix(each.at), each.episode, each.request, each.reply, each.left_open)
        for each in sorted(endings, key=lambda each: -each.at)
        if not ((found := reader.find(each.episode)) and found.entry.muted)
    ]
    # One from another machine, or from before a compaction, has left only its episodes.
    seen = {own, *(each.conversation for each in endings)}
    for found in _latest_on(reader, branch):
        entry, episode = found.entry, found.entry.kind
        if isinstance(episode, Episode) and entry.conversation not in seen and not entry.muted:
            left_open = tuple(left_open_in(episode.conclusion))
            stops.append(Stop(entry.date, entry.id, episode.request, episode.conclusion, left_open))
    return max(stops, key=lambda stop: stop.date, default=None)


def _latest_on(reader: Reader, branch: str) -> list[Found]:
    """The latest few episodes of a branch."""
    view = reader.view()
    rows = view.arrays.postings(keys.key_of(keys.EPISODE_ON + branch))[0]
    latest = rows[view.arrays["date"][rows].argsort(kind="stable")][::-1]
    return load(view, latest[:MOST_EPISODES_READ].tolist())
