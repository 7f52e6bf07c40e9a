"""What must hold for any bytes that a parser is given. A refusal is fine; no other error is."""

import contextlib
import json
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

from helix.agent.tools.calls import call_tool
from helix.clients.event import parse_event
from helix.entry.body import format_body, parse_body
from helix.errors import HelixError
from helix.index.reader import Reader, open_reader
from helix.limits import EPISODE_CHARACTERS, REPLY_CHARACTERS
from helix.store.layout import ERROR_LOG, INDEX, VECTORS
from helix.store.log import records
from helix.store.log.reader import LogReader
from helix.transfer.imports.importer import import_sources, sources_at
from helix.writer.repair import damaged_spans, repair_log
from helix.writer.writer import Writer
from ops.benchmarks.events import answer_in_process
from pipelines.capture.past import feed_conversations
from pipelines.jobs import JOBS
from pipelines.runtime.runner import Runner

SAMPLES = Path(__file__).parents[2] / "tests/samples"
NOTES = [
    {"text": "gotcha: add() rounds down.", "topic": "shop/calc", "source": "calc.py:1"},
    {"text": "Größe 用户 parseHTTPHeader", "topic": "i18n", "tags": "unicode", "links": "i18n:0"},
]
SUFFIXES = (".json", ".jsonl", ".md", ".log")


class Parsers:
    """Each method takes the fuzzer's bytes. They share a small store, and a folder for files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reader = self._open("store")
        call_tool(Writer(self._reader), "batch", {"entries": NOTES})
        store = self._reader.view().store
        for job in ("reindex", "embed"):
            Runner(self._reader.home).run(JOBS[job], store)
        self._derived = {name: Path(store.file(name)).read_bytes() for name in (INDEX, VECTORS)}
        self._entries = list(self._reader.view().entries())

    def target(self, name: str) -> Callable[[bytes], None]:
        method: Callable[[bytes], None] = getattr(self, name)
        return method

    def log(self, data: bytes) -> None:
        """It can be read and shown, and mending it keeps every sound entry."""
        reader = self._open("log")
        view = reader.view()
        Path(view.store.file(INDEX)).unlink(missing_ok=True)
        Path(view.store.log).write_bytes(records.HEADER + data)
        _call(reader, "search", query="cents", mode="or", detail="full")
        for action in ("list", "recent", "export"):
            _call(reader, "topics", action=action)
        before = [(entry.topic, entry.text, entry.date) for entry in view.entries()]
        repair_log(view)
        assert [(entry.topic, entry.text, entry.date) for entry in view.entries()] == before
        assert not damaged_spans(LogReader(view.store.log))

    def index(self, data: bytes) -> None:
        """The bytes patch the index and the vectors, which must not change what is found."""
        store = self._reader.view().store
        patched = {name: bytearray(sound) for name, sound in self._derived.items()}
        for in_vectors, place, byte in struct.iter_unpack("<?HB", data[: len(data) // 4 * 4]):
            file = patched[VECTORS if in_vectors else INDEX]
            file[place % len(file)] = byte
        for name, file in patched.items():
            Path(store.file(name)).unlink()
            Path(store.file(name)).write_bytes(file[: len(file) - len(data) % 4 * 8])
        reader = self._open("store")
        reader.opened.loader = self._reader.opened.loader
        assert (
            "rounds down"
            in call_tool(Writer(reader), "search", {"query": "rounds"}, is_use=False).text
        )
        assert list(reader.view().entries()) == self._entries

    def metadata(self, data: bytes) -> None:
        """Once an entry has been written by us, writing it again changes nothing."""
        read = parse_body("topic", data.decode("utf-8", "replace"), 0).changed(id="abcd1234")
        written = parse_body("topic", format_body(read), 0)
        assert (written.id, written.text) == (read.id, read.text)
        assert parse_body("topic", format_body(written), 0) == written

    def queries(self, data: bytes) -> None:
        """No query is a syntax error. What follows a zero byte is given as a date."""
        query, _, date = data.decode("utf-8", "replace").partition("\0")
        for mode in ("and", "or"):
            call_tool(
                Writer(self._reader), "search", {"query": f"{query} x", "mode": mode}, is_use=False
            )
        _call(self._reader, "search", mode="or", after=date, before=date, topic=query, tag=query)

    def hooks(self, data: bytes) -> None:
        """The guard would hide a crash, so its log is read."""
        errors = Path(self._reader.home.file(ERROR_LOG))
        errors.unlink(missing_ok=True)
        with contextlib.suppress(HelixError):
            event = parse_event(data.decode("utf-8", "replace"))
            if (said := answer_in_process(self._reader, event.fields)).startswith("{"):
                json.loads(said)
        logged = errors.read_text() if errors.exists() else ""
        assert "Error (" not in logged, logged

    def importers(self, data: bytes) -> None:
        """The first byte chooses the file's suffix."""
        path = self._folder / f"notes{SUFFIXES[sum(data[:1]) % len(SUFFIXES)]}"
        path.write_bytes(data[1:])
        reader, view = self._reader, self._reader.view()
        with contextlib.suppress(HelixError):
            import_sources(Writer(reader), view, sources_at(str(path), reader, view), dry_run=True)

    def transcripts(self, data: bytes) -> None:
        (path := self._folder / "transcript.jsonl").write_bytes(data)
        reader = self._open("captured").refresh()
        report = feed_conversations(Writer(reader), [str(path)])
        assert not report.problems
        assert all(len(e.text) <= EPISODE_CHARACTERS for e in reader.refresh().view().entries())
        Path(reader.view().store.log).unlink(missing_ok=True)

    def _open(self, name: str) -> Reader:
        (self._folder / name).mkdir(exist_ok=True)
        return open_reader(str(self._folder / name), start=str(self._folder))


