"""Show a tool's reply: as plain text in a pipe, with tables and colour on a terminal."""

from collections.abc import Mapping
from typing import Any

import click
from rich import box
from rich.table import Table
from rich.text import Text

from helix import clock
from helix.agent.tools.read import whole_entry
from helix.agent.tools.reply import Reply
from helix.agent.tools.search import pointers
from helix.cli.output import console
from helix.index.reader import Found, Reader
from helix.search import render
from helix.text.formatting import printable

# An entry's own text is indented, so it is never styled as a header.
STYLES = {
    r"(?m)^#[0-9a-z]{8} [^\s:]+": "bold",
    r"(?m)^[A-Z][A-Z -]{3,}\b": "bold",
    r"(?m)(?<= )· .*$": "dim",
    r"#[0-9a-z]{8}\b": "cyan",
    r"\b(?:stale: [^·;)\n]+|superseded by)": "not dim yellow",
}
# With any of these, a search's text has a layout that the table lacks.
LAYOUT_ARGUMENTS = frozenset(("detail", "expand", "lines", "queries"))


def show(reader: Reader, tool: str, given: Mapping[str, Any], reply: Reply) -> None:
    text = reply.text
    if tool == "read":  # a terminal has no limit on replies
        text = "\n".join(whole_entry(reader, found) for found in reply.entries)
    if not console.is_terminal:
        click.echo(printable(text))
    elif tool == "search" and reply.entries and LAYOUT_ARGUMENTS.isdisjoint(given):
        console.print(_hits_table(reader, reply), soft_wrap=False)
    elif tool == "topics" and given.get("action", "list") == "list" and reply.data["topics"]:
        console.print(_topics_table(reply.data["topics"]), soft_wrap=False)
    else:
        console.print(_styled(text))


def _styled(text: str) -> Text:
    styled = Text(printable(text))
    for pattern, style in STYLES.items():
        styled.highlight_regex(pattern, style)
    return styled


def _table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")


def _hits_table(reader: Reader, reply: Reply) -> Table:
    table = _table()
    table.add_column("id", style="cyan", no_wrap=True, min_width=9)
    table.add_column("topic", style="bold", overflow="fold", max_width=24)
    table.add_column("age", style="dim", no_wrap=True)
    table.add_column("entry", overflow="fold")
    for found in reply.entries:
        entry = found.entry
        age = clock.age(entry.date, reader.now()).removesuffix(" ago")
        topic = Text(printable(entry.topic))
        table.add_row(f"#{entry.id}", topic, age, _entry_cell(reader, found))
    return table


def _entry_cell(reader: Reader, found: Found) -> Text:
    cell = Text(printable(render.gist(found.entry)))
    about = " · ".join(filter(None, (found.place.source, ", ".join(found.entry.tags))))
    warnings = " · ".join((*render.marks(reader, found), *pointers(found)))
    for line, style in ((about, "dim"), (warnings, "yellow")):
        if line:
            cell.append(f"\n{printable(line)}", style)
    return cell


def _topics_table(topics: list[dict[str, Any]]) -> Table:
    table = _table()
    table.add_column("topic", style="bold", overflow="fold")
    table.add_column("entries", justify="right")
    table.add_column("latest", style="dim")
    table.add_column("store", style="dim")
    for row in topics:
        name = Text(printable(row["topic"]))
        table.add_row(name, f"{row['entries']:,}", row["latest"], row["scope"])
    return table
