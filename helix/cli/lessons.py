"""`helix lessons`: list them, and make one a rule."""

import click

from helix.agent.tools.calls import catch_up
from helix.agent.tools.reply import describe
from helix.cli.options import Commands, dir_option, json_option
from helix.cli.output import console, print_json, print_listed
from helix.entry.entry import Entry
from helix.entry.kinds import Lesson
from helix.entry.moments import ALWAYS
from helix.errors import HelixError
from helix.index.reader import Found, Reader, load, open_reader
from helix.inject.lessons.listing import beyond, next_playbook, quotations_of
from helix.inject.lessons.playbook import LONGEST_LESSON
from helix.proposals.moments import command_to_hold, holding_moments
from helix.search import render
from helix.text.formatting import plural, printable
from helix.text.secrets import quoted
from helix.writer.editing import as_users_rule
from helix.writer.given_moments import given_moments
from helix.writer.writer import Writer

LISTED = 30  # beyond the playbook


@click.group(cls=Commands, invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="List every lesson.")
@dir_option
@json_option
@click.pass_context
def lessons(context: click.Context, everything: bool, folder: str | None, as_json: bool) -> None:
    """List the lessons, the playbook first, with how often each came up."""
    if context.invoked_subcommand:
        return
    reader = open_reader(folder)
    told = next_playbook(reader)
    others = beyond(reader, told)
    if as_json:
        print_json({"lessons": [_data(reader, each, each in told) for each in (*told, *others)]})
        return
    shown = others if everything else others[:LISTED]
    if not (told or others):
        console.print("no lessons yet; they come from repeated mistakes, the agent and the writer")
    if told:
        _print(reader, "The playbook, which the agent is told at the start:", told)
    if others:
        _print(reader, "\nOther lessons:" if told else "Lessons, none in the playbook:", shown)
    if len(shown) < len(others):
        console.print(f"({len(others) - len(shown):,} more; `helix lessons --all` lists them)")


@lessons.command()
@click.argument("name", metavar="ID")
@click.option("--when", multiple=True, metavar="MOMENT", help="In place of the lesson's own.")
@click.option("--hold", is_flag=True, help="Send the first matching call back.")
@dir_option
@json_option
@click.pass_context
def keep(
    context: click.Context,
    name: str,
    when: tuple[str, ...],
    hold: bool,
    folder: str | None,
    as_json: bool,
) -> None:
    """Make a lesson a rule of yours. It keeps its id."""
    writer = Writer(open_reader(folder or (context.parent or context).params["folder"]))
    catch_up(writer)
    reader = writer.reader.refresh()
    if not ((named := reader.find(name)) and named.entry.lesson):
        raise HelixError(f"no lesson has the id {quoted(name)}; `helix lessons` lists them")
    found = reader.current(named)
    with writer.refresh().changing(found.view) as change:
        if (entry := change.live(found.entry.id)) is None or entry.text != found.entry.text:
            raise HelixError(f"#{found.entry.id} has just changed; read it again")
        moments = given_moments(when, reader, found.view) or _moments(entry, hold)
        change.replace(as_users_rule(change, entry, moments, hold or entry.hold))
    [kept] = load(found.view, found.view.rows_of([entry.id]))
    if as_json:
        print_json({"entries": [describe(reader, kept)]})
    else:
        console.print(printable(f"it is a rule now: {render.line(reader, kept)}"))


def _moments(lesson: Entry, hold: bool) -> tuple[str, ...]:
    """The moments of a lesson's rule. One that holds needs a call, which its text may name."""
    if not hold:
        return lesson.moments or (ALWAYS,)
    if moments := holding_moments(lesson):
        return moments
    raise HelixError(f'#{lesson.id} names no call to hold; add one, such as --when "run:git push"')


def _data(reader: Reader, found: Found, in_playbook: bool) -> dict[str, object]:
    lesson = found.entry.lesson or Lesson()
    return describe(reader, found) | {
        "when": lesson.moments,
        "in_playbook": in_playbook,
        "came_up": lesson.times,
        "after_told": lesson.times_after_told,
        "quotations": [
            {"conversation": each.conversation, "words": each.words}
            for each in quotations_of(reader, found.entry)
        ],
    }


def _print(reader: Reader, heading: str, listed: list[Found]) -> None:
    console.print(heading)
    for found in listed:
        entry, lesson = found.entry, found.entry.lesson or Lesson()
        marks = [*render.marks(reader, found), f"came up {plural(lesson.times, 'time')}"]
        if lesson.times_after_told:
            marks[-1] += f", {lesson.times_after_told:,} of them after it was told"
            marks.append(f"`{command_to_hold(entry)}` makes it hold")
        for first in quotations_of(reader, entry)[:1]:
            marks.append(f'conversation {first.conversation[:8]} said "{first.words}"')
        print_listed(entry.id, render.gist(entry, LONGEST_LESSON), marks)