def seeds() -> dict[str, list[bytes]]:
    """For each parser, sound inputs to start from."""
    original = SAMPLES / "original/data.log"
    entries = [record.entry for record in LogReader(str(original)).scan() if record.entry]
    ours = records.encode_entry(entries[0].changed(id="abcd1234"), len(records.HEADER))
    ours += records.encode_tombstone(len(records.HEADER), len(records.HEADER) + len(ours))
    brought = [original, SAMPLES / "original/export.json", *SAMPLES.glob("other-tools/**/*.*")]
    return {
        "log": [original.read_bytes()[len(records.HEADER) :][:700], ours],
        "index": [b"", bytes(8), b"\1\x20\0\xff"],
        "metadata": [format_body(entry.changed(id="abcd1234")).encode() for entry in entries],
        "queries": [b"tag:a,b topic:shop/* source:calc.py:1 Foo::bar\x002025-01-02T03:04+01:00"],
        "hooks": [path.read_bytes() for path in sorted(SAMPLES.glob("claude-code/*.json"))],
        "transcripts": [
            (SAMPLES / "claude-code/transcript.jsonl").read_bytes(),
            _short_transcript(),
        ],
        "importers": [
            b'\1{"text": "a", "topic": "b", "tags": ["c"], "date": "2 Jan 2025"}\n',
            *(bytes([SUFFIXES.index(path.suffix)]) + path.read_bytes()[:2000] for path in brought),
        ],
    }


def _short_transcript() -> bytes:
    """With so few bytes besides, a mutation is likely to hit one that is read."""
    edit = {"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": "a.py"}}
    refusal = {"type": "tool_result", "content": "The user doesn't want, the user said: no"}
    said: list[tuple[str, object]] = [
        ("user", "Fix the totals <private>x</private> <ide_a>b</ide_a>"),
        ("assistant", [edit]),
        ("user", [refusal]),
        ("assistant", [{"type": "text", "text": "Done."}]),
    ]
    common = {"timestamp": "2026-01-02T03:04:05Z", "cwd": "/a", "gitBranch": "b", "sessionId": "s"}
    rows = ({"type": kind, "message": {"content": content}, **common} for kind, content in said)
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def _call(reader: Reader, tool: str, **arguments: Any) -> None:
    with contextlib.suppress(HelixError):
        assert (
            len(call_tool(Writer(reader), tool, arguments, is_use=False).text) <= REPLY_CHARACTERS
        )
