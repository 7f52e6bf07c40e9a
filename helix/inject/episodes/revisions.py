"""Find the later episode that has renamed, amended or reversed what an earlier one settled."""

import re
from collections.abc import Iterator

from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.embedding import thresholds
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.inject.sources import mentions
from helix.inject.sources.matching import EPISODES, SHORTLIST, Ranked, Ranking
from helix.search.keyword import Keywords
from helix.text.chatter import corrects, revokes, subject_terms
from helix.text.reversals import READ_CHARACTERS, changed_in, settled_in
from helix.text.tokenizer import query_terms

MOST_COMPARED = 8
MOST_REVISIONS = 5  # in a row
LEAST_SHARED_TERMS = 3  # for an episode that has no vector yet

_CHANGES = re.compile(
    r"\b(?:amend\w*|revis\w+|updates? to|no longer|overrul\w+|supersed\w+|changed? (?:our|my) mind"
    r"|from now on|(?:we|you) (?:settled|decided|agreed|chose|set)|change of plan|second thoughts?"
    r"|renam\w+|revers\w+|after all|(?:switch|go|change|put)(?: \w+){0,3} back)\b",
    re.IGNORECASE,
)
_TURNS = re.compile(
    r"\b(?:actually|change|switch|replace|remove|drop|turn|set|make it)\b", re.IGNORECASE
)


def last_word_on(reader: Reader, found: Found) -> Found:
    """The latest episode on an episode's matter. Any other entry is its own last word."""
    for _ in range(MOST_REVISIONS):
        if not isinstance(episode := found.entry.kind, Episode):
            break
        later = [
            *_revising(reader, found, episode),
            *_taking_back(found, episode),
            *_reversing_at_once(found, episode),
        ]
        if not later:
            break
        found = max(later, key=lambda each: each.entry.progress)
    return found


def _revising(reader: Reader, found: Found, old: Episode) -> Iterator[Found]:
    """The later episodes that are on the same matter, or that name it and change course."""
    nearest = Ranking(reader, f"{old.request}\n{old.conclusion}", EPISODES).groups[EPISODES]
    names = mentions.rare_names(old.conclusion)
    for near in nearest[:MOST_COMPARED]:
        for other, new in _later_than(found, near.view, [near.row]):
            is_named = any(mentions.mentions_symbol(new.request, name) for name in names)
            is_return = _returns_to_it(near, new) and not new.is_in_other_files(old)
            if is_return or (is_named and _turns(new)):
                yield other


def _returns_to_it(near: Ranked, new: Episode) -> bool:
    """Whether an episode is on the same matter, or is near it and says that it changes course."""
    is_near = near.cosine >= thresholds.REVISITED or (
        near.has_no_vector and near.words >= LEAST_SHARED_TERMS
    )
    return near.cosine >= thresholds.SAME_MATTER or (is_near and _says_it_changes(new))


def _taking_back(found: Found, old: Episode) -> Iterator[Found]:
    """The later episodes that removed or set anew what this one settled, whatever their matter."""
    view, settled = found.view, settled_in(old.conclusion)
    keywords = Keywords([view], query_terms(old.conclusion[:READ_CHARACTERS]), episodes=True)
    since = view.arrays.having(EPISODES) & (view.arrays["date"] >= found.entry.date)
    for other, new in _later_than(found, view, keywords.leading(view, since, SHORTLIST).tolist()):
        if settled & changed_in(new.conclusion) and not new.is_in_other_files(old):
            yield other


def _reversing_at_once(found: Found, old: Episode) -> Iterator[Found]:
    """The conversation's next episode, if it changes this one. It need not name the matter."""
    rows = [row for row in found.view.rows(keys.EPISODES) if row > found.row][:MOST_COMPARED]
    later = _later_than(found, found.view, rows)
    own = [(other, new) for other, new in later if other.entry.conversation == old.conversation]
    if not own:
        return
    following, new = min(own, key=lambda pair: pair[0].entry.progress)
    if _turns(new):
        shared = subject_terms(new.conclusion) & subject_terms(old.conclusion)
        if len(shared) >= LEAST_SHARED_TERMS or not new.edited.keys().isdisjoint(old.edited):
            yield following


def _later_than(found: Found, view: View, rows: list[int]) -> Iterator[tuple[Found, Episode]]:
    """Those of these rows that are episodes, and ended after this one."""
    for other in load(view, rows):
        new = other.entry.kind
        if isinstance(new, Episode) and other.entry.progress > found.entry.progress:
            yield other, new


def _says_it_changes(episode: Episode) -> bool:
    return bool(_CHANGES.search(episode.request)) or revokes(episode.request)


def _turns(episode: Episode) -> bool:
    """Whether a request may change course. Its words are too common to tell of which matter."""
    request = episode.request
    return _says_it_changes(episode) or corrects(request) or bool(_TURNS.search(request))
