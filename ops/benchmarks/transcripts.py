"""Write the evaluation's conversations as Claude Code would have, and capture them."""

import gzip
import json
import uuid
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import msgspec
from msgspec import Struct

from helix.index.reader import Reader
from helix.inject.frame import tokens
from helix.writer.writer import Writer
from ops.benchmarks.bench import Bench
from ops.benchmarks.events import answer_in_process
from pipelines.capture.past import feed_conversations

PROJECTS = ("entire-cli", "skill-forge", "minsky", "agentv", "context-evaluator")
FOLDER = "/work/project"


class Label(Struct, frozen=True):
    kind: str
    id: str
    quote: str
    sure: bool


class Turn(Struct, frozen=True):
    role: str
    text: str
    conversation: str = ""
    at: str | None = None
    via: str = "prompt"  # how the user typed it
    final: int = 0  # where the agent's last message starts
    edited: list[str] = []
    labels: list[Label] = []

    @property
    def rules(self) -> list[Label]:
        return [label for label in self.labels if label.kind == "rule" and label.sure]


def conversations(bench: Bench, name: str) -> list[list[Turn]]:
    lines = gzip.decompress((bench.data / f"conversations/{name}.jsonl.gz").read_bytes())
    turns = sorted(msgspec.json.Decoder(Turn).decode_lines(lines), key=lambda t: t.conversation)
    whole = [list(group) for _, group in groupby(turns, lambda turn: turn.conversation)]
    return sorted(whole, key=lambda turns: turns[0].at or "")


def capture(reader: Reader, folder: Path, session: str, turns: Iterable[Turn]) -> None:
    common = {"sessionId": session, "cwd": FOLDER, "gitBranch": "main"}
    rows = (
        {"uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{session} {number}")), **common, **row}
        for number, row in enumerate(row for turn in turns for row in _rows(turn))
    )
    (path := folder / "transcript.jsonl").write_bytes(
        msgspec.json.Encoder().encode_lines(list(rows))
    )
    feed_conversations(Writer(reader), [str(path)])


def prompt_hook(reader: Reader, session: str, prompt: str) -> str:
    """What the real handler adds, frame and all."""
    event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt}
    said = answer_in_process(reader, event)
    return said and str(json.loads(said)["hookSpecificOutput"]["additionalContext"])


def tokens_in(text: str) -> int:
    return tokens(len(text))


def _rows(turn: Turn) -> Iterator[dict[str, object]]:
    def row(*blocks: dict[str, object]) -> dict[str, object]:
        return {"type": turn.role, "timestamp": turn.at, "message": {"content": blocks}}

    if turn.role == "user" and turn.via not in ("prompt", "command"):
        yield {"type": "queue-operation", "operation": "enqueue", "content": turn.text}
        return
    if turn.final:
        yield row({"type": "text", "text": turn.text[: turn.final]}, {"type": "tool_use"})
    for path in turn.edited:
        yield row({"type": "tool_use", "name": "Edit", "input": {"file_path": f"{FOLDER}/{path}"}})
    yield row({"type": "text", "text": turn.text[turn.final :]})
