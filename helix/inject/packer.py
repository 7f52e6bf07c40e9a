"""Fit the candidates that pass the gate into an event's room, each whole and once."""

from collections.abc import Iterable

from helix.inject import ledger, points
from helix.inject.candidate import Candidate
from helix.inject.context import HookContext
from helix.inject.frame import FRAME_CHARACTERS, framed
from helix.inject.gate import Verdict, weigh

LEFT_OUT_CHARACTERS = 60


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
    passing = [verdict for verdict in verdicts if verdict.passes]
    for verdict in passing:
        # Only the best may be shortened, and only if the whole room is too small for it.
        block = points.block_of(context.reader, verdict.candidate, None if packed else room)
        if len(block) >= room:
            break
        packed.append((verdict, block))
        room -= len(block) + 1
    sizes = {verdict.candidate.found.entry.id: len(block) for verdict, block in packed}
    ours = ledger.record_verdicts(context, verdicts, sizes)
    blocks = [block for verdict, block in packed if verdict.candidate.found.entry.id in ours]
    left_out = more + sum("tied" in verdict.features for verdict in passing[len(packed) :])
    if blocks and left_out:
        blocks.append(f"({left_out:,} more left out; Helix's search finds them)")
    return blocks
