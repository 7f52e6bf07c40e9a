"""Find the sentence that says what was chosen and why, and the episodes that have one."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

import numpy as np
from msgspec import Struct

from helix.entry.entry import Entry
from helix.entry.kinds import Episode, Trait
from helix.index.arrays import Mask
from helix.index.view import View
from helix.search.keyword import Keywords
from helix.text.categories import DECISIONS, cue_terms, has_cue
from helix.text.chatter import approves, subject_terms
from helix.text.prose import split_sentences, without_code
from helix.text.reversals import changed_in, settled_in

MOST_EPISODES = 400  # of the latest, and as many of those with the best cues
LEAST_TERMS = 4  # "go with option 1" says nothing outside its conversation

_ACTOR = r"(?:^|\b(?:i|we|you|let's)(?:'ve|'ll|'re|'m| have| will| are| also| now| just)* )"
_DECIDES = re.compile(
    rf"{_ACTOR}(?:decided|chose|chosen|opted|settled on|agreed (?:on|to)|picked|ruled out"
    r"|(?:went|go|going|stick|sticking) with)\b|\b(?:decided|opted) (?:to|on|for|against|not)\b"
    r"|^(?:\w+ )?decision(?::| is| was)|\bthe decision (?:is|was)\b|\b(?:was|were) chosen\b"
    r"|\bchose .* over\b"
)
_ACTS = re.compile(
    rf"{_ACTOR}(?:us(?:e|ed|ing)|keep(?:ing)?|kept|left|switch(?:ed)?|moved|replaced|dropped"
    r"|adopted|rejected|stored?|stay(?:ed)?|put)\b|\b(?:deliberately|on purpose)\b"
)
_RECOMMENDS = re.compile(r"\b(?:i|we)(?:'d| would)? (?:recommend|suggest|propose|go with|use)\b")
_CONTRASTS = re.compile(r"\b(?:instead of|rather than|in favou?r of)\b(?! \d)")
_REASONS = re.compile(
    r"\b(?:because|since|so that|to (?:avoid|keep|prevent)|otherwise|due to)\b|[,—] (?:so|as) "
)
_GOES_ON = re.compile(r"(?:it|that|this|they|reason|why|the reason)\b", re.IGNORECASE)
_NARRATES = re.compile(r"\bi(?:'ll|'m| will| am| need)\b|^using\b")
# A question, a possibility, a step of the work, or a choice that only its conversation can resolve.
_UNDECIDED = re.compile(
    r"\?\W*$|^(?:if|when|once|whether|either|option)\b|(?:not|n't) (?:yet )?decided"
    r"|\b(?:could|might|maybe|consider|would be|should we|want me to|let me)\b"
    r"|with (?:option |#)?\w[.!]"
)
_FAULT = re.compile(r"\b(?:was|were|bug|issue|problem|cause|fail\w*|error|wrong\w*|incorrect\w*)\b")
_MARKUP = re.compile(r"^\s*(?:[-*] |\d+[.)] |Done[.!] )|\*\*")
_NO_PROSE = ("#", "|", ">", "    ", "\t")
# Every decision has one of these, and most lines have none.
_HINT = re.compile(
    r"deci[ds]|chose|opted|settled|agreed|picked|ruled|(?:went|go|going|stick\w*) with"
    rf"|{_CONTRASTS.pattern}|{_REASONS.pattern}"
)


class Strength(IntEnum):
    """How surely a sentence is a decision."""

    NONE = 0
    ANNOUNCED = 1  # "I'll use X, since…", which is mostly about the agent's next step
    IMPLIED = 2  # "It now uses X instead of Y"
    CHOSEN = 3  # "We chose X", or "I kept X, because…"
    REASONED = 4  # "We chose X, because…"


class Statement(Struct, frozen=True):
    """A sentence, with the next if that gives its reason, and how surely it is a decision."""

    text: str = ""
    strength: Strength = Strength.NONE


def deciding_episodes(view: View, allowed: Mask) -> Iterator[tuple[int, Strength]]:
    """The row of each episode with a decision that still stands, and the decision's strength."""
    rows = np.flatnonzero(allowed & view.arrays.of_kind(Episode))
    if len(rows) > MOST_EPISODES:
        cued = Keywords([view], cue_terms(DECISIONS), episodes=True).scores(view)
        best = [rows[by[rows].argsort()[-MOST_EPISODES:]] for by in (view.arrays["date"], cued)]
        rows = np.union1d(*best)
    entries = {row: entry for row in rows.tolist() if (entry := view.entry(row))}
    changing: dict[str, list[Episode]] = {}  # by what they changed: the later episodes
    for row in sorted(entries, key=lambda row: entries[row].progress, reverse=True):
        if not isinstance(episode := entries[row].kind, Episode):
            continue
        if (decision := decision_in(episode)).strength:
            later = (each for term in settled_in(decision.text) for each in changing.get(term, ()))
            if all(each.is_in_other_files(episode) for each in later):
                yield row, decision.strength
        for term in changed_in(episode.conclusion):
            changing.setdefault(term, []).append(episode)


