"""`helix spiral`: look at the levels and the assembled context, and run the spiral's jobs."""

import subprocess
from collections.abc import Callable, Iterable
from typing import Any

import click
from msgspec import structs
from rich.filesize import decimal
from rich.table import Table
from rich.text import Text

from helix.agent.tools.calls import call_tool
from helix.agent.tools.reply import as_data, describe
from helix.agent.tools.topics.reports import WEB_IS_OFF, totals
from helix.cli.options import Commands, dir_option, json_option
from helix.cli.output import console, errors, notice, print_json
from helix.errors import HelixError
from helix.index.reader import Reader, open_reader
from helix.inject.frame import tokens as count_tokens
from helix.limits import CHARACTERS_PER_TOKEN, SESSION_CHARACTERS
from helix.search import render
from helix.search.context.page import Context, assemble
from helix.search.spiral.census import take_census
from helix.search.spiral.insights import open_insights
from helix.search.spiral.levels import LEVELS, Level, level_of
from helix.store.daemon import workers_command
from helix.text.formatting import plural, printable
from helix.writer.writer import Writer

BAR_CELLS = 24


@click.group(cls=Commands)
def spiral() -> None:
    """See the levels, and the context that they make."""


@spiral.command()
@dir_option
@json_option
def status(folder: str | None, as_json: bool) -> None:
    """Show how many entries each level holds."""
    _show_status(open_reader(folder), as_json)


@spiral.command()
@dir_option
@json_option
def compact(folder: str | None, as_json: bool) -> None:
    """Run the spiral's jobs now: levels, tags, relations, summaries and insights.

    No entry is changed or removed. To shrink the log, use `helix topics compact --log`.
    """
    reader = open_reader(folder)
    command = workers_command(reader.home, "one-shot", "--force", "--skip", "enrich")
    with errors.status("running the spiral's jobs"):
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    _show_status(reader.refresh(), as_json)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise HelixError(
            said.removeprefix("Error: ") or f"the workers ended with {done.returncode}"
        )


@spiral.command()
@click.argument("words", metavar="QUERY...", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=10, help="Most hits (default: 10).")
@dir_option
@json_option
def search(words: tuple[str, ...], limit: int, folder: str | None, as_json: bool) -> None:
    """Search every level, and show the level of each hit. Looking lifts no entry."""
    reader = open_reader(folder)
    reply = call_tool(
        Writer(reader), "search", {"query": " ".join(words), "limit": limit}, is_use=False
    )
    if as_json:
        print_json(as_data(reader, reply))
        return
    for found in reply.entries:
        level = LEVELS[level_of(found, reader.now()) - 1]
        line = printable(render.line(reader, found))
        console.print(Text.assemble((level.label, f"bold {level.colour}"), " ", line))
    if not reply.entries:
        console.print(reply.text)
    for line in reply.notices:
        notice(line)


def _context_options(command: Callable[..., None]) -> Callable[..., None]:
    default = SESSION_CHARACTERS // CHARACTERS_PER_TOKEN
    budget = click.option(
        "--budget",
        type=click.IntRange(min=0),
        default=default,
        metavar="N",
        help=f"Most tokens, at {CHARACTERS_PER_TOKEN} characters each (default: {default}).",
    )
    words = click.argument("words", metavar="[QUERY]...", nargs=-1)
    return words(budget(dir_option(json_option(command))))


@spiral.command()
@_context_options
def context(words: tuple[str, ...], budget: int, folder: str | None, as_json: bool) -> None:
    """Print the assembled context: what matters most now, or for QUERY."""
    reader, assembled = _assembled(folder, words, budget)
    if as_json:
        entries = [describe(reader, found) for found in assembled.entries]
        print_json({"text": assembled.text, "entries": entries, **_spending(assembled, budget)})
        return
    colours = {f"{level.title}:": f"bold {level.colour}" for level in LEVELS}
    for line in assembled.text.splitlines():
        # Only a heading goes through rich, which would expand tabs and so overrun the budget.
        if line in colours:
            console.print(line, style=colours[line])
        else:
            click.echo(line)
    if not assembled.text:
        notice("the budget is too small for an entry" if assembled.left_out else "no entries yet")


@spiral.command()
@_context_options
def tokens(words: tuple[str, ...], budget: int, folder: str | None, as_json: bool) -> None:
    """Show how much of the assembled context each level takes."""
    spending = _spending(_assembled(folder, words, budget)[1], budget)
    if as_json:
        print_json(spending)
        return
    console.print(f"{spending['tokens']:,} of {budget:,} tokens", style="bold")
    rows = (
        (
            level,
            spent["tokens"],
            [f"{level.share}%", f"{spent['entries']:,}", f"{spent['left_out']:,}"],
        )
        for level, spent in zip(LEVELS, spending["levels"].values(), strict=True)
    )
    _print_bars(rows, "tokens", "share", "entries", "left out")


def _assembled(folder: str | None, words: tuple[str, ...], budget: int) -> tuple[Reader, Context]:
    reader = open_reader(folder)
    characters = budget * CHARACTERS_PER_TOKEN - 1  # printing adds a line end
    return reader, assemble(reader, " ".join(words), characters, by_meaning=True)


def _spending(assembled: Context, budget: int) -> dict[str, Any]:
    levels = {
        allocation.level.label: {
            "tokens": allocation.characters // CHARACTERS_PER_TOKEN,
            "share": allocation.level.share,
            "entries": allocation.entries,
            "left_out": allocation.left_out,
        }
        for allocation in assembled.allocations
    }
    spent = count_tokens(len(assembled.text))
    return {"budget": budget, "tokens": spent, "left_out": assembled.left_out, "levels": levels}


def _show_status(reader: Reader, as_json: bool) -> None:
    census, insights = take_census(reader), len(open_insights(reader))
    enabled = reader.config.web.enabled
    if as_json:
        print_json(structs.asdict(census) | {"insights": insights, "web_enabled": enabled})
        return
    console.print(f"{totals(census)}, {decimal(census.bytes)} on disk", style="bold")
    _print_bars(((level, census.levels[level.label], []) for level in LEVELS), "entries")
    if insights:
        console.print(f"{plural(insights, 'insight')}; `helix topics insights` lists them")
    if not enabled:
        console.print(WEB_IS_OFF, style="dim")


def _print_bars(rows: Iterable[tuple[Level, int, list[str]]], *headings: str) -> None:
    """A row is a level, the amount that its bar shows, and its other columns."""
    rows = list(rows)
    most = max(amount for _, amount, _ in rows) or 1
    table = Table("", "", box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    full, empty = "#." if console.options.ascii_only else "█·"
    for level, amount, more in rows:
        cells = -(-BAR_CELLS * amount // most)  # rounded up, so that one entry shows
        bar = Text.assemble((full * cells, level.colour), (empty * (BAR_CELLS - cells), "dim"))
        table.add_row(Text(level.title, level.colour), bar, f"{amount:,}", *more)
    console.print(table, soft_wrap=False)
