"""Find the episodes that bear on a prompt, an edit or a branch."""

import math
import os
import re
from collections.abc import Callable, Iterator

import numpy as np
from msgspec import Struct

from helix.clock import DAY
from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.arrays import Mask, Rows, Scores
from helix.index.embedding.query import VectorQuery
from helix.index.embedding.thresholds import Thresholds
from helix.index.reader import Found, Reader, load
from helix.inject import mentions
from helix.inject.evidence import KEYWORD_SHARE, as_query
from helix.search import scorer
from helix.search.candidates import Matching, matching
from helix.search.query import Query, allowed_rows
from helix.store.project import TRUNKS
from helix.text.chatter import is_routine, subject_terms

MOST_READ = 8
# The nearest episodes. A prompt that is close to them all, as boilerplate is, means none.
CROWD = 20
CROWD_PENALTY = 2.0
# What speaks for an episode beside its cosine, as fitted with `ops/bench replay decisions`.
WORDS = 0.3
MOST_WORDS = 8  # counted in words that a single entry has
LEAST_WORDS = 0.5
LEAST_WORDS_ALONE = 3  # for an episode that has no vector yet
NAMED_FILE = 0.3
RECENT = 0.35
RECENT_HALF_LIFE = 3 * DAY  # from the latest episode, so that a holiday changes nothing
FILES_EDITED = 0.12  # for each e-fold
CLEAR = 0.64  # of meaning and words alone, however old it is
CLEAR_ALONE = 0.54  # will do, if it stands out from the others by this much:
STANDING_OUT = 0.12
LIKELY = 0.7  # of all together

_AMENDS = re.compile(
    r"\b(?:amend\w*|revis\w+|updates? to|no longer|overrul\w+|supersed\w+|changed? (?:our|my) mind"
    r"|from now on|(?:we|you) (?:settled|decided|agreed|chose|set)|change of plan)\b",
    re.IGNORECASE,
)


class EpisodeMatch(Struct, frozen=True):
    found: Found
    is_clear: bool
    score: float


class Recall(Struct, frozen=True):
    """The episodes to bring back for a prompt."""

    episodes: list[Found]  # one, or an amendment and then the one that it amends
    is_clear: bool  # or else it is only recent work nearby


def episode_of(found: Found) -> Episode:
    """The parts of an entry that was looked up among the episodes."""
    assert isinstance(found.entry.kind, Episode)
    return found.entry.kind


def on_prompt(
    reader: Reader, prompt: str, branch: str, is_own: Callable[[Found], bool]
) -> Recall | None:
    """The episode that a prompt comes back to, if any. `is_own` rules an episode out."""
    view = reader.view()
    text = as_query(prompt)
    query = Query(text, limit=CROWD, episodes=True)
    if not view.frequency(keys.EPISODES) or is_routine(text):
        return None
    matched = matching(reader, query, [(view, allowed_rows(view, query))])
    [shortlist] = matched.shortlists
    rows = np.sort(shortlist.rows[scorer.best(shortlist.relevance, CROWD)])
    strengths, is_clear, is_likely = _weighed(reader, matched, rows, text)
    matches = [
        EpisodeMatch(found, bool(is_clear[place]), strengths[place] + _files_bonus(found, text))
        for place in scorer.best(strengths + is_clear, MOST_READ, is_clear | is_likely)
        for found in load(view, [int(rows[place])])
        if not (is_own(found) or reader.is_superseded(found.entry.id))
        and (is_clear[place] or _is_nearby(found, text, branch))
    ]
    best = max(matches, key=lambda match: (match.is_clear, match.score), default=None)
    if best is None or not (best.is_clear or best.score >= LIKELY):
        return None
    story = _with_amendment(
        best.found, shortlist.rows, matched.vectors.get(view), reader.thresholds
    )
    return None if is_own(story[0]) else Recall(story, best.is_clear)


def changing(reader: Reader, path: str, names: list[str]) -> Iterator[tuple[Found, str]]:
    """The episodes that changed one of a file's definitions, the latest first, with its name."""
    view = reader.view()
    for name in names:
        rows = view.arrays.postings(mentions.term_key(name))[0]
        rows = rows[view.arrays.of_kind(Episode)[rows]]
        for found in load(view, _latest(reader, rows)):
            if name in episode_of(found).edited.get(path, ()):
                yield found, name


def on_branch(reader: Reader, branch: str) -> list[Found]:
    """The latest few episodes of a branch."""
    view = reader.view()
    rows = view.arrays.postings(keys.key_of(keys.EPISODE_ON + branch))[0]
    return load(view, _latest(reader, rows))


