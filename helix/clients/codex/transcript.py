"""Read a Codex conversation as exchanges, from all the rollouts that hold a part of it.

A fork, or a conversation that was rewound, goes on in a new rollout. That names the place where it
leaves the earlier one or, in older versions, repeats its rows under new times.
"""

import contextlib
import sys
from typing import BinaryIO

from helix.clients.codex.rollouts import is_rollout, rollout_ending, rollouts_of
from helix.clients.codex.rows import Row, Session, session_of
from helix.clients.codex.turns import Parser
from helix.clients.exchange import Transcript
from helix.clients.lines import COMPRESSED, Rows, first_line, opened
from helix.errors import HelixError

MOST_ROLLOUTS = 200  # that one conversation is followed back through


def read_transcript(file: BinaryIO, descendants: tuple[str, ...] = ()) -> Transcript:
    session, path = _session(file), getattr(file, "name", "")
    if path.endswith(COMPRESSED) and not session.id:
        raise HelixError(f"cannot read {path}: it is no rollout of Codex's")
    can_rewind = session.history_mode == "paginated" and is_rollout(path)
    *earlier, last = (rollouts_of(session.id, path) if can_rewind else []) or [path]
    with opened(last) if earlier else contextlib.nullcontext(file) as latest:
        found = _read(latest)
    for rewound in earlier:
        _add_undone(found, rewound)
    parent = session.forked_from_id
    if parent and parent not in (session.id, *descendants, *found.forked_from):
        found.forked_from.append(parent)
        for parents_path in [] if session.history_base else rollouts_of(parent, path)[-1:]:
            with contextlib.suppress(HelixError, OSError), opened(parents_path) as parents_file:
                _inherit(found, read_transcript(parents_file, (session.id, *descendants)))
    return found


def _session(file: BinaryIO) -> Session:
    return session_of(first_line(file)) or Session("")


def _read(file: BinaryIO, depth: int = MOST_ROLLOUTS) -> Transcript:
    parser = Parser()
    _take_rows(parser, file, sys.maxsize, depth)
    found, own = parser.found, _session(file).id
    found.forked_from = [each for each in dict.fromkeys(found.forked_from) if each != own]
    return found


def _take_rows(parser: Parser, file: BinaryIO, end: int, depth: int) -> int:
    """Take a rollout's rows before an offset, after those that it goes on from.

    Offsets run on as if all were one file. This gives the one at which the rollout begins.
    """
    session, start = _session(file), 0
    base = session.history_base
    path = rollout_ending(base.thread_id, file.name) if base and depth else ""
    if base and path and path != file.name:
        with opened(path) as earlier:
            start = _take_rows(parser, earlier, base.end_byte_offset, depth - 1)
        start += base.end_byte_offset
    parser.begin_rollout(session)
    parser.found.forked_from.append(session.id)
    rows = Rows(file, Row)
    for offset, row in rows:
        if offset >= end:
            break
        parser.take(start + offset, row)
    parser.found.lines, parser.found.broken_lines = rows.lines, rows.broken
    return start


def _add_undone(found: Transcript, rewound: str) -> None:
    """Add what an earlier rollout of the conversation has, and the last has not."""
    known = {exchange.key for exchange in found.whole}
    with opened(rewound) as file:
        undone = [each for each in _read(file, depth=0).whole if each.key not in known]
    found.undone += undone


def _inherit(fork: Transcript, parent: Transcript) -> None:
    """Give the exchanges that a fork repeats, under new times, their first keys and times again."""
    fork.forked_from[:0] = parent.forked_from
    originals = iter(parent.whole)
    for exchange in fork.whole:
        original = next((each for each in originals if each.prompt == exchange.prompt), None)
        if original is None or exchange.conclusion not in ("", original.conclusion):
            break
        exchange.key, exchange.session = original.key, original.session
        exchange.began, exchange.ended = original.began, original.ended
        exchange.folder, exchange.branch = original.folder, original.branch
        exchange.origin, exchange.speaker = original.origin, original.speaker
