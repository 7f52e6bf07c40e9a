"""UserPromptSubmit: the few notes that clearly bear on the prompt."""

from helix.agent.hooks.context import HookContext
from helix.agent.hooks.injection import inject
from helix.text.own_text import without_own_text

SCANNED_CHARACTERS = 20_000  # at each end


def handle(context: HookContext) -> str:
    prompt = context.event.text("prompt")
    if prompt.startswith("/helix:"):
        return ""
    if len(prompt) > 2 * SCANNED_CHARACTERS:
        prompt = f"{prompt[:SCANNED_CHARACTERS]} {prompt[-SCANNED_CHARACTERS:]}"
    return inject(context, context.relevant_to(without_own_text(prompt), "prompt"))
