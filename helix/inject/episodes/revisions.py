"""Find the later episode that has renamed, amended or reversed what an earlier one settled."""

import re
from collections.abc import Iterator

from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.inject.sources import mentions
from helix.inject.sources.matching import EPISODES, Ranking
from helix.text.chatter import corrects, revokes, subject_terms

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
        later = [*_revising(reader, found, episode), *_reversing_at_once(found, episode)]
        if not later:
            break
        found = max(later, key=lambda each: each.entry.progress)
    return found


def _revising(reader: Reader, found: Found, old: Episode) -> Iterator[Found]:
    """The later episodes that are on the same matter, or near it and say that they change it."""
    thresholds, settled = reader.thresholds, f"{old.request}\n{old.conclusion}"
    names = mentions.rare_names(old.conclusion)
    for near in Ranking(reader, settled, EPISODES).groups[EPISODES][:MOST_COMPARED]:
        for other in load(near.view, [near.row]):
            new = other.entry.kind
            if not (isinstance(new, Episode) and other.entry.progress > found.entry.progress):
                continue
            is_near = near.cosine >= thresholds.revisited or (
                near.has_no_vector and near.words >= LEAST_SHARED_TERMS
            )
            is_near = is_near and not _are_in_other_files(new, old)
            is_named = any(mentions.mentions_symbol(new.request, name) for name in names)
            is_same_matter = is_near and near.cosine >= thresholds.same_matter
            if is_same_matter or (is_near and _says_it_changes(new)) or (is_named and _turns(new)):
                yield other


def _reversing_at_once(found: Found, old: Episode) -> Iterator[Found]:
    """The conversation's next episode, if it changes this one. It need not name the matter."""
    rows = [row for row in found.view.rows(keys.EPISODES) if row > found.row][:MOST_COMPARED]
    own = (each for each in load(found.view, rows) if each.entry.conversation == old.conversation)
    later = (each for each in own if each.entry.progress > found.entry.progress)
    following = min(later, key=lambda each: each.entry.progress, default=None)
    if following and isinstance(new := following.entry.kind, Episode) and _turns(new):
        shared = subject_terms(new.conclusion) & subject_terms(old.conclusion)
        if len(shared) >= LEAST_SHARED_TERMS or not new.edited.keys().isdisjoint(old.edited):
            yield following


def _are_in_other_files(new: Episode, old: Episode) -> bool:
    return bool(new.edited and old.edited) and new.edited.keys().isdisjoint(old.edited)


def _says_it_changes(episode: Episode) -> bool:
    return bool(_CHANGES.search(episode.request)) or revokes(episode.request)


def _turns(episode: Episode) -> bool:
    """Whether a request may change course. Its words are too common to tell of which matter."""
    request = episode.request
    return _says_it_changes(episode) or corrects(request) or bool(_TURNS.search(request))
