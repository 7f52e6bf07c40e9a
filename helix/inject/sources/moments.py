"""Find the lessons whose moment has come: a command, an edit or an error."""

from collections.abc import Iterator

from helix.entry.moments import EDIT, ERROR, RUN, folded, is_error_of, values
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.inject.candidate import Candidate, Layer
from helix.inject.context import HookContext
from helix.inject.rules.commands import program_names, runs_any
from helix.inject.shell.calls import Call
from helix.inject.shell.trace import trace
from helix.text import globs

MOST_MATCHED = 200  # the latest of those with one kind of moment


def on_call(context: HookContext) -> list[Candidate]:
    """The lessons that name a command or an edit."""
    due = _naming(context.reader, context.trace.calls)
    for owner, names in context.written.items():
        lessons: globs.GlobIndex[Found] = globs.GlobIndex()
        for found in _with_moment(owner, EDIT):
            for glob in values(found.entry.moments, EDIT):
                lessons.add(glob, found)
        due += dict.fromkeys(found for name in names for found in lessons.matching(name))
    return [Candidate(found, Layer.CALL, "a lesson for this call") for found in due]


def on_failure(reader: Reader, command: str) -> list[Candidate]:
    """The lessons that name a command which has failed, unless they are for a certain error."""
    named = _naming(reader, trace(command).calls)
    lessons = (each for each in named if not values(each.entry.moments, ERROR))
    return [Candidate(found, Layer.FAILURE, "a lesson for this command") for found in lessons]


def quoting(reader: Reader, output: str) -> list[Found]:
    """The lessons with an `error:` moment that the output holds, muted or not."""
    lessons = list(_with_moment(reader, ERROR))
    error = folded(output) if lessons else ""
    return [found for found in lessons if is_error_of(found.entry.moments, error)]


def moment_labels(calls: list[Call]) -> set[str]:
    """The labels of the moments that these calls may be."""
    return {RUN + name for call in calls for name in program_names(call)}


def _naming(reader: Reader, calls: list[Call]) -> list[Found]:
    named = _with_moment(reader, *moment_labels(calls))
    return [found for found in named if runs_any(calls, found.entry.moments, found.entry.text)]


def _with_moment(reader: Reader, *moments: str) -> Iterator[Found]:
    """The current lessons under these labels of moments, the latest first."""
    for view in reader.views:
        if any(map(view.frequency, keys.LESSONS)):
            rows = {row for moment in moments for row in view.labelled(keys.LESSON_AT + moment)}
            latest = load(view, sorted(rows, reverse=True)[:MOST_MATCHED])
            yield from (found for found in latest if not reader.is_superseded(found.entry.id))
