"""The seven tools as commands: what the words after each, and stdin, stand for."""

import re
import sys

import click
import msgspec

from helix.cli.tool_command import Given, tool_command
from helix.entry.ids import is_id
from helix.errors import HelixError
from helix.index import keys
from helix.index.elsewhere import EVERYWHERE
from helix.index.reader import Reader
from helix.limits import FILE_BYTES, MIB
from helix.text.periods import read_period

STDIN = "-"
_POSITION = re.compile(r"(.+)(?::(\d+)|\[(\d+)\])")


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


def _target(reader: Reader, word: str) -> Given:
    """An id, a topic, or `topic[index]`. A shell drops an unquoted `#`, so an id needs none."""
    if any(view.labelled(keys.TOPIC + word) for view in reader.views):
        return {"topic": word}
    if word.startswith("#") or (is_id(word) and any(v.history(word) for v in reader.searched())):
        return {"id": word}
    if position := _POSITION.fullmatch(word):
        return {"topic": position[1], "index": position[2] or position[3]}
    return {"topic": word}


def _at_most(count: int, words: list[str]) -> list[str]:
    """Exactly so many words, the missing ones empty."""
    if len(words) > count:
        raise click.UsageError(f"{words[count]!r} is one word too many")
    return words + [""] * (count - len(words))


@tool_command("[TEXT]...")
def store(reader: Reader, words: list[str], given: Given) -> Given:
    """Remember one fact. With no TEXT, it is read from stdin.

    \b
    helix store "gotcha: refunds round down" --topic shop/api --source api/refund.py:40
    git log -1 --format=%B | helix store --topic releases
    """
    return {"text": _text(words, given)}


@tool_command("[FILE]")
def batch(reader: Reader, words: list[str], given: Given) -> Given:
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


@tool_command("[WORDS]...")
def search(reader: Reader, words: list[str], given: Given) -> Given:
    """Search by meaning and by keyword, best first.

    \b
    helix search why do refunds round down
    helix search timeout tag:gotcha --days 30 --expand
    helix search flaky docker build --scope everywhere
    """
    return {"query": _piped() if words == [STDIN] else " ".join(words)}


@tool_command("[TOPIC|GLOB|WORDS]...", "query")
def brief(reader: Reader, words: list[str], given: Given) -> Given:
    """Sum up what is known of a topic, or of the whole store."""
    return {"query": " ".join(words)}


@tool_command("[TOPIC|TOPIC:INDEX|ID...]", "topic")
def read(reader: Reader, words: list[str], given: Given) -> Given:
    """Print a topic or some entries, whole however long they are."""
    may_be_topic = len(words) == 1 and given.get("scope", "").strip().lower() != EVERYWHERE
    return _target(reader, words[0]) if may_be_topic else {"id": words}


@tool_command("ACTION [TOPIC|TOPIC:INDEX|ID] [VALUE]...", "action", "topic")
def edit(reader: Reader, words: list[str], given: Given) -> Given:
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
    more: Given = {"action": action} | ({} if named else _target(reader, words.pop(0)))
    match (action or given.get("action", "")).lower():
        case "append" | "revise":
            more["text"] = _text(words, given)
        case "tag":
            more["tags"] = words
        case "rename":
            [more["new_name"]] = _at_most(1, words)
        case "merge" | "move":
            [more["into"]] = _at_most(1, words)
        case "dismiss" if "topic" in more:  # no entry has an insight's id
            more["id"] = more.pop("topic")
        case "delete" | "restore" | "repeat":
            _at_most(0, words)
    return more


@tool_command("[ACTION] [TOPIC]", "action", "topic")
def topics(reader: Reader, words: list[str], given: Given) -> Given:
    """List the topics, or browse and maintain the store.

    \b
    helix topics recent --days 3
    helix topics recent last tuesday
    helix topics entries shop/api
    helix topics compact --log
    """
    if words[:1] == ["recent"] and read_period(period := " ".join(words[1:]), reader.now()):
        words = ["recent", period]
    action, topic = _at_most(2, words)
    imports = (action or given.get("action")) == "import" and "json" not in given
    return {"action": action, "topic": topic, "json": _piped() if imports else ""}
