"""claude-mem's SQLite database: its observations and session summaries, of any version."""

import contextlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.text.formatting import plural, printable
from helix.text.secrets import quoted
from helix.transfer.fields import Fields
from helix.transfer.imports.source import Incoming, Problem, Reading, Source

MAGIC = b"SQLite format 3\0"
OBSERVATIONS = "observations"
SUMMARIES = "session_summaries"
PROMPTS = "user_prompts"
PRIVATE = ("sensitive", "private")
_PRIVATE_FLAGS = (*PRIVATE, "is_sensitive", "is_private")
_SUMMARY_PARTS = ("investigated", "learned", "completed", "next_steps", "notes")


def recognises(source: Source) -> bool:
    return source.head.startswith(MAGIC)


def read(source: Source) -> Reading:
    for table, row in _of_project(list(_rows(source)), source):
        place = f"{source.path}: {table} row {row.value('id')}"
        try:
            entry = _entry(table, row, source)
            if _is_private(row, entry):
                source.left_out["marked sensitive or private"] += 1
            else:
                yield Incoming(entry, place)
                source.fields_not_kept.update(row.unread())
        except HelixError as error:
            yield Problem(place, str(error))


def _of_project(rows: list[tuple[str, Fields]], source: Source) -> list[tuple[str, Fields]]:
    """The rows of the project that gets the notes. One database serves every project."""
    if not (source.project and rows):
        return rows
    own = [(table, row) for table, row in rows if source.project.casefold() in _names(row)]
    if not own:
        projects = Counter(_project(row) or "(no name)" for _, row in rows)
        listed = ", ".join(f"{name} ({count:,})" for name, count in projects.most_common())
        raise HelixError(
            f"{source.path} has no note of the project {quoted(source.project)}; "
            f"choose one with --project NAME: {printable(listed)}"
        )
    if others := len(rows) - len(own):
        source.notices.append(
            f"left out {plural(others, 'note')} of other projects; "
            "import again in each one's folder"
        )
        source.left_out["of another project"] += others
    return own


def _is_private(row: Fields, entry: Entry) -> bool:
    """Whether a type, a concept, a flag or a `<private>` tag marks the row as private."""
    flags = (str(row.value(name)).lower() for name in _PRIVATE_FLAGS)
    return (
        any(tag.strip().lower() in PRIVATE for tag in entry.tags)
        or any(flag in ("1", "true") for flag in flags)
        or "<private>" in entry.text.lower()
    )


def _rows(source: Source) -> Iterator[tuple[str, Fields]]:
    path = source.path
    address = f"{Path(path).absolute().as_uri()}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            listed = database.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")
            names = {name for (name,) in listed}
            if not (tables := names & {OBSERVATIONS, SUMMARIES}):
                raise HelixError(f"{path} is not claude-mem's: it has no table {OBSERVATIONS}")
            if PROMPTS in names:
                [(prompts,)] = database.execute(f"SELECT count(*) FROM {PROMPTS}")
                source.left_out += Counter({"user prompt": prompts})
            for table in sorted(tables):
                for row in database.execute(f"SELECT * FROM {table}"):
                    yield table, Fields(dict(row))
    except sqlite3.Error as error:
        raise HelixError(f"cannot read {path}: {error}") from None


def _project(row: Fields) -> str:
    """A row's project. A worktree's notes are kept as project/worktree."""
    return str(row.value("project") or "").partition("/")[0]


def _names(row: Fields) -> set[str]:
    """The names that a row goes by: its worktree, its project, and what that was merged into."""
    written = (str(row.value(name) or "").casefold() for name in ("project", "merged_into_project"))
    return {name for whole in written for name in (whole, whole.partition("/")[0])}


def _entry(table: str, row: Fields, source: Source) -> Entry:
    if table == OBSERVATIONS:
        kind = row.text("type")
        tags = (kind, *_list(row, "concepts"))
        lines = [*map(row.text, ("title", "subtitle", "narrative", "text"))]
        lines += (f"- {fact}" for fact in _list(row, "facts"))
    else:
        kind = "sessions"
        tags = ("summary",)
        lines = [row.text("request")]
        parts = ((name.replace("_", " ").capitalize(), row.text(name)) for name in _SUMMARY_PARTS)
        lines += (f"{label}: {text}" for label, text in parts if text)
    paths = (*_list(row, "files_modified", "files_edited"), *_list(row, "files_read"))
    kept = paths[:1] if table == OBSERVATIONS else ()
    if set(paths) != set(kept):
        source.fields_not_kept["further files"] += 1
    return Entry(
        topic=f"{_project(row)}/{kind}" if _project(row) else kind,
        text="\n".join(dict.fromkeys(filter(None, lines))),
        date=source.date_of(row, "created_at_epoch", "created_at"),
        tags=tags,
        source=kept[0] if kept else "",
    )


def _list(row: Fields, *names: str) -> tuple[str, ...]:
    """A column that holds a JSON list, or in old rows one bare value."""
    try:
        return Fields({names[0]: json.loads(row.text(*names))}).texts(names[0])
    except (ValueError, RecursionError):
        return row.texts(*names)
