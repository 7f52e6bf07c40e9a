"""`helix import` and `helix export`."""

import sys

import click

from helix.cli.options import dir_option, encoding_option, json_option, mask_option
from helix.cli.output import console, notice, print_json, progress_bar
from helix.entry.masking import Masking
from helix.index.reader import open_reader
from helix.store.home import GLOBAL, PROJECT
from helix.text.formatting import plural, printable
from helix.transfer.formats import FORMATS, markdown_export
from helix.transfer.formats import export as export_format
from helix.transfer.formats.export import exported_topics
from helix.transfer.imports.importer import import_sources, sources_at
from helix.writer.writer import Writer


@click.command("import", epilog=f"Formats: {', '.join(known.name for known in FORMATS)}.")
@click.argument("path", type=click.Path())
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and change nothing.")
@click.option("--scope", type=click.Choice([PROJECT, GLOBAL]), help="The store to import into.")
@click.option("--revive", is_flag=True, help="Bring back the notes that were deleted here, too.")
@click.option(
    "--project", metavar="NAME", default="", help="Of claude-mem's projects, the one to import."
)
@encoding_option
@mask_option
@dir_option
@json_option
def import_(
    path: str,
    dry_run: bool,
    scope: str | None,
    revive: bool,
    encoding: str,
    unmasked: bool,
    project: str,
    folder: str | None,
    as_json: bool,
) -> None:
    """Import notes from a file or a folder. Importing twice adds nothing.

    A bad record is reported and the rest are imported; the exit code is then 1.
    """
    reader = open_reader(folder)
    writer, view = Writer(reader, masks=not unmasked), reader.view(scope)
    with progress_bar("importing") as advance:
        sources = sources_at(path, reader, view, encoding, project)
        report = import_sources(
            writer, view, sources, dry_run=dry_run, revive=revive, advance=advance
        )
    for warning in report.warnings():
        notice(warning)
    if as_json:
        print_json(report)
    else:
        console.print(report.summary())
        if dry_run:
            for topic, count in sorted(report.topics.items()):
                console.print(f"  {printable(topic)}: {plural(count, 'entry')}")
    if report.problems:
        sys.exit(1)


@click.command()
@click.option(
    "--markdown",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Write a Markdown file for each topic into this folder.",
)
@click.option(
    "--scope", type=click.Choice([PROJECT, GLOBAL, "all"]), help="By default, the project's store."
)
@mask_option
@dir_option
@json_option
def export(
    markdown: str | None, scope: str | None, unmasked: bool, folder: str | None, as_json: bool
) -> None:
    """Print every entry as JSON, or write Markdown files. `helix import` reads both."""
    reader = open_reader(folder)
    topics = exported_topics(reader, scope, masking := Masking(not unmasked))
    for line in masking.notices("masked in the export"):
        notice(line)
    reader.opened.reach_known()
    for other in (view for view in reader.refresh().others if view.size):
        notice(f"the notes on {other.store.root()} are in its own store; export them from there")
    if markdown is None:
        sys.stdout.buffer.write(f"{export_format.write(topics, reader.now())}\n".encode())
        return
    markdown_export.write(topics, markdown, reader.now())
    entries = sum(map(len, topics.values()))
    if as_json:
        print_json({"entries": entries, "files": len(topics)})
    else:
        console.print(f"wrote {plural(entries, 'entry')} to {plural(len(topics), 'file')}")
