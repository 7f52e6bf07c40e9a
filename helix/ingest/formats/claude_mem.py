"""claude-mem's SQLite database: its observations and session summaries, of any version."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from helix.errors import HelixError
from helix.ingest.fields import Fields
from helix.ingest.source import Note, Problem, Reading, Source
from helix.store.log.entry import Entry
from helix.text.formatting import plural

MAGIC = b"SQLite format 3\0"
OBSERVATIONS, SUMMARIES = "observations", "session_summaries"
_SUMMARY_PARTS = ("investigated", "learned", "completed", "next_steps", "notes")


def recognises(source: Source) -> bool:
    return source.head.startswith(MAGIC)


def read(source: Source) -> Reading:
    rows = list(_rows(source.path))
    # One database serves every project, and a project's store is for that project alone.
    own = [(table, row) for table, row in rows if _project(row) == source.project]
    if source.project and 0 < len(own) < len(rows):
        others = plural(len(rows) - len(own), "note")
        source.notices.append(
            f"left out {others} of other projects; import again in each one's folder"
        )
        rows = own
    for table, row in rows:
        place = f"{source.path}: {table} row {row.value('id')}"
        try:
            yield Note(_entry(table, row, source), place)
        except HelixError as error:
            yield Problem(place, str(error))


def _rows(path: str) -> Iterator[tuple[str, Fields]]:
    address = f"{Path(path).absolute().as_uri()}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            listed = database.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")
            if not (tables := {OBSERVATIONS, SUMMARIES}.intersection(name for (name,) in listed)):
                raise HelixError(f"{path} is not claude-mem's: it has no table {OBSERVATIONS}")
            for table in sorted(tables):
                for row in database.execute(f"SELECT * FROM {table}"):
                    yield table, Fields(dict(row))
    except sqlite3.Error as error:
        raise HelixError(f"cannot read {path}: {error}") from None


def _project(row: Fields) -> str:
    """A worktree's notes are kept as project/worktree."""
    return str(row.value("project") or "").partition("/")[0]


def _entry(table: str, row: Fields, source: Source) -> Entry:
    if table == OBSERVATIONS:
        kind, tags = row.text("type"), (row.text("type"), *_list(row, "concepts"))
        lines = [*map(row.text, ("title", "subtitle", "narrative", "text"))]
        lines += (f"- {fact}" for fact in _list(row, "facts"))
    else:
        kind, tags, lines = "sessions", ("summary",), [row.text("request")]
        parts = ((name.replace("_", " ").capitalize(), row.text(name)) for name in _SUMMARY_PARTS)
        lines += (f"{label}: {text}" for label, text in parts if text)
    paths = (*_list(row, "files_modified", "files_edited"), *_list(row, "files_read"))
    return Entry(
        topic=f"{_project(row)}/{kind}" if _project(row) else kind,
        text="\n".join(dict.fromkeys(filter(None, lines))),
        date=row.date("created_at_epoch", "created_at", default=source.now),
        tags=tags,
        source=paths[0] if paths and table == OBSERVATIONS else "",
    )


def _list(row: Fields, *names: str) -> tuple[str, ...]:
    """A column that holds a JSON list, or in old rows one bare value."""
    try:
        return Fields({names[0]: json.loads(row.text(*names))}).texts(names[0])
    except (ValueError, RecursionError):
        return row.texts(*names)
