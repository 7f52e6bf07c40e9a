"""The gate: decide which candidates are worth the agent's attention. Usually none is.

    score = Σ weight × feature

The weights are set by reasoning from model-labelled items, which are too few to fit them well.
`ops/bench gate` compares them with fitted ones.
"""

import os
from collections.abc import Iterable

from msgspec import Struct, structs

from helix.entry.kinds import Trait
from helix.index import keys
from helix.index.reader import Found
from helix.inject.candidate import Candidate, Layer
from helix.inject.context import HookContext
from helix.inject.episodes.revisions import last_word_on
from helix.inject.features import Features, features_of
from helix.store.journal import REMINDER

THRESHOLD = 0.5
WEIGHTS: dict[str, float] = {
    # How well it matches the prompt or the error. At a tool call, that is the agent's task.
    "match": 1.0,
    "name": 0.1,  # both have a rare identifier
    "words": 0.3,
    "behind": -1.0,  # the best of its kind
    "crowd": -0.6,  # several match as well, so the text means none of them
    "no prompt": 0.85,  # so nothing speaks against it
    # How it was found
    "prompt layer": 0,
    "task layer": 0,
    "error layer": 0,
    "tied": 1.0,
    "quote layer": 1.2,
    "failure layer": 1.05,
    "lesson layer": 1.0,
    "corrects": 0.4,  # it spells out another command than the one that is called
    "trap": -0.7,  # what a call brings arrives with its result, so a trap can wait for a failure
    "file layer": 0.35,
    "removal layer": 0.35,
    "history layer": 0.25,
    "coupled layer": 0.2,
    "symbol layer": 0.15,
    "stem layer": 0.15,
    "wrote lines": 0.15,
    "context layer": 0.7,
    "working set layer": 1.25,
    # What it is
    "lesson": -0.45,  # the likeliest ones are in the playbook already
    "decision": -0.15,  # a task that touches on one is often there to change it
    "commit": -0.15,
    "document": -0.5,  # the agent can read it itself
    "stale": -0.1,
    "episode": -0.25,
    "steered": 0.35,  # what the user had to insist on cannot be read in the code
    "unexplained": -1.0,
    "receipt": -0.3,
    "length": -0.7,
    "late": -0.5,  # the conversation has its own account of the matter by now
    # How it has fared
    "ignored": -0.6,
    "given before": -0.3,  # and then compacted away
}


class Verdict(Struct, frozen=True):
    """What the gate made of a candidate."""

    candidate: Candidate
    features: Features
    score: float

    @property
    def passes(self) -> bool:
        return self.score >= THRESHOLD


def score_of(features: Features) -> float:
    return round(sum(WEIGHTS[name] * value for name, value in features.items()), 3)


def weigh(context: HookContext, candidates: Iterable[Candidate]) -> list[Verdict]:
    """A verdict on each entry that may come at all, the best first."""
    verdicts = []
    for candidate in candidates:
        if _may_come(context, candidate):
            features = features_of(context, candidate)
            verdicts.append(Verdict(candidate, features, score_of(features)))
    best: dict[str, Verdict] = {}  # by text, so that copies count as one
    for verdict in sorted(verdicts, key=lambda each: -each.score):
        if current := _current(context, verdict):
            best.setdefault(current.candidate.found.entry.text, current)
    return list(best.values())


def layer_in_journal(context: HookContext, candidate: Candidate) -> str:
    """The layer, unless a warning from the start is due again at its file."""
    found = candidate.found
    is_due = candidate.layer is Layer.FILE and context.shown.get(found.entry.id) == "session"
    is_warning = is_due and found.view.cell("flags", found.row) & keys.WARNING
    return REMINDER if is_warning else candidate.layer


def _may_come(context: HookContext, candidate: Candidate) -> bool:
    """Whether an entry is new to this agent, wanted by the user, and still stands."""
    found, layer = candidate.found, layer_in_journal(context, candidate)
    return (
        context.conversation.is_new(context.agent, found.entry.id, layer)
        and context.may_give(found)
        and not context.is_own(found)
        and _follows_its_source(context, found)
    )


def _follows_its_source(context: HookContext, found: Found) -> bool:
    """Whether a fed entry's file is there. The project's commands have none, and only answer."""
    if not found.entry.has(Trait.FED):
        return True
    place = found.place
    path = os.path.join(context.worktree.root, place.file)
    return bool(place.file) and not place.stale and os.path.exists(path)


def _current(context: HookContext, verdict: Verdict) -> Verdict | None:
    """The verdict, with the entry that has since taken a passing one's place, if that may come."""
    if not verdict.passes:
        return verdict
    found, reader = verdict.candidate.found, context.reader
    latest = last_word_on(reader, reader.current(found))
    if reader.is_superseded(latest.entry.id):  # in a project that is not open here
        return None
    if latest is found:
        return verdict
    successor = structs.replace(verdict.candidate, found=latest)
    return structs.replace(verdict, candidate=successor) if _may_come(context, successor) else None
