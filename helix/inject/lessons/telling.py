"""What the hooks do about lessons: give the playbook, and any other lesson at its moment."""

from collections.abc import Iterable, Iterator
from itertools import islice

from helix.entry.kinds import HABITS, Category
from helix.entry.moments import EDIT, ERROR, RUN, folded, is_error_of, values
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.inject import evidence
from helix.inject.context import HookContext
from helix.inject.injection import escaped, joined, mark_shown
from helix.inject.lessons.known import Known
from helix.inject.lessons.playbook import PREAMBLE, line_of, playbook
from helix.inject.rules.rulebook import programs_named, runs_any
from helix.search.hits import Offer
from helix.store.journal import LESSON, PLAYBOOK
from helix.text import globs
from helix.text.chatter import CLOSING, OPENING

MOST_AT_MOMENT = 2
MOST_MATCHED = 200  # the latest of those with one kind of moment


def beforehand(
    context: HookContext,
    room: int,
    categories: Iterable[Category] = HABITS,
    leading: Iterable[Found] = (),
) -> str:
    """The playbook, without the lessons that this agent has in its context already."""
    reader, root = context.reader, context.worktree.root
    known = Known(reader, lambda: context.client.loaded_files(root, context.event.text("cwd")))
    chosen = playbook(reader, known, room, categories, context.applies, leading)
    lines = {found: line_of(found) for found in chosen if found.entry.id not in context.shown}
    sized = [(Offer(each, PLAYBOOK, "in the playbook"), len(line)) for each, line in lines.items()]
    if not (sized and mark_shown(context, sized)):
        return ""
    return joined(OPENING, PREAMBLE, escaped(joined(*lines.values())), CLOSING)


def learned_since_start(context: HookContext, room: int) -> str:
    """What has entered the playbook too late for the start, as from the last conversation."""
    view, [length_at_start, *_] = context.reader.view(), context.conversation.began or [0]
    if view.log.size <= length_at_start or not context.conversation.has_started:
        return ""
    rows = (row for category in HABITS for row in view.labelled(keys.LESSON_OF + category)[-1:])
    is_late = any(view.cell("offset", row) >= length_at_start for row in rows)
    return beforehand(context, room) if is_late else ""


def on_call(context: HookContext, command: str, edited: list[str]) -> list[Offer]:
    """The lessons whose moment a command or an edit is."""
    reader = context.reader
    named = _with_moment(reader, *(RUN + program for program in programs_named(command)))
    due = [found for found in named if runs_any(command, values(found.entry.moments, RUN))]
    for found in _with_moment(reader, EDIT) if edited else ():
        names = (name for path in edited for name in context.names_of(path))
        patterns = values(found.entry.moments, EDIT)
        if any(globs.matches(pattern, name) for name in names for pattern in patterns):
            due.append(found)
    return _offers(context, due, LESSON, "a lesson for this call")


def on_error(context: HookContext, output: str) -> list[Offer]:
    """The lessons that quote an error in this output."""
    return _offers(
        context, quoting(context.reader, output), evidence.ERROR, "a lesson for this error"
    )


def quoting(reader: Reader, output: str) -> list[Found]:
    """The lessons with an `error:` moment that the output holds, muted or not."""
    lessons = list(_with_moment(reader, ERROR))
    error = folded(output) if lessons else ""
    return [found for found in lessons if is_error_of(found.entry.moments, error)]


def _with_moment(reader: Reader, *moments: str) -> Iterator[Found]:
    """The lessons under these labels of moments, the latest first."""
    for view in reader.views:
        if view.frequency(keys.LESSONS) or view.frequency(keys.FIXES):
            rows = {row for moment in moments for row in view.labelled(keys.LESSON_AT + moment)}
            yield from load(view, sorted(rows, reverse=True)[:MOST_MATCHED])


def _offers(context: HookContext, lessons: list[Found], layer: str, reason: str) -> list[Offer]:
    new = (each for each in lessons if not (each.entry.muted or each.entry.id in context.shown))
    current = (each for each in new if not context.reader.is_superseded(each.entry.id))
    return [Offer(found, layer, reason) for found in islice(current, MOST_AT_MOMENT)]
