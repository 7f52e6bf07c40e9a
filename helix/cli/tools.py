"""The seven tools as commands. Each of a tool's arguments is an option of the same name."""

import inspect
import re
import sys
from collections.abc import Callable
from typing import Any

import click
import msgspec
from click.shell_completion import CompletionItem

from helix.cli.options import dir_option, json_option
from helix.cli.output import notice, print_json
from helix.errors import HelixError
from helix.index import keys
from helix.limits import FILE_BYTES, MIB
from helix.log.entry import is_id
from helix.memory import Memory, open_memory
from helix.tools.parameters import Parameter, parameters
from helix.tools.reply import as_data
from helix.tools.table import TOOLS, call_tool

Given = dict[str, Any]
# Turns a command's positional words, and perhaps stdin, into more of its tool's arguments.
Shorthand = Callable[[Memory, list[str], Given], Given]

STDIN = "-"
FLAGS = {"json": "--data"}  # `--json` chooses the output
METAVARS = {"string": "TEXT", "integer": "N", "number": "N", "words": "LIST", "objects": "JSON"}
LISTED_IN_STORE = {"topic": keys.TOPIC, "tag": keys.TAG, "tags": keys.TAG, "remove": keys.TAG}
_POSITION = re.compile(r"(.+)(?::(\d+)|\[(\d+)\])")


def flag_of(parameter: Parameter) -> str:
    return FLAGS.get(parameter.name, f"--{parameter.name.replace('_', '-')}")


def _tool_command(usage: str, *offered: str) -> Callable[[Shorthand], click.Command]:
    """Make the command that the function is named after. Its words complete like `offered`."""

    def command_for(shorthand: Shorthand) -> click.Command:
        name = shorthand.__name__
        known = parameters(TOOLS[name].arguments)

        @click.command(name, help=inspect.getdoc(shorthand))
        @click.argument("words", nargs=-1, metavar=usage, shell_complete=_words(known, offered))
        @dir_option
        @json_option
        def command(words: list[str], folder: str | None, as_json: bool, **options: Any) -> None:
            memory = open_memory(folder).refresh()
            given = {key: _value(key, value) for key, value in options.items() if value}
            more = {k: value for k, value in shorthand(memory, list(words), given).items() if value}
            if twice := sorted(more.keys() & given.keys()):
                raise click.UsageError(f"{flag_of(known[twice[0]])} is given as a word too")
            reply = call_tool(memory, name, given | more)
            if as_json:
                print_json(as_data(memory, reply))
                return
            from helix.cli.display import show  # not at the top, where completion would wait for it

            show(memory, name, given | more, reply)
            for line in reply.notices:
                notice(line)

        command.params[1:1] = map(_option, known.values())
        return command

    return command_for


def _option(parameter: Parameter) -> click.Option:
    names = [flag_of(parameter), parameter.name]
    if parameter.kind == "boolean":
        return click.Option(names, is_flag=True, help=f"{parameter.description}.")
    choices = f": {', '.join(parameter.choices)}" if parameter.choices else ""
    default = f" (default: {parameter.default})" if parameter.default else ""
    return click.Option(
        names,
        metavar="WORD" if choices else METAVARS[parameter.kind],
        multiple=parameter.kind == "words",
        help=f"{parameter.description}{choices}{default}.",
        shell_complete=lambda context, _, start: _completions(parameter, context, start),
    )


def _value(name: str, value: Any) -> Any:
    """A list may be repeated options, commas, or both. Only a query may hold a comma itself."""
    if not isinstance(value, tuple):
        return value
    return list(value) if name == "queries" and not value[0].startswith("[") else ",".join(value)


def _words(known: dict[str, Parameter], offered: tuple[str, ...]) -> Any:
    def complete(context: click.Context, _: click.Parameter, start: str) -> list[CompletionItem]:
        following = offered[len(context.params.get("words") or ()) :]
        return _completions(known[following[0]], context, start) if following else []

    return complete


def _completions(parameter: Parameter, context: click.Context, start: str) -> list[CompletionItem]:
    if parameter.name == "source":
        return [CompletionItem(start, type="file")]
    names = set(parameter.choices)
    if prefix := LISTED_IN_STORE.get(parameter.name, keys.TOPIC * (parameter.name == "query")):
        try:
            views = open_memory(context.params.get("folder"), hurried=True).refresh().views
        except (HelixError, OSError):  # a key press is no time for an error
            return []
        names = {name for view in views for name in view.counts(prefix)}
    return [CompletionItem(name) for name in sorted(names) if name.startswith(start)]


