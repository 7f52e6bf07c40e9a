"""Read a Gemini CLI chat as exchanges. A message is written again, whole, each time it changes."""

import os
import re
from collections.abc import Iterable
from typing import BinaryIO

from msgspec import Raw, Struct, field

from helix.clients.exchange import LONGEST_TEXT, Exchange, Transcript, edit_of
from helix.clients.lines import NULL, Rows, decoded, first_line, seconds_of
from helix.store.files import read_or_empty

_NOTICE = re.compile(
    r"<((?:session|hook|project|global|extension|untrusted)_context|state_snapshot"
    r"|activated_skill|user_project_memory|tool_output_masked)>.*?(?:</\1>|\Z)"
    r"|^--- Content from referenced files ---.*"
    r"|\ASystem: Please continue\.|\AHere is the user's editor context.*",
    re.DOTALL | re.MULTILINE,
)
_BOOKKEEPING = ("write_todos", "mcp_helix_store", "mcp_helix_batch")


class Chat(Struct, rename="camel"):
    session_id: str
    project_hash: str  # never read, but a line without it is no chat's
    kind: str = "main"


class _Part(Struct):
    text: str = ""
    thought: object = None


class _Arguments(Struct):
    file_path: str = ""
    old_string: str = ""
    new_string: str = ""
    dir_path: str = ""
    command: str = ""


class _Call(Struct, rename="camel"):
    name: str = ""
    status: str = ""
    args: Raw = NULL
    result_display: Raw = NULL


class _Message(Struct, rename="camel"):
    id: str = ""
    type: str = ""
    timestamp: str = ""
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] = []
    rewind_to: str = field(default="", name="$rewindTo")

    @property
    def text(self) -> str:
        parts = [_Part(self.content)] if isinstance(self.content, str) else self.content or []
        return own_words("\n".join(part.text for part in parts if not part.thought))


def own_words(text: str) -> str:
    """A message without what the client added to it."""
    return _NOTICE.sub("", text).strip()[:LONGEST_TEXT]


def session_of(line: bytes) -> Chat | None:
    return decoded(line, Chat) if b"projectHash" in line[:300] else None


def folder_of(path: str) -> str:
    """The project that a chat was held in."""
    named = os.path.join(os.path.dirname(os.path.dirname(path)), ".project_root")
    return os.fsdecode(read_or_empty(named)).strip()


def read_transcript(file: BinaryIO) -> Transcript:
    session = session_of(first_line(file)) or Chat("", "")
    rows = Rows(file, _Message)
    messages: dict[str, tuple[int, _Message]] = {}  # each with the offset of its first version
    undone: list[tuple[int, _Message]] = []
    for offset, row in rows:
        while row.rewind_to in messages:
            undone.append(messages.popitem()[1])
        if row.id:
            first_offset = messages[row.id][0] if row.id in messages else offset
            messages[row.id] = first_offset, row
    types, folder = {message.type for _, message in messages.values()}, folder_of(file.name)
    return Transcript(
        exchanges=_exchanges(messages.values(), session, folder),
        undone=_exchanges(sorted(undone, key=lambda pair: pair[0]), session, folder),
        is_headless=session.kind != "main",
        has_user="user" in types,
        has_agent="gemini" in types,
        lines=len(messages),  # half of its lines only say when it was last saved
        broken_lines=rows.broken,
    )


def _exchanges(
    messages: Iterable[tuple[int, _Message]], session: Chat, folder: str
) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for offset, message in messages:
        if message.type == "user" and (text := message.text):
            exchange = Exchange(message.id, text, offset, session.session_id, folder)
            exchange.began = exchange.ended = seconds_of(message.timestamp)
            exchanges.append(exchange)
        elif message.type == "gemini" and exchanges:
            _take_answer(exchanges[-1], message)
    return exchanges


def _take_answer(exchange: Exchange, message: _Message) -> None:
    exchange.ended = seconds_of(message.timestamp) or exchange.ended
    exchange.tool_calls += len(message.tool_calls)
    is_at_work = any(call.name not in _BOOKKEEPING for call in message.tool_calls)
    exchange.conclusion = "" if is_at_work else message.text or exchange.conclusion
    for call in (each for each in message.tool_calls if each.status == "success"):
        given = decoded(call.args, _Arguments) or _Arguments()
        exchange.paths += filter(None, (given.file_path, given.dir_path))
        exchange.commands += filter(None, [given.command])
        if call.name in ("replace", "write_file") and given.file_path:
            exchange.edits.append(edit_of(given.file_path, given.old_string, given.new_string))
        elif "commit" in given.command:
            exchange.commits += commits_in(decoded(call.result_display, str) or "")