def _weighed(reader: Reader, matched: Matching, rows: Rows, text: str) -> tuple[Scores, Mask, Mask]:
    """Each row's strength, and whether it is on the prompt's matter clearly, or just possibly."""
    view, thresholds = reader.view(), reader.thresholds
    words, all_words = matched.keywords.evidence(view, rows, subject_terms(text))
    vectors = matched.vectors.get(view)
    cosines = vectors.cosines(rows) if vectors else np.full(len(rows), np.nan)
    strengths = _meaning(vectors, rows, cosines, thresholds)
    strengths += WORDS * np.minimum(words / MOST_WORDS, 1)
    # The second best may be its amendment.
    third = np.sort(strengths)[-3] if len(rows) > 2 else 0.0
    least = min(CLEAR, max(CLEAR_ALONE, third + STANDING_OUT))
    is_clear = (strengths >= least) & (cosines >= thresholds.likely)
    is_clear |= np.isnan(cosines) & (words >= max(LEAST_WORDS_ALONE, KEYWORD_SHARE * all_words))
    is_likely = (cosines >= thresholds.recalled) & (words >= LEAST_WORDS)
    recency = np.where(is_clear, 0, RECENT * _recency(reader, rows))
    return strengths + recency, is_clear, is_likely


def _meaning(
    vectors: VectorQuery | None, rows: Rows, cosines: Scores, thresholds: Thresholds
) -> Scores:
    """How near each episode is in meaning. Any part can match, and its opening counts twice."""
    if vectors is None:
        return np.zeros(len(rows))
    cosines = np.nan_to_num(cosines)
    crowding = max(0.0, float(cosines.sum()) / CROWD - thresholds.recalled)
    meaning: Scores = (cosines + vectors.vectors(rows.tolist()) @ vectors.query) / 2
    return meaning - CROWD_PENALTY * crowding


def _recency(reader: Reader, rows: Rows) -> Scores:
    arrays = reader.view().arrays
    latest = arrays["date"][arrays.postings(keys.EPISODES)[0]].max(initial=0)
    recency: Scores = RECENT_HALF_LIFE / (RECENT_HALF_LIFE + np.abs(latest - arrays["date"][rows]))
    return recency


def _is_nearby(found: Found, prompt: str, branch: str) -> bool:
    """Whether an episode is near the work: any is on a trunk, and else by branch or file."""
    episode = episode_of(found)
    return branch in (*TRUNKS, episode.branch) or _names_file(prompt, episode)


def _files_bonus(found: Found, prompt: str) -> float:
    episode = episode_of(found)
    named = NAMED_FILE if _names_file(prompt, episode) else 0.0
    return named + FILES_EDITED * math.log1p(len(episode.edited))


def _names_file(prompt: str, episode: Episode) -> bool:
    return any(os.path.basename(path) in prompt for path in episode.edited)


def _with_amendment(
    found: Found, rows: Rows, vectors: VectorQuery | None, thresholds: Thresholds
) -> list[Found]:
    """The episode, with one that amends it or that it amends. The later of the two leads."""
    if vectors:
        similarity = vectors.vectors(rows.tolist()) @ vectors.vectors([found.row])[0]
    if not (vectors and similarity.any()):
        similarity = np.full(len(rows), thresholds.revisited)  # so it has to say that it amends
    is_near = (similarity >= thresholds.revisited) & (rows != found.row)
    near = scorer.best(similarity, MOST_READ, is_near)
    others = [
        (other, float(similarity[at])) for at in near for other in load(found.view, [int(rows[at])])
    ]
    others.sort(key=lambda pair: pair[0].entry.progress, reverse=True)
    for other, cosine in others:
        if other.entry.progress > found.entry.progress:
            if _returns_to(other, found, cosine, thresholds):
                return [other, found]
        elif _says_it_amends(found) and _returns_to(found, other, cosine, thresholds):
            return [found, other]
    return [found]


def _returns_to(later: Found, earlier: Found, cosine: float, thresholds: Thresholds) -> bool:
    """Whether the later episode takes up the matter of the earlier one."""
    new, old = episode_of(later), episode_of(earlier)
    shares_files = not new.edited.keys().isdisjoint(old.edited)
    if new.edited and old.edited and not shares_files:
        return False
    if cosine >= thresholds.same_matter:
        return True
    shared = subject_terms(f"{new.request} {new.conclusion}") & subject_terms(earlier.entry.text)
    return len(shared) >= LEAST_WORDS_ALONE and _says_it_amends(later)


def _says_it_amends(found: Found) -> bool:
    return bool(_AMENDS.search(episode_of(found).request))


def _latest(reader: Reader, rows: Rows) -> list[int]:
    dates = reader.view().arrays["date"][rows]
    return list(rows[np.argsort(dates, kind="stable")][::-1][:MOST_READ].tolist())
