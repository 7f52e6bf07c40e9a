"""Make a command of a tool. Each of its arguments is an option of the same name."""

import inspect
from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

from helix.agent.tools.calls import call_tool
from helix.agent.tools.parameters import Parameter, parameters
from helix.agent.tools.reply import as_data
from helix.agent.tools.table import TOOLS
from helix.cli.options import caller, dir_option, json_option, mask_option
from helix.cli.output import notice, print_json
from helix.entry.moments import ERROR
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Reader, open_reader
from helix.writer.writer import Writer

Given = dict[str, Any]
# Turns a command's positional words, and perhaps stdin, into more of its tool's arguments.
Shorthand = Callable[[Reader, list[str], Given], Given]

FLAGS = {"json": "--data"}  # `--json` chooses the output
METAVARS = {"string": "TEXT", "integer": "N", "number": "N", "words": "LIST", "objects": "JSON"}
LISTED_IN_STORE = {"topic": keys.TOPIC, "tag": keys.TAG, "tags": keys.TAG, "remove": keys.TAG}


def flag_of(parameter: Parameter) -> str:
    return FLAGS.get(parameter.name, f"--{parameter.name.replace('_', '-')}")


def tool_command(usage: str, *offered: str) -> Callable[[Shorthand], click.Command]:
    """Make the command that the function is named after. Its words complete like `offered`."""

    def command_for(shorthand: Shorthand) -> click.Command:
        name = shorthand.__name__
        known = parameters(TOOLS[name].arguments)

        @click.command(name, help=inspect.getdoc(shorthand))
        @click.argument("words", nargs=-1, metavar=usage, shell_complete=_words(known, offered))
        @dir_option
        @json_option
        def command(words: list[str], folder: str | None, as_json: bool, **options: Any) -> None:
            reader = open_reader(folder)
            reader.opened.reach_known()
            reader = reader.refresh()
            writer = Writer(reader, masks=not options.pop("unmasked", False), author=caller())
            given = {
                key: _value(key, value)
                for key, value in options.items()
                if value or (value is False and known[key].default is None)
            }
            more = {k: value for k, value in shorthand(reader, list(words), given).items() if value}
            if twice := sorted(more.keys() & given.keys()):
                raise click.UsageError(f"{flag_of(known[twice[0]])} is given as a word too")
            reply = call_tool(writer, name, given | more)
            reader = reader.refresh()
            if as_json:
                print_json(as_data(reader, reply))
                return
            from helix.cli.display import show  # not at the top, where completion would wait for it

            show(reader, name, given | more, reply)
            for line in filter(None, (reply.hint, *reply.notices)):
                notice(line)

        command.params[1:1] = map(_option, known.values())
        return command if TOOLS[name].read_only else mask_option(command)

    return command_for


def _option(parameter: Parameter) -> click.Option:
    names = [flag_of(parameter), parameter.name]
    if parameter.kind == "boolean" and parameter.default is None:
        names[0] += f"/--no-{parameter.name}"
        return click.Option(names, default=None, help=f"{parameter.description}.")
    if parameter.kind == "boolean":
        return click.Option(names, is_flag=True, help=f"{parameter.description}.")
    choices = f". One of {', '.join(parameter.choices)}" if parameter.choices else ""
    default = f" (default: {parameter.default})" if parameter.default else ""
    return click.Option(
        names,
        metavar="WORD" if choices else METAVARS[parameter.kind],
        multiple=parameter.kind == "words",
        help=f"{parameter.description}{choices}{default}.",
        shell_complete=lambda context, _, start: _completions(parameter, context, start),
    )


def _value(name: str, value: Any) -> Any:
    """A list may be repeated options, commas, or both. A query or an error keeps its commas."""
    if not isinstance(value, tuple):
        return value
    is_prose = name == "queries" or (name == "when" and any(v.startswith(ERROR) for v in value))
    return list(value) if is_prose and not value[0].startswith("[") else ",".join(value)


def _words(known: dict[str, Parameter], offered: tuple[str, ...]) -> Any:
    def complete(context: click.Context, _: click.Parameter, start: str) -> list[CompletionItem]:
        following = offered[len(context.params.get("words") or ()) :]
        return _completions(known[following[0]], context, start) if following else []

    return complete


def _completions(parameter: Parameter, context: click.Context, start: str) -> list[CompletionItem]:
    if parameter.name == "source":
        return [CompletionItem(start, type="file")]
    names = set(parameter.choices)
    if prefix := LISTED_IN_STORE.get(
        parameter.name, keys.TOPIC if parameter.name == "query" else ""
    ):
        try:
            views = open_reader(context.params.get("folder"), fail_fast=True).views
        except (HelixError, OSError):  # a key press is no time for an error
            return []
        names = {name for view in views for name in view.counts(prefix)}
    return [CompletionItem(name) for name in sorted(names) if name.startswith(start)]
