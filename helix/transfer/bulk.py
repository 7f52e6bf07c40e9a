"""Write many entries, a chunk at a time, so that no other writer waits long for the lock."""

from collections.abc import Callable, Iterator, Sequence

from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index.view import View
from helix.limits import MIB
from helix.writer.change import Change
from helix.writer.writer import Writer

CHUNK_ENTRIES = 3_000
CHUNK_CHARACTERS = 4 * MIB
LISTED_PROBLEMS = 20

Advance = Callable[[int, int], None]  # told how much is done, of how much


def unwatched(done: int, total: int) -> None:
    """The `Advance` of work that shows no progress."""


def write_in_chunks(
    writer: Writer,
    view: View,
    entries: Sequence[Entry],
    write: Callable[[Change, Entry], object],
    advance: Advance = unwatched,
) -> list[str]:
    """Call `write` for each entry, under the store's lock, and give any notices."""
    notices: list[str] = []
    done = 0
    for chunk in chunks(entries):
        advance(done, len(entries))
        try:
            with writer.changing(view) as change:
                for entry in chunk:
                    write(change, entry)
        except HelixError as error:
            if not done:
                raise
            raise HelixError(f"stopped after {done:,} entries, which are kept: {error}") from None
        notices += change.notices()
        done += len(chunk)
    advance(done, done)
    return notices


def chunks(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    """The entries in runs that are short enough to write under one hold of the lock."""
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
