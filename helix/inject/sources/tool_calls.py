"""Propose the entries for a tool call: by the files that it touches, and what it searches for."""

import os
from collections.abc import Iterator

from helix.clients.event import Event
from helix.code.source_file import SourceFile
from helix.index import keys
from helix.index.reader import Reader
from helix.inject.candidate import Candidate, Layer
from helix.inject.context import HookContext
from helix.inject.shell.targets import Targets
from helix.inject.sources import history, layers, mentions, moments
from helix.inject.sources.file_notes import STEM_NOTES, SYMBOL_NOTES, FileNotes, notes_on

REMOVAL_NOTES = 3
MOST_FILES = 3
MOST_NAMES = 40
LONGEST_FRAGMENT = 100_000


def on_command(context: HookContext, targets: Targets) -> Iterator[Candidate]:
    """The lessons for a call, the notes on a script that it runs, and those on what it seeks."""
    yield from moments.on_call(context)
    for script in targets.run[:MOST_FILES]:
        yield from notes_on(context.reader, context.names_of(script)).own
    yield from _searched(context.reader, targets)


def on_file(context: HookContext, notes: FileNotes, source: SourceFile) -> Iterator[Candidate]:
    """The five layers of a file that a call touches, and its history."""
    tool, given = context.event.text("tool_name"), context.tool_input
    owner, paths = notes.reader, notes.paths
    yield from _removals(owner, tool, given, source)
    yield from notes.candidates(source)
    if owner.view().frequency(keys.COMMITS):
        yield from history.on_file(owner, paths, _definitions_at_hand(given, source), context.task)


def _definitions_at_hand(given: Event, source: SourceFile) -> list[str]:
    """The definitions that an edit changes, or that a read of some lines shows."""
    if replaced := given.text("old_string"):
        return source.around(replaced)[1]
    first, count = given.fields.get("offset"), given.fields.get("limit")
    if isinstance(first, int) and isinstance(count, int):
        return source.spanning(first, first + count - 1)[1][:MOST_NAMES]
    return []


def _removals(reader: Reader, tool: str, given: Event, source: SourceFile) -> list[Candidate]:
    """Notes on the names that an edit takes away: definitions first, and then other uses."""
    if tool == "Edit":
        old, new = (given.text(name)[:LONGEST_FRAGMENT] for name in ("old_string", "new_string"))
        used = mentions.identifiers(old)
        defined = [name for name in source.around(old)[1] if name in used]
        before = [*defined, *filter(mentions.is_compound, used)]
    elif tool == "Write":
        before, new = source.names(), given.text("content")
    else:
        return []
    staying = set(mentions.identifiers(new)) if before else set()
    removed = [name for name in before if name not in staying][:MOST_NAMES]
    reason = "mentions {}, which this edit removes"
    found = layers.on_symbols(reader, removed, Layer.REMOVAL, reason)
    return layers.first_few(reader, found, REMOVAL_NOTES, set())


def _searched(reader: Reader, targets: Targets) -> Iterator[Candidate]:
    """Notes on the names that a search looks for, in text or among files."""
    taken: set[str] = set()
    for pattern in targets.text_patterns[:MOST_FILES]:
        # In `\bname\s*\(`, the letter of each escape is no part of a name.
        first, *escaped = pattern[:LONGEST_FRAGMENT].split("\\")
        symbols = mentions.identifiers(" ".join((first, *(piece[1:] for piece in escaped))))
        found = layers.on_symbols(reader, symbols[:MOST_NAMES])
        yield from layers.first_few(reader, found, SYMBOL_NOTES, taken)
    for pattern in targets.name_patterns[:MOST_FILES]:
        stem = layers.stem_of(os.path.basename(pattern).replace("*.", "-.").strip("*?"))
        found = layers.on_stem(reader, stem.strip("-_"))
        yield from layers.first_few(reader, found, STEM_NOTES, taken)
