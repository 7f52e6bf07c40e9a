"""Print results on stdout, and notices and progress on stderr."""

import contextlib
import io
import sys
from collections.abc import Iterator
from typing import Any

import msgspec
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from helix.text.formatting import printable
from helix.transfer.bulk import Advance

if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="replace")  # not every terminal's encoding has every letter

# Entries are data: brackets in them are not markup, nor colons emoji.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
errors = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def print_json(data: Any) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(data)) + b"\n")


def print_listed(entry_id: str, text: str, marks: list[str]) -> None:
    """An item of a list: its id and text, and its marks on a dimmer line."""
    console.print(printable(f"#{entry_id} {text}"))
    console.print(printable(f"  {' · '.join(marks)}"), style="dim")


def notice(text: str) -> None:
    errors.print(printable(text), style="yellow")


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
