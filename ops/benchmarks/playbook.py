"""What thousands of lessons cost a conversation's start, beside as many notes."""

from pathlib import Path
from typing import get_args

from helix.agent.tools.calls import call_tool
from helix.entry.kinds import Category
from helix.index.reader import Reader
from helix.limits import BATCH_ENTRIES, LESSON_CHARACTERS
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench
from ops.benchmarks.client import HELIX, Server
from ops.benchmarks.events import event, to_program, to_server
from ops.benchmarks.timing import alternate, print_heading, print_row

ENTRIES = 5_000
REPEATED = 500
SERVER_ROUNDS, PROCESS_ROUNDS = 200, 30


def run(bench: Bench) -> None:
    homes = [_store(bench, as_lessons).home.path for as_lessons in (True, False)]

    def start() -> dict[str, object]:
        return event("SessionStart", bench.scratch, source="startup")

    def alone(home: str) -> bytes:
        return to_program([Path(HELIX), "hook", "session", home], start())

    print_heading(f"The start with {ENTRIES:,} lessons, beside as many notes")
    times = alternate(PROCESS_ROUNDS, lambda _: alone(homes[0]), lambda _: alone(homes[1]))
    print_row("With no server", times[0], times[1], 1)
    ours, theirs = (Server(HELIX, "serve", home, cwd=bench.scratch) for home in homes)
    with ours, theirs:
        times = alternate(
            SERVER_ROUNDS, lambda _: to_server(ours, start()), lambda _: to_server(theirs, start())
        )
    print_row("Through the server", times[0], times[1], 1)


def _store(bench: Bench, as_lessons: bool) -> Reader:
    reader, categories, ids = bench.store([])[0], get_args(Category), list[str]()
    entries = [
        {
            "text": note.text[:LESSON_CHARACTERS],
            "source": note.source,
            "lesson": categories[number % len(categories)] if as_lessons else None,
            # Any other note that nobody uses is soon no longer given, and silence is quick.
            "tags": [] if as_lessons else ["invariant"],
        }
        for number, note in enumerate(bench.corpus()[:ENTRIES])
    ]
    for first in range(0, ENTRIES, BATCH_ENTRIES):
        batch = {"entries": entries[first : first + BATCH_ENTRIES], "force": True}
        ids += call_tool(Writer(reader), "batch", batch).stored
    for entry_id in ids[:: ENTRIES // REPEATED - 1] if as_lessons else ():
        call_tool(Writer(reader), "edit", {"action": "repeat", "id": entry_id})
    reader.refresh().view().publish()
    return reader
