"""UserPromptSubmit: the few notes that clearly bear on the prompt, and how such work ended."""

from helix.agent.hooks import episodes
from helix.agent.hooks.context import HookContext
from helix.agent.hooks.injection import FRAME_CHARACTERS, framed, present
from helix.limits import EVENT_CHARACTERS
from helix.retrieval.looking_back import looking_back
from helix.retrieval.query import Query
from helix.text.own_text import without_own_text

SCANNED_CHARACTERS = 20_000  # at each end


def handle(context: HookContext) -> str:
    prompt = context.event.text("prompt")
    if prompt.startswith("/helix:"):
        return ""
    if len(prompt) > 2 * SCANNED_CHARACTERS:
        prompt = f"{prompt[:SCANNED_CHARACTERS]} {prompt[-SCANNED_CHARACTERS:]}"
    prompt, room = without_own_text(prompt), EVENT_CHARACTERS - FRAME_CHARACTERS
    blocks = present(context, context.relevant_to(prompt, "prompt"), room)
    room -= sum(len(block) + 1 for block in blocks)
    if period := looking_back(Query(prompt), context.memory.now()):
        done = episodes.looked_back(context, period, room)
        if done or not period.text:
            return framed(*blocks, *done)
    return framed(*blocks, *episodes.recalled(context, prompt, room))
