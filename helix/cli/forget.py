"""`helix forget`."""

import sys

import click

from helix.cli.options import dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.index.reader import open_reader
from helix.text.formatting import printable
from helix.writer.writer import Writer
from pipelines.capture.forgetting import forget_conversation


@click.command()
@click.argument("conversation")
@dir_option
@json_option
def forget(conversation: str, folder: str | None, as_json: bool) -> None:
    """Erase all that Helix made from a conversation and its forks, and never capture it again.

    Give the conversation's id, or the id of one of its episodes, in any folder.
    """
    report = forget_conversation(Writer(open_reader(folder)), conversation)
    if as_json:
        details = {name: getattr(report, name) for name in ("conversation", "erased", "remains")}
        lists = {"forks": sorted(report.forks), "sync_folders": sorted(report.folders)}
        print_json({"forgotten": report.erased["episode"], **details, **lists})
    else:
        console.print(printable("\n".join(report.lines())))
    for failure in report.failures:
        notice(failure)
    if report.failures:
        sys.exit(1)