def _piped(path: str = STDIN) -> str:
    """What stdin or a file holds. A terminal is not waited for."""
    if path == STDIN and (sys.stdin is None or sys.stdin.isatty()):
        return ""
    with click.open_file(path, "rb") as file:
        data: bytes = file.read(FILE_BYTES + 1)
    name = "stdin" if path == STDIN else path
    if len(data) > FILE_BYTES:
        raise HelixError(f"{name} holds more than {FILE_BYTES // MIB} MiB; split it")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise HelixError(f"{name} is not UTF-8; convert it, or use `helix feed`") from None


def _text(words: list[str], given: Given) -> str:
    if given.get("text") == STDIN:
        del given["text"]
    return _piped() if words in ([], [STDIN]) and "text" not in given else " ".join(words)


def _target(memory: Memory, word: str) -> Given:
    """An id, a topic, or `topic[index]`. A shell drops an unquoted `#`, so an id needs none."""
    if any(view.labelled(keys.TOPIC + word) for view in memory.views):
        return {"topic": word}
    if word.startswith("#") or (is_id(word) and any(v.history(word) for v in memory.views)):
        return {"id": word}
    if position := _POSITION.fullmatch(word):
        return {"topic": position[1], "index": position[2] or position[3]}
    return {"topic": word}


def _at_most(count: int, words: list[str]) -> list[str]:
    """Exactly so many words, the missing ones empty."""
    if len(words) > count:
        raise click.UsageError(f"{words[count]!r} is one word too many")
    return words + [""] * (count - len(words))


@_tool_command("[TEXT]...")
def store(memory: Memory, words: list[str], given: Given) -> Given:
    """Remember one fact. With no TEXT, it is read from stdin.

    \b
    helix store "gotcha: refunds round down" --topic shop/api --source api/refund.py:40
    git log -1 --format=%B | helix store --topic releases
    """
    return {"text": _text(words, given)}


@_tool_command("[FILE]")
def batch(memory: Memory, words: list[str], given: Given) -> Given:
    """Store up to 1,000 entries, all or none.

    FILE, or else stdin, holds objects with the arguments of `store`: a JSON list, or one a line.
    """
    [path] = _at_most(1, words)
    text = _piped(path or STDIN).strip() if path or "entries" not in given else ""
    if not text.startswith("{"):
        return {"entries": text}
    try:
        return {"entries": msgspec.json.Decoder().decode_lines(text)}
    except (msgspec.DecodeError, RecursionError) as error:
        raise HelixError(f"give a JSON list, or an object on each line: {error}") from None


@_tool_command("[WORDS]...")
def search(memory: Memory, words: list[str], given: Given) -> Given:
    """Search by meaning and by keyword, best first.

    \b
    helix search why do refunds round down
    helix search timeout tag:gotcha --days 30 --expand
    """
    return {"query": _piped() if words == [STDIN] else " ".join(words)}


@_tool_command("[TOPIC|GLOB|WORDS]...", "query")
def brief(memory: Memory, words: list[str], given: Given) -> Given:
    """Sum up what is known of a topic, or of the whole store."""
    return {"query": " ".join(words)}


@_tool_command("[TOPIC|TOPIC:INDEX|ID...]", "topic")
def read(memory: Memory, words: list[str], given: Given) -> Given:
    """Print a topic or some entries, whole however long they are."""
    return _target(memory, words[0]) if len(words) == 1 else {"id": words}


@_tool_command("ACTION [TOPIC|TOPIC:INDEX|ID] [VALUE]...", "action", "topic")
def edit(memory: Memory, words: list[str], given: Given) -> Given:
    """Repair or reorganise entries and topics.

    VALUE is the text (by default from stdin), the tags, the new name or where it goes.

    \b
    helix edit revise 3k9x0a7b "Refunds round half up"
    helix edit delete shop/api:2
    helix edit restore 3k9x0a7b
    helix edit rename api shop/api
    """
    action = "" if "action" in given or not words else words.pop(0)
    named = not words or given.keys() & {"id", "topic"}
    more: Given = {"action": action} | ({} if named else _target(memory, words.pop(0)))
    match (action or given.get("action", "")).lower():
        case "append" | "revise":
            more["text"] = _text(words, given)
        case "tag":
            more["tags"] = words
        case "rename":
            [more["new_name"]] = _at_most(1, words)
        case "merge" | "move":
            [more["into"]] = _at_most(1, words)
        case "delete" | "restore":
            _at_most(0, words)
    return more


@_tool_command("[ACTION] [TOPIC]", "action", "topic")
def topics(memory: Memory, words: list[str], given: Given) -> Given:
    """List the topics, or browse and maintain the store.

    \b
    helix topics recent --days 3
    helix topics entries shop/api
    helix topics compact --log
    """
    action, topic = _at_most(2, words)
    imports = (action or given.get("action")) == "import" and "json" not in given
    return {"action": action, "topic": topic, "json": _piped() if imports else ""}
