"""UserPromptSubmit: the few notes that clearly bear on the prompt."""

from helix.hooks.injection import inject
from helix.hooks.own_text import without_own_text
from helix.hooks.relevance import bearing_on
from helix.hooks.visit import Visit

SCANNED_CHARACTERS = 20_000  # at each end


def handle(visit: Visit) -> str:
    prompt = visit.event.text("prompt")
    if prompt.startswith("/helix:"):
        return ""
    if len(prompt) > 2 * SCANNED_CHARACTERS:
        prompt = f"{prompt[:SCANNED_CHARACTERS]} {prompt[-SCANNED_CHARACTERS:]}"
    return inject(visit, bearing_on(visit, without_own_text(prompt), "prompt"))
