"""Write many entries, a chunk at a time, so that no other writer waits long for the lock."""

from collections.abc import Callable, Iterator, Sequence

from helix.errors import HelixError
from helix.index.memory import Memory
from helix.index.view import View
from helix.limits import MIB
from helix.store.log.entry import Entry
from helix.writing.change import changing
from helix.writing.revisions import Verdict, judge

CHUNK_ENTRIES = 3_000
CHUNK_CHARACTERS = 4 * MIB
LISTED_PROBLEMS = 20

Advance = Callable[[int, int], None]  # told how much is done, of how much


def unwatched(done: int, total: int) -> None:
    """The `Advance` of work that shows no progress."""


def add_in_chunks(
    memory: Memory, view: View, entries: Sequence[Entry], advance: Advance
) -> tuple[list[Entry], list[str]]:
    """Add the screened entries that are new or later. Gives those written, and any notices."""
    written: list[Entry] = []
    notices: list[str] = []
    done = 0
    for chunk in chunks(entries):
        advance(done, len(entries))
        try:
            with changing(memory, view) as change:
                added = [
                    change.receive(entry)
                    for entry in chunk
                    if judge(view, entry) in (Verdict.NEW, Verdict.LATER)
                ]
        except HelixError as error:
            if not written:
                raise
            raise HelixError(f"stopped after {done:,} entries, which are kept: {error}") from None
        written += added
        notices += change.notices()
        done += len(chunk)
    advance(done, done)
    return written, notices


def chunks(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    start = characters = 0
    for end, entry in enumerate(entries, 1):
        characters += len(entry.text)
        if end - start == CHUNK_ENTRIES or characters >= CHUNK_CHARACTERS or end == len(entries):
            yield entries[start:end]
            start, characters = end, 0


def skipped(problems: list[str]) -> list[str]:
    """The lines that tell a user what was left out."""
    lines = [f"skipped {problem}" for problem in problems[:LISTED_PROBLEMS]]
    if (more := len(problems) - LISTED_PROBLEMS) > 0:
        lines.append(f"… and {more:,} more")
    return lines
