"""Fit the candidates that pass the gate into an event's room, each whole and once."""

from collections.abc import Iterable

from helix.entry.kinds import Trait
from helix.inject import ledger, points
from helix.inject.candidate import Candidate, Layer
from helix.inject.context import HookContext
from helix.inject.frame import FRAME_CHARACTERS, framed
from helix.inject.gate import Verdict, weigh

LEFT_OUT_CHARACTERS = 60
SHORTEST_BLOCK = 80
_PASSING_MOMENTS = (Layer.REMOVAL, Layer.QUOTE, Layer.CALL)  # which may not come again


def give(context: HookContext, candidates: Iterable[Candidate], room: int, more: int = 0) -> str:
    """The framed text of the candidates that are worth giving, or ""."""
    return framed(*pack(context, candidates, room - FRAME_CHARACTERS, more))


def pack(
    context: HookContext, candidates: Iterable[Candidate], room: int, more: int = 0
) -> list[str]:
    """A block for each that passes and fits. `more` counts a file's notes that were not read."""
    verdicts = weigh(context, candidates)
    packed: list[tuple[Verdict, str]] = []
    room -= LEFT_OUT_CHARACTERS
    passing = sorted((verdict for verdict in verdicts if verdict.passes), key=_turn)
    for verdict in passing:
        if room < SHORTEST_BLOCK:
            break
        # Only the first may be shortened, and only if the whole room is too small for it.
        block = points.block_of(context.reader, verdict.candidate, None if packed else room)
        if len(block) < room:
            packed.append((verdict, block))
            room -= len(block) + 1
    sizes = {verdict.candidate.found.entry.id: len(block) for verdict, block in packed}
    ours = ledger.record_verdicts(context, verdicts, sizes)
    blocks = [block for verdict, block in packed if verdict.candidate.found.entry.id in ours]
    left_out = more + len(passing) - len(packed)
    if blocks and left_out:
        blocks.append(f"({left_out:,} more left out; Helix's search finds them)")
    return blocks


def _turn(verdict: Verdict) -> tuple[bool, bool]:
    """Sort what somebody wrote down before what came in wholesale, and the pressing first."""
    candidate = verdict.candidate
    return candidate.found.entry.has(Trait.BULK), candidate.layer not in _PASSING_MOMENTS
