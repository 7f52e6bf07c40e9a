"""UserPromptSubmit: the few notes that clearly bear on the prompt, and how such work ended."""

from helix.agent.hooks import episodes, rules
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
    nudge = rules.nudge(context, prompt := without_own_text(prompt))
    room = EVENT_CHARACTERS - FRAME_CHARACTERS - len(nudge) - 1
    return rules.joined(_notes(context, prompt, room), nudge)


def _notes(context: HookContext, prompt: str, room: int) -> str:
    blocks = present(context, context.relevant_to(prompt, "prompt"), room)
    room -= sum(len(block) + 1 for block in blocks)
    if period := looking_back(Query(prompt), context.memory.now()):
        done = episodes.looked_back(context, period, room)
        if done or not period.text:
            return framed(*blocks, *done)
    return framed(*blocks, *episodes.recalled(context, prompt, room))
