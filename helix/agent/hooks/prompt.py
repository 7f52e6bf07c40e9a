"""UserPromptSubmit: the few notes that clearly bear on the prompt, and how such work ended."""

from helix.inject.context import HookContext
from helix.inject.episodes import recall
from helix.inject.injection import (
    FRAME_CHARACTERS,
    characters_in,
    framed,
    joined,
    page_text,
    present,
)
from helix.inject.rules import reminders
from helix.limits import EVENT_CHARACTERS, SESSION_CHARACTERS
from helix.search.context.page import assemble
from helix.search.query import LONGEST_QUERY, Query
from helix.search.search import looking_back
from helix.store import journal
from helix.text.chatter import without_own_text
from helix.text.secrets import has_private_passage
from helix.transfer.team.status import ask_for_changes

SCANNED_CHARACTERS = 20_000  # at each end


def handle(context: HookContext) -> str:
    prompt = context.event.text("prompt")
    if has_private_passage(prompt):
        context.record(journal.PRIVATE)
    if prompt.startswith("/helix:"):
        return _asked_context(context, prompt)
    ask_for_changes(context.reader)
    if len(prompt) > 2 * SCANNED_CHARACTERS:
        prompt = f"{prompt[:SCANNED_CHARACTERS]} {prompt[-SCANNED_CHARACTERS:]}"
    prompt = without_own_text(prompt)
    nudge = reminders.nudge(context, prompt)
    ruled = reminders.from_team_since_start(context)
    room = EVENT_CHARACTERS - FRAME_CHARACTERS - len(ruled) - len(nudge) - 2
    return joined(ruled, _notes(context, prompt, room), nudge)


def _asked_context(context: HookContext, prompt: str) -> str:
    """Answer the slash command here, and not through a shell, so that its query stays text."""
    command, *query = prompt[:LONGEST_QUERY].split(maxsplit=1)
    if command != "/helix:context":
        return ""
    room = SESSION_CHARACTERS - FRAME_CHARACTERS
    page = assemble(context.reader, "".join(query), room, by_meaning=True)
    return framed(page_text(context, page) or "None.")


def _notes(context: HookContext, prompt: str, room: int) -> str:
    blocks = present(context, context.relevant_to(prompt, "prompt"), room)
    room -= characters_in(blocks)
    if period := looking_back(Query(prompt), context.reader.now()):
        done = recall.looked_back(context, period, room)
        if done or not period.text:
            return framed(*blocks, *done)
    return framed(*blocks, *recall.recalled(context, prompt, room))
