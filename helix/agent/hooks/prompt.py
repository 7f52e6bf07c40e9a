"""UserPromptSubmit: the few notes that bear on the prompt, how such work ended, and any ask."""

import os
import time

from helix.inject.context import HookContext
from helix.inject.episodes import recall, resume
from helix.inject.injection import (
    FRAME_CHARACTERS,
    characters_in,
    framed,
    joined,
    page_text,
    present,
)
from helix.inject.lessons import asks, news, telling
from helix.inject.rules import reminders
from helix.limits import EVENT_CHARACTERS, SESSION_CHARACTERS
from helix.search.context.page import assemble
from helix.search.query import LONGEST_QUERY, Query
from helix.search.search import looking_back
from helix.store import journal
from helix.store.conversation_order import count_conversations
from helix.text.chatter import without_own_text
from helix.text.formatting import clip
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
    ask = asks.on_prompt(context, prompt)
    ruled = reminders.from_team_since_start(context)
    room = EVENT_CHARACTERS - characters_in((ruled, ask))
    learned = "" if context.conversation.prompts else _at_first_prompt(context, room)
    context.record(journal.PROMPTED)
    news.show_waiting(context)
    room -= FRAME_CHARACTERS + len(learned) + 1
    return joined(ruled, learned, _notes(context, prompt, room), ask)


def _at_first_prompt(context: HookContext, room: int) -> str:
    """Count the conversation, by which lessons age, and give any that came after the start."""
    store, name = context.reader.view().store, context.conversation_name
    if name and os.path.isdir(store.path) and not context.client.is_headless(context.event):
        count_conversations(store, {name: time.time()})
    return telling.learned_since_start(context, room)


def _asked_context(context: HookContext, prompt: str) -> str:
    """Answer the slash command here, and not through a shell, so that its query stays text."""
    command, *query = prompt[:LONGEST_QUERY].split(maxsplit=1)
    if command != "/helix:context":
        return ""
    room = SESSION_CHARACTERS - FRAME_CHARACTERS
    page = assemble(context.reader, "".join(query), room, by_meaning=True)
    return framed(page_text(context, page) or "None.")


def _where_it_stopped(context: HookContext, room: int) -> str:
    reader = context.reader
    stop = resume.last_stop(reader, context.worktree.branch, context.conversation_name)
    return clip(stop.describe(reader.now()), room) if stop else ""


def _notes(context: HookContext, prompt: str, room: int) -> str:
    if resume.asks_to_resume(prompt) and (stopped := _where_it_stopped(context, room)):
        return framed(stopped)
    blocks = present(context, context.relevant_to(prompt, "prompt"), room)
    room -= characters_in(blocks)
    if period := looking_back(Query(prompt), context.reader.now()):
        done = recall.looked_back(context, period, room)
        if done or not period.text:
            return framed(*blocks, *done)
    return framed(*blocks, *recall.recalled(context, prompt, room))