def decision_in(episode: Episode) -> Statement:
    """An episode's clearest decision, or an empty one. Of equal ones, the later word stands."""
    said = (*episode.afterwards, *reversed(episode.steering))
    is_accepted = bool(episode.edited) or any(map(approves, said))
    passages = (episode.conclusion, episode.plan, *reversed(episode.explanations), *said)
    return _clearest((*passages, episode.request), is_accepted)


def strength_of(sentence: str, is_accepted: bool = False) -> Strength:
    """How surely a sentence is a decision. A recommendation is one only once it `is_accepted`."""
    words = sentence.lower().replace("’", "'")
    acts, is_advice = _ACTS.search(words), _RECOMMENDS.search(words)
    if _UNDECIDED.search(words) or (is_advice and not (acts or is_accepted)):
        return Strength.NONE
    has_reason, contrasts = _REASONS.search(words), _CONTRASTS.search(words)
    if _DECIDES.search(words):
        return Strength.REASONED if has_reason else Strength.CHOSEN
    if (acts or is_advice) and (has_reason or contrasts):
        if _NARRATES.search(words):
            return Strength.ANNOUNCED
        return Strength.CHOSEN if has_reason and (contrasts or acts) else Strength.IMPLIED
    is_design = contrasts and ((has_reason and " so " not in words) or " now " in words)
    is_about_work = _NARRATES.search(words) or _FAULT.search(words)
    return Strength.IMPLIED if is_design and not is_about_work else Strength.NONE


def is_worth_quoting(entry: Entry) -> bool:
    """Whether an entry may stand for a decision. A fed one needs prose, and not only code."""
    if not entry.has(Trait.FED):
        return True
    prose = without_code(entry.text)
    if prose != entry.text and len(prose.strip().splitlines()) < 2 and not strength_of(prose):
        return False
    return DECISIONS.tag in entry.tags or has_cue(prose, DECISIONS) or bool(strength_of(prose))


@lru_cache(2 * MOST_EPISODES)
def _clearest(passages: tuple[str, ...], is_accepted: bool) -> Statement:
    found = (each for passage in passages for each in _decisions(passage, is_accepted))
    return max(found, key=lambda each: each.strength, default=Statement())


def _decisions(passage: str, is_accepted: bool) -> Iterator[Statement]:
    for line in without_code(passage).splitlines():
        if line.startswith(_NO_PROSE) or "```" in line or not _HINT.search(line.lower()):
            continue
        sentences = split_sentences(_MARKUP.sub("", line))
        for text, following in zip(sentences, (*sentences[1:], ""), strict=False):
            if not (strength := strength_of(text, is_accepted)):
                continue
            gives_reason = _GOES_ON.match(following) or _REASONS.search(following.lower())
            if gives_reason and not _REASONS.search(text.lower()) and not following.endswith("?"):
                text = f"{text} {following}"
                strength = Strength(min(strength + 1, Strength.REASONED))
            if len(subject_terms(text)) >= LEAST_TERMS:
                yield Statement(text, strength)
