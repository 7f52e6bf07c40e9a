"""Read a Gemini CLI chat as exchanges. A message is written again, whole, each time it changes.

Older versions keep a chat as one JSON document, and not as lines.
"""

import os
import re
from collections.abc import Iterable
from typing import BinaryIO

from msgspec import Raw, Struct, field, json

from helix.clients.exchange import LONGEST_TEXT, Exchange, Message, Pause, Speaker, Transcript
from helix.clients.gemini.calls import Calls, ToolCall, recap_in
from helix.clients.lines import Rows, decoded, first_line, leniently, seconds_of
from helix.errors import HelixError
from helix.limits import FILE_BYTES, MIB
from helix.store.files import read_or_empty

EXPLANATION_CHARACTERS = 100  # a shorter closing message only signs off
_NOTICE = re.compile(
    r"<((?:session|hook|project|global|extension|untrusted)_context|state_snapshot"
    r"|activated_skill|user_project_memory|tool_output_masked)>.*?(?:</\1>|\Z)"
    r"|^--- Content from referenced files ---.*"
    r"|\ASystem: Please continue\.|\AHere is the user's editor context.*",
    re.DOTALL | re.MULTILINE,
)


class Chat(Struct, rename="camel"):
    session_id: str
    project_hash: str  # never read, but a line without it is no chat's
    kind: str = "main"


class _Part(Struct):
    text: str = ""
    thought: object = None


class _Message(Struct, rename="camel"):
    id: str = ""
    type: str = ""
    timestamp: str = ""
    content: str | list[_Part] | None = None
    tool_calls: list[ToolCall] = []
    rewind_to: str = field(default="", name="$rewindTo")

    @property
    def text(self) -> str:
        parts = [_Part(self.content)] if isinstance(self.content, str) else self.content or []
        return own_words("\n".join(part.text for part in parts if not part.thought))


class _Document(Chat):
    messages: list[Raw] = []


def own_words(text: str) -> str:
    """A message without what the client added to it."""
    return _NOTICE.sub("", text).strip()[:LONGEST_TEXT]


def session_of(line: bytes) -> Chat | None:
    return decoded(line, Chat) if b"projectHash" in line[:300] else None


def is_document(path: str, opening: bytes) -> bool:
    """Whether a file is a chat in the older form, by its name or by its first line."""
    name = os.path.basename(path)
    return name.endswith(".json") and (
        name.startswith("session-") or opening.strip() == b"{" or bool(session_of(opening))
    )


def folder_of(path: str) -> str:
    """The project that a chat was held in."""
    named = os.path.join(os.path.dirname(os.path.dirname(path)), ".project_root")
    return os.fsdecode(read_or_empty(named)).strip()


def read_transcript(file: BinaryIO) -> Transcript:
    if is_document(file.name, first_line(file)):
        document = _document(file)
        rows = [decoded(each, _Message) for each in document.messages]
        found = _read(((n, row) for n, row in enumerate(rows) if row), document, file.name)
        found.broken_lines = rows.count(None)
        return found
    session, lines = session_of(first_line(file)) or Chat("", ""), Rows(file, _Message)
    found = _read(lines, session, file.name)
    found.broken_lines = lines.broken
    return found


def _document(file: BinaryIO) -> _Document:
    if os.path.getsize(file.name) > FILE_BYTES:
        raise HelixError(f"cannot read {file.name}: it is larger than {FILE_BYTES // MIB} MiB")
    try:
        return json.decode(leniently(file.read()), type=_Document)
    except (ValueError, RecursionError) as error:
        raise HelixError(f"cannot read {file.name}: it is no whole chat ({error})") from None


def _read(rows: Iterable[tuple[int, _Message]], session: Chat, path: str) -> Transcript:
    messages: dict[str, tuple[int, _Message]] = {}  # each with the offset of its first version
    undone: list[tuple[int, _Message]] = []
    for offset, row in rows:
        while row.rewind_to in messages:
            undone.append(messages.popitem()[1])
        if row.id:
            first_offset = messages[row.id][0] if row.id in messages else offset
            messages[row.id] = first_offset, row
    types, folder = {message.type for _, message in messages.values()}, folder_of(path)
    return Transcript(
        exchanges=_exchanges(messages.values(), session, folder),
        undone=_exchanges(sorted(undone, key=lambda pair: pair[0]), session, folder),
        has_user="user" in types,
        has_agent="gemini" in types,
        lines=len(messages),  # half of its lines only say when it was last saved
    )


def _exchanges(
    messages: Iterable[tuple[int, _Message]], session: Chat, folder: str
) -> list[Exchange]:
    exchanges: list[Exchange] = []
    calls, recap = Calls(), ""
    for offset, message in messages:
        if message.type == "user" and (text := message.text):
            exchange = Exchange(message.id, text, offset, session.session_id, folder)
            exchange.began = exchange.ended = seconds_of(message.timestamp)
            exchange.speaker = Speaker.PERSON if session.kind == "main" else Speaker.MODEL
            exchanges.append(exchange)
            recap = ""
        elif message.type == "gemini" and exchanges:
            recap = _take_answer(exchanges[-1], message, calls, recap)
        elif message.type == "info" and exchanges and message.text == "Request cancelled.":
            exchanges[-1].steps.append(Pause(is_interruption=True))
    return exchanges


def _take_answer(exchange: Exchange, message: _Message, calls: Calls, recap: str) -> str:
    """Add a message's steps, and give the recap that no action has followed yet.

    A recap counts as said only if the agent then ends its turn, with no explanation of its own.
    """
    exchange.ended = seconds_of(message.timestamp) or exchange.ended
    if text := message.text:
        only_signs_off = max(len(text), len(exchange.conclusion)) < EXPLANATION_CHARACTERS
        if recap and only_signs_off and not message.tool_calls:
            exchange.steps.append(Message(recap))
        exchange.steps.append(Message(text))
    for call in message.tool_calls:
        steps = list(calls.steps_of(call))
        exchange.steps += steps
        recap = "" if steps or not exchange.has_acted else recap_in(call) or recap
    return recap
