"""Record what the hooks gave and what the gate turned down, and read that back for `helix why`."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from helix.clock import Minutes
from helix.index.reader import Found
from helix.inject.context import HookContext
from helix.inject.features import Features
from helix.inject.frame import tokens
from helix.inject.gate import Verdict, layer_in_journal
from helix.store import journal
from helix.store.home import Home
from helix.store.project import Project

RECENT_CONVERSATIONS = 20
RECENT_DECISIONS = 200


class Gift(Struct, frozen=True):
    """An entry that is about to be given."""

    found: Found
    layer: str
    reason: str
    characters: int


class Decision(Struct, frozen=True):
    """An entry that a hook gave or turned down, and why."""

    entry_id: str
    at: Minutes
    hook: str
    layer: str
    reason: str
    tokens: int  # 0 if it was turned down
    score: float | None = None  # None if it did not have to pass the gate
    features: Features = {}


def record_gifts(context: HookContext, gifts: Iterable[Gift]) -> set[str]:
    """Record entries that need not pass the gate. Give the ids that no other hook claimed first."""
    return _claim(context, [(gift, ()) for gift in gifts], [])


def record_verdicts(
    context: HookContext, verdicts: list[Verdict], sizes: dict[str, int]
) -> set[str]:
    """Record the verdicts, of which those with a size are given. Give the ids that are ours."""
    given: list[tuple[Gift, tuple[str, ...]]] = []
    refused: list[tuple[str, ...]] = []
    guessed: list[Found] = []
    for verdict in verdicts:
        candidate, entry_id = verdict.candidate, verdict.candidate.found.entry.id
        layer = layer_in_journal(context, candidate)
        gift = Gift(candidate.found, layer, candidate.reason, sizes.get(entry_id, 0))
        features = ",".join(f"{name}={value:g}" for name, value in verdict.features.items())
        if gift.characters:
            given.append((gift, (f"{verdict.score:g}", features)))
            is_first = not any(entry_id in ids for ids in context.conversation.shown.values())
            guessed += [gift.found] if is_first and "tied" not in verdict.features else []
        elif not verdict.passes and (entry_id, features) not in context.conversation.refused:
            refused.append((*_fields(context, gift), f"{verdict.score:g}", features))
    ours = _claim(context, given, refused)
    context.follow_ups.count(found for found in guessed if found.entry.id in ours)
    return ours


def recent_decisions(home: Home, project: Project | None, kind: str) -> list[Decision]:
    """What was `SHOWN` or `REFUSED` in the latest conversations, the newest first."""
    found = decisions_in(journal.journals_of(home, project)[:RECENT_CONVERSATIONS], kind)
    return sorted(found, key=lambda decision: -decision.at)[:RECENT_DECISIONS]


def times_at_moment(home: Home, project: Project) -> Counter[str]:
    """By id, how often each rule has come at its moment lately."""
    given = decisions_in(journal.journals_of(home, project), journal.SHOWN)
    return Counter(each.entry_id for each in given if each.layer in (journal.MOMENT, journal.HELD))


def decisions_in(journals: list[str], kind: str) -> Iterator[Decision]:
    for path in journals:
        lines = (fields for fields in reversed(journal.lines_of(path)) if fields[0] == kind)
        yield from filter(None, map(decision_of, lines))


def decision_of(fields: list[str]) -> Decision | None:
    """The decision on a journal's line, or None if the line is damaged."""
    try:
        _, _, entry_id, at, hook, layer, reason, size, *weighed = fields
        score, listed = weighed or ("", "")
        pairs = (pair.split("=") for pair in listed.split(",") if pair)
        features = {name: float(value) for name, value in pairs}
        scored = float(score) if score else None
        return Decision(entry_id, int(at), hook, layer, reason, int(size), scored, features)
    except ValueError:
        return None


def _claim(
    context: HookContext,
    given: list[tuple[Gift, tuple[str, ...]]],
    refused: list[tuple[str, ...]],
) -> set[str]:
    if not (given or refused):
        return set()
    shown = [(*_fields(context, gift), *weighed) for gift, weighed in given]
    ours = context.conversation.claim(context.agent, shown, refused)
    context.given += ((g.found, g.characters) for g, _ in given if g.found.entry.id in ours)
    return ours


def _fields(context: HookContext, gift: Gift) -> tuple[str, ...]:
    now, size = str(context.reader.now()), str(tokens(gift.characters))
    return gift.found.entry.id, now, context.hook, gift.layer, gift.reason, size
