"""Read a Codex rollout as exchanges.

What the user typed is taken from its events. Its messages in the user's role hold notices too.
"""

import glob
import re
from pathlib import Path
from typing import BinaryIO

from msgspec import Raw, Struct

from helix.clients.codex.patches import changes_in
from helix.clients.codex.settings import codex_folder
from helix.clients.exchange import LONGEST_TEXT, Edit, Exchange, Transcript, edit_of
from helix.clients.lines import NULL, Rows, decoded, first_line, seconds_of
from helix.store.layout import matching
from helix.text.hashing import hash_text

_AFTER_THE_EDITORS_CONTEXT = "## My request for Codex:"
_NOTICE = re.compile(
    r"<(environment_context|user_instructions|user_shell_command|turn_aborted|hook_prompt"
    r"|subagent_notification|oai-mem-citation)[ >].*?</\1>|\[Image #\d+\]",
    re.DOTALL,
)
_BOOKKEEPING = ("update_plan", "store", "batch")


class _Git(Struct):
    branch: str | None = None


class Rollout(Struct):
    id: str
    cwd: str = ""
    source: object = None  # "exec" for a script, and an object for a subagent
    git: _Git | None = None
    forked_from_id: str | None = None


class _Opening(Struct):
    type: str
    payload: Rollout


class _Part(Struct):
    text: str = ""


class _Item(Struct):
    type: str = ""
    id: str = ""
    content: Raw = NULL


class _Payload(Struct):
    type: str = ""
    role: str = ""
    phase: str | None = None
    message: Raw = NULL
    content: Raw = NULL
    item: _Item | None = None
    name: str = ""
    call_id: str | None = None
    input: Raw = NULL
    arguments: Raw = NULL
    output: Raw = NULL
    num_turns: int = 0
    cwd: str | None = None


class _Row(Struct):
    type: str
    payload: _Payload
    timestamp: str = ""


def session_of(line: bytes) -> Rollout | None:
    """The session that a rollout's first line describes, or None if it is no such line."""
    opening = decoded(line, _Opening) if b"session_meta" in line[:200] else None
    return opening.payload if opening and opening.type == "session_meta" else None


def rollouts_named(start: str, folder: Path) -> list[str]:
    """The rollouts under a folder, archived or not, whose session's id begins so."""
    pattern = f"rollout-*{glob.escape(start)}*.jsonl"
    places = (pattern, f"sessions/*/*/*/{pattern}", f"archived_sessions/{pattern}")
    return [path for place in places for path in matching(str(folder), place)]


def read_transcript(file: BinaryIO, descendants: tuple[str, ...] = ()) -> Transcript:
    session = session_of(first_line(file)) or Rollout("")
    found = _read(file, session)
    if (parent := session.forked_from_id) and parent not in (session.id, *descendants):
        found.forked_from = [parent]
        folders = (Path(file.name).parent, codex_folder())
        for path in [path for folder in folders for path in rollouts_named(parent, folder)][:1]:
            with open(path, "rb") as parents_file:
                _inherit(found, read_transcript(parents_file, (session.id, *descendants)))
    return found


def _inherit(fork: Transcript, parent: Transcript) -> None:
    """Give the exchanges that a fork repeats, under new times, their first keys and times again."""
    fork.forked_from[:0] = parent.forked_from
    originals = iter(parent.whole)
    for exchange in fork.whole:
        original = next((each for each in originals if each.prompt == exchange.prompt), None)
        if original is None or exchange.conclusion not in ("", original.conclusion):
            break
        exchange.key, exchange.session = original.key, original.session
        exchange.began, exchange.ended = original.began, original.ended
        exchange.folder, exchange.branch = original.folder, original.branch


def _read(file: BinaryIO, session: Rollout) -> Transcript:
    parser = _Parser(session)
    rows = Rows(file, _Row)
    for offset, row in rows:
        if row.type == "turn_context":
            parser.folder = row.payload.cwd or parser.folder
        elif row.type == "event_msg":
            parser.take_event(offset, row)
        elif row.type == "response_item" and parser.found.exchanges:
            parser.take_item(row)
    parser.found.lines, parser.found.broken_lines = rows.lines, rows.broken
    return parser.found


class _Parser:
    """Builds a rollout's exchanges from its rows, in their order."""

    def __init__(self, session: Rollout) -> None:
        is_headless = session.source == "exec" or isinstance(session.source, dict)
        self.found = Transcript(is_headless=is_headless)
        self.folder = session.cwd  # a rollout can be resumed in another
        self._session = session
        self._is_in_turn = False
        self._last_said = ""
        self._calls: dict[str | None, list[Edit]] = {}  # that may edit or commit, until they end

    def take_event(self, offset: int, row: _Row) -> None:
        event, exchanges = row.payload, self.found.exchanges
        if event.type == "user_message":
            self._typed(offset, row, _text(event.message))
        elif event.type == "item_completed" and event.item and event.item.type == "UserMessage":
            self._typed(offset, row, _text(event.item.content), event.item.id)
        elif event.type in ("task_started", "task_complete", "turn_aborted"):
            self._is_in_turn = False
            self._last_said = ""
        elif event.type == "thread_rolled_back" and event.num_turns > 0:
            self.found.undone += exchanges[-event.num_turns :]
            del exchanges[-event.num_turns :]

    def take_item(self, row: _Row) -> None:
        item, exchange = row.payload, self.found.exchanges[-1]
        if item.role == "assistant":
            self.found.has_agent = True
            exchange.ended = seconds_of(row.timestamp) or exchange.ended
            if item.phase != "commentary" and (text := _own_words(_text(item.content))):
                exchange.conclusion = text
        elif item.type in ("function_call", "custom_tool_call"):
            self.found.has_agent = True
            exchange.tool_calls += 1
            if item.name not in _BOOKKEEPING:
                exchange.conclusion = ""
            exchange.commands += filter(None, (_text(item.arguments), _text(item.input)))
            changes = changes_in(_text(item.input)) if item.name == "apply_patch" else []
            if changes or b"commit" in bytes(item.arguments):
                self._calls[item.call_id] = [edit_of(c.path, c.old, c.new) for c in changes]
        elif item.type.endswith("_output") and item.call_id in self._calls:
            edits = self._calls.pop(item.call_id)
            output = _text(item.output)
            if "Success" in output[:400]:
                exchange.edits += edits
            exchange.commits += commits_in(output)

    def _typed(self, offset: int, row: _Row, text: str, key: str = "") -> None:
        self.found.has_user = True
        text = _own_words(text.rpartition(_AFTER_THE_EDITORS_CONTEXT)[2])
        if not text or text == self._last_said:  # some versions write both kinds of event
            return
        self._last_said = text
        session, exchanges = self._session, self.found.exchanges
        if self._is_in_turn and exchanges and not exchanges[-1].conclusion:
            exchanges[-1].steering.append(text)
            return
        key = key or str(hash_text(f"{row.timestamp} {text}"))
        exchange = Exchange(key, text, offset, session.id, self.folder.replace("\0", ""))
        exchange.began = exchange.ended = seconds_of(row.timestamp)
        exchange.branch = (session.git and session.git.branch) or ""
        exchanges.append(exchange)
        self._is_in_turn = True


def _text(raw: Raw) -> str:
    """The text of a content that is a string or a list of parts."""
    content: str | list[_Part] = decoded(raw, str) or decoded(raw, list[_Part]) or ""
    return content if isinstance(content, str) else "\n".join(part.text for part in content)


def _own_words(text: str) -> str:
    return _NOTICE.sub("", text[:LONGEST_TEXT]).strip()
