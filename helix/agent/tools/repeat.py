"""Count that a lesson has come up: as it is first stored, and with `edit`'s action `repeat`."""

import os

from helix import clock
from helix.agent.tools import targets
from helix.agent.tools.arguments import EditArguments
from helix.agent.tools.reply import Reply
from helix.entry.entry import Entry
from helix.entry.ids import conversation_key, conversation_name
from helix.entry.kinds import Occurrence
from helix.errors import HelixError
from helix.index.reader import load
from helix.proposals.moments import command_to_hold
from helix.store import journal
from helix.text.formatting import plural
from helix.writer.writer import Writer


def repeat(writer: Writer, arguments: EditArguments) -> Reply:
    """Mark that a lesson had to be said or learned again. A superseded one's successor counts."""
    if not arguments.id:
        raise HelixError('repeat needs the lesson\'s "id"')
    named = targets.entry_with_id(writer.reader, arguments.id, arguments.scope)
    found = writer.reader.current(named)
    with writer.changing(found.view) as change:
        if not ((entry := change.live(found.entry.id)) and entry.lesson):
            noun = found.entry.kind.policy.noun
            raise HelixError(
                f'#{found.entry.id} is a {noun}, and no lesson; store it again with "lesson"'
            )
        if (repeated := entry.came_up([occurrence_now(writer, entry)])) != entry:
            change.replace(repeated)
    edited = load(found.view, found.view.rows_of([entry.id]))
    return Reply(describe_repeat(repeated), edited, used=edited)


def describe_repeat(entry: Entry) -> str:
    assert entry.lesson
    text = f"#{entry.id} has come up in {plural(entry.lesson.times, 'conversation')}"
    if entry.lesson.times_after_told and not entry.hold:
        text += f", though it was told; the user can run `{command_to_hold(entry)}`"
    return text


def occurrence_now(writer: Writer, repeated: Entry | None = None) -> Occurrence:
    """An occurrence in the writer's conversation. Outside any, each call counts as one."""
    reader, name = writer.reader, conversation_name(writer.conversation)
    at = clock.second_within(reader.now())
    was_told = None
    if name and repeated:
        was_told = journal.was_told(reader.home, writer.conversation, repeated.id)
    return Occurrence(conversation_key(name or os.urandom(8).hex()), at, was_told)
