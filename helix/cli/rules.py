"""`helix rules`: list, add, accept and dismiss."""

from collections.abc import Callable
from typing import Any

import click

from helix.agent.tools.calls import call_tool
from helix.agent.tools.reply import Reply, as_data, describe
from helix.cli.options import Commands, dir_option, json_option
from helix.cli.output import console, notice, print_json, print_listed
from helix.entry.moments import ALWAYS, why_never
from helix.index.reader import Found, Reader, open_reader
from helix.inject.ledger import times_at_moment
from helix.inject.rules.rulebook import RULES_TOPIC, rulebook
from helix.proposals import offers
from helix.proposals.offers import Proposal
from helix.search import render
from helix.store.home import GLOBAL
from helix.text.formatting import plural, printable
from helix.transfer.team import intake
from helix.writer.writer import Writer

LISTED_PROPOSALS = 10


def rule_options(command: Callable[..., None]) -> Callable[..., None]:
    when = "always, run:WORDS, edit:GLOB or error:TEXT. It may be repeated."
    scope = click.Choice(["project", "global"])
    for option in (
        json_option,
        dir_option,
        click.option("--scope", type=scope, help="global: in every project."),
        click.option("--hold", is_flag=True, help="Send the first matching call back."),
        click.option("--when", multiple=True, metavar="MOMENT", help=when),
    ):
        command = option(command)
    return command


@click.group(cls=Commands, invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="List every proposal.")
@dir_option
@json_option
@click.pass_context
def rules(context: click.Context, everything: bool, folder: str | None, as_json: bool) -> None:
    """List the rules and the proposed ones, with how often each came."""
    if context.invoked_subcommand:
        return
    reader = open_reader(folder)
    intake.catch_up(Writer(reader))
    book = rulebook(reader)
    standing, problems = book.rules + book.muted, list[str]()
    came = times_at_moment(reader.home, reader.project)
    proposals = offers.open_proposals(reader, problems)
    for problem in problems:
        notice(problem)
    if as_json:
        listed = [describe(reader, rule) | {"came": came[rule.entry.id]} for rule in standing]
        print_json({"rules": listed, "proposals": [each.as_data() for each in proposals]})
        return
    console.print("Rules:" if standing else "no rules yet; `helix rules add` makes one")
    for rule in standing:
        lately = f"came at its moment {plural(came[rule.entry.id], 'time')} lately"
        marks = render.marks(reader, rule) + ([] if rule.entry.when == (ALWAYS,) else [lately])
        marks += (f"{each} can never match" for each in rule.entry.when if why_never(each))
        print_listed(rule.entry.id, render.gist(rule.entry, 300), marks)
    if not all(rule.entry.is_binding for rule in book.rules):
        console.print("\nA rule of the repository's holds no call before `helix rules accept ID`.")
    show_proposals(proposals, len(proposals) if everything else LISTED_PROPOSALS)


@rules.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@rule_options
def add(words: tuple[str, ...], when: tuple[str, ...], **options: Any) -> None:
    """Make a rule. With no --when, it always applies."""
    _store(_reader(options), " ".join(words), when or (ALWAYS,), options)


@rules.command()
@click.argument("name", metavar="ID")
@click.option("--text", default="", help="Other words for it.")
@rule_options
def accept(name: str, text: str, when: tuple[str, ...], **options: Any) -> None:
    """Make a proposal or a repository's rule your own, as it is or with another moment."""
    reader = _reader(options)
    reader = reader if when else reader.at(reader.worktree.root)  # its own globs count from there
    if not (rule := reader.find(name)):  # one that is here is accepted as it was last listed
        intake.catch_up(Writer(reader))
        rule = reader.refresh().find(name)
    if rule and rule.entry.when:
        _accept_shared(reader, rule, text, when, options)
        return
    proposal = offers.named(reader, name)
    options["scope"] = options["scope"] or proposal.scope
    _store(reader, text or proposal.text, when or proposal.when, options)
    offers.close(Writer(reader), proposal)


@rules.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@dir_option
def dismiss(names: tuple[str, ...], **options: Any) -> None:
    """Never propose these again."""
    reader = _reader(options)
    for name in names:
        console.print(printable(f"dismissed: {offers.dismiss(Writer(reader), name).text}"))


def show_proposals(proposals: list[Proposal], most: int) -> None:
    if not proposals:
        return
    console.print("\nProposed, from instruction files:")
    for each in proposals[:most]:
        print_listed(each.id, each.text, [", ".join(each.when), each.file])
    if len(proposals) > most:
        console.print(f"({len(proposals) - most:,} more; `helix rules --all` lists them)")
    console.print("\nNone has an effect before `helix rules accept ID`; `dismiss ID` ends one.")


def _reader(options: dict[str, Any]) -> Reader:
    context = click.get_current_context()
    return open_reader(options["folder"] or (context.parent or context).params["folder"])


def _accept_shared(
    reader: Reader, rule: Found, text: str, when: tuple[str, ...], options: dict[str, Any]
) -> None:
    """Accept a shared rule. With any option, a private rule takes its place."""
    entry = rule.entry
    if text or when or options["scope"] == GLOBAL or (options["hold"] and not entry.hold):
        options["hold"] |= entry.hold
        _store(reader, text or entry.text, when or entry.when, options, supersedes=[entry.id])
        return
    offers.accept_shared(Writer(reader), rule)
    accepted = reader.refresh().find(entry.id) or rule
    _show(reader, Reply(f"accepted {render.line(reader, accepted)}", [accepted]), options)


def _store(
    reader: Reader, text: str, when: tuple[str, ...], options: dict[str, Any], **more: object
) -> None:
    given = {"text": text, "topic": RULES_TOPIC, "when": list(when), **more}
    given |= {name: options[name] for name in ("hold", "scope")}
    _show(reader, call_tool(Writer(reader), "store", given), options)


def _show(reader: Reader, reply: Reply, options: dict[str, Any]) -> None:
    if options["as_json"]:
        print_json(as_data(reader, reply))
    else:
        console.print(printable(reply.full_text()))
