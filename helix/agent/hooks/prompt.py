"""UserPromptSubmit: what bears on the prompt or answers it, and any ask to store a lesson."""

import os
import time

from helix.inject import answers
from helix.inject.candidate import Layer
from helix.inject.context import HookContext
from helix.inject.frame import characters_in, joined
from helix.inject.lessons import asks, news, telling
from helix.inject.packer import give
from helix.inject.rules import reminders
from helix.inject.sources import errors
from helix.inject.sources.matching import EPISODES, FETCHED, OWN, Ranking
from helix.limits import EVENT_CHARACTERS
from helix.search.query import LONGEST_QUERY
from helix.store import journal
from helix.store.conversation_order import count_conversations
from helix.text.chatter import without_own_text
from helix.text.matter import matter_of
from helix.text.secrets import has_private_passage
from helix.transfer.team.status import ask_for_changes

SCANNED_CHARACTERS = 20_000  # at each end


def handle(context: HookContext) -> str:
    prompt = context.event.text("prompt")
    if has_private_passage(prompt):
        context.record(journal.PRIVATE)
    if prompt.startswith("/helix:"):  # here, and not through a shell, so its query stays text
        command, *query = prompt[:LONGEST_QUERY].split(maxsplit=1)
        return answers.asked_context(context, "".join(query)) if command == "/helix:context" else ""
    ask_for_changes(context.reader)
    if len(prompt) > 2 * SCANNED_CHARACTERS:
        prompt = f"{prompt[:SCANNED_CHARACTERS]} {prompt[-SCANNED_CHARACTERS:]}"
    prompt = without_own_text(prompt)
    ask = asks.on_prompt(context, prompt)
    ruled = reminders.from_team_since_start(context)
    room = EVENT_CHARACTERS - characters_in((ruled, ask))
    learned = "" if context.conversation.prompts else _at_first_prompt(context, room)
    news.show_waiting(context)
    room -= len(learned) + 1
    if (answer := answers.answer_to(context, prompt, room)) is not None:
        context.record(journal.PROMPTED)
        return joined(ruled, learned, answer)
    return joined(ruled, learned, _bearing_on(context, prompt, room), ask)


def _at_first_prompt(context: HookContext, room: int) -> str:
    """Count the conversation, by which lessons age, and give any that came after the start."""
    store, name = context.reader.view().store, context.conversation_name
    if name and os.path.isdir(store.path) and not context.client.is_headless(context.event):
        count_conversations(store, {name: time.time()})
    return telling.learned_since_start(context, room)


def _bearing_on(context: HookContext, prompt: str, room: int) -> str:
    """Give what bears on the prompt now, and record what may once the agent reaches its files."""
    matter = matter_of(prompt)
    ranking = Ranking(context.reader, matter.prose, OWN, FETCHED, EPISODES)
    task = [journal.task_field(ranking.strengths())] if matter.prose else []
    context.record(journal.PROMPTED, *task)
    quoting = errors.quoting_pasted(context.reader, matter.pasted) if matter.pasted else []
    return give(context, [*quoting, *ranking.candidates(Layer.PROMPT)], room)
