"""`helix forget`."""

import sys

import click
from msgspec.structs import asdict

from helix import clock
from helix.cli.options import dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.clock import Minutes
from helix.index.reader import open_reader
from helix.text.formatting import clip, plural, printable
from helix.writer.writer import Writer
from pipelines.capture.forgetting import forget_conversation
from pipelines.capture.listing import Listed, conversations_in


@click.command()
@click.argument("conversation", required=False)
@click.option("--list", "only_list", is_flag=True, help="List this project's; erase nothing.")
@dir_option
@json_option
def forget(conversation: str | None, only_list: bool, folder: str | None, as_json: bool) -> None:
    """Erase all that Helix made from a conversation and its forks, and never capture it again.

    Give the conversation's id, or the id of one of its episodes, in any folder.
    """
    if only_list == (conversation is not None):
        raise click.UsageError("give a conversation's id, or --list to see them")
    if conversation is None:
        _list(conversations_in(reader := open_reader(folder)), reader.now(), as_json)
        return
    report = forget_conversation(Writer(open_reader(folder)), conversation)
    if as_json:
        details = {
            "conversation": report.conversation,
            "erased": report.erased,
            "remains": report.copies,
        }
        lists = {"forks": sorted(report.forks), "sync_folders": sorted(report.folders)}
        print_json({"forgotten": report.erased["episode"], **details, **lists})
    else:
        console.print(printable("\n".join(report.lines())))
    for failure in report.failures:
        notice(failure)
    if report.failures:
        sys.exit(1)


def _list(listed: list[Listed], now: Minutes, as_json: bool) -> None:
    if as_json:
        data = [asdict(each) | {"ended": clock.iso(clock.stamp(_minute(each)))} for each in listed]
        print_json({"conversations": data})
        return
    for each in listed:
        facts = [each.id, clock.age(_minute(each), now)]
        facts += [plural(each.episodes, "episode")] if each.episodes else []
        console.print(printable(" · ".join(facts)))
        if each.request:
            console.print(printable(f"  {clip(' '.join(each.request.split()))}"), style="dim")
    if not listed:
        console.print("none yet; Helix reads a conversation about a minute after its last turn")


def _minute(listed: Listed) -> Minutes:
    return clock.from_unix(listed.ended)
