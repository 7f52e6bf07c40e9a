"""Read a Codex conversation as exchanges, from all the rollouts that hold a part of it.

A fork, or a conversation that was rewound, goes on in a new rollout. That names the place where it
leaves the earlier one or, in older versions, repeats its rows under new times.
"""

import contextlib
import sys
from functools import cache, partial
from typing import BinaryIO

from helix.clients.codex.rollouts import is_rollout, rollout_ending, rollouts_of
from helix.clients.codex.rows import Row, Session, session_of
from helix.clients.codex.turns import Parser
from helix.clients.exchange import Transcript
from helix.clients.lines import COMPRESSED, Rows, first_line, opened
from helix.errors import HelixError


def read_transcript(file: BinaryIO, descendants: tuple[str, ...] = ()) -> Transcript:
    session, path = _session(file), getattr(file, "name", "")
    if path.endswith(COMPRESSED) and not session.id:
        raise HelixError(f"cannot read {path}: it is no rollout of Codex's")
    can_rewind = session.history_mode == "paginated" and is_rollout(path)
    *earlier, last = (rollouts_of(session.id, path) if can_rewind else []) or [path]
    history = _History(path)
    with opened(last) if earlier else contextlib.nullcontext(file) as latest:
        found = history.read(latest)
    for rewound in earlier:
        known = {exchange.key for exchange in found.whole}
        with opened(rewound) as left:
            own = history.read(left, with_base=False).whole
        found.undone += (exchange for exchange in own if exchange.key not in known)
    parent = session.forked_from_id
    if parent and parent not in (session.id, *descendants, *found.forked_from):
        found.forked_from.append(parent)
        for parents_path in [] if session.history_base else rollouts_of(parent, path)[-1:]:
            with contextlib.suppress(HelixError, OSError), opened(parents_path) as parents_file:
                _inherit(found, read_transcript(parents_file, (session.id, *descendants)))
    return found


def _session(file: BinaryIO) -> Session:
    return session_of(first_line(file)) or Session("")


class _History:
    """Reads a rollout after those that it goes on from. Offsets run on as if all were one file."""

    def __init__(self, near: str) -> None:
        self._path_of = cache(partial(rollout_ending, near=near))

    def read(self, file: BinaryIO, with_base: bool = True) -> Transcript:
        parser, session, start = Parser(), _session(file), 0
        bases = self._bases(session)
        for path, earlier, end in bases:
            if with_base:
                with opened(path) as base:
                    _take_rows(parser, earlier, base, range(start, start + end))
            start += end
        _take_rows(parser, session, file, range(start, sys.maxsize))
        names = dict.fromkeys(earlier.id for _, earlier, _ in bases)
        parser.found.forked_from = [name for name in names if name != session.id]
        return parser.found

    def _bases(self, session: Session) -> list[tuple[str, Session, int]]:
        """The earlier rollouts that are here, the oldest first, each with where it was left."""
        bases: dict[str, tuple[str, Session, int]] = {}
        while (base := session.history_base) and (path := self._path_of(base.thread_id)):
            if path in bases:
                break
            with opened(path) as file:
                session = _session(file)
            bases[path] = path, session, base.end_byte_offset
        return list(reversed(bases.values()))


def _take_rows(parser: Parser, session: Session, file: BinaryIO, offsets: range) -> None:
    parser.begin_rollout(session)
    rows = Rows(file, Row)
    for offset, row in rows:
        if offsets.start + offset not in offsets:
            break
        parser.take(offsets.start + offset, row)
    parser.found.lines, parser.found.broken_lines = rows.lines, rows.broken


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
