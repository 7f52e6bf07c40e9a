"""Show how far a long command has come."""

import contextlib
from collections.abc import Iterator

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from helix.cli.output import errors
from helix.ingest.bulk import Advance


@contextlib.contextmanager
def progress_bar(description: str) -> Iterator[Advance]:
    """A bar on stderr, from the moment that there is work to count."""
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=errors)
    task = bars.add_task(description)
    with contextlib.ExitStack() as shown:

        def advance(done: int, total: int) -> None:
            bars.update(task, completed=done, total=total)
            if total and not bars.live.is_started:
                shown.enter_context(bars)

        yield advance
