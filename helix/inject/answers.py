"""Answer the prompts that ask Helix something: about earlier work, or to be left alone."""

import re

from msgspec import structs

from helix.inject.candidate import Layer
from helix.inject.context import HookContext
from helix.inject.episodes import resume
from helix.inject.frame import FRAME_CHARACTERS, framed
from helix.inject.ledger import Gift, record_gifts
from helix.limits import SESSION_CHARACTERS
from helix.search import render
from helix.search.context.page import assemble
from helix.search.query import Query
from helix.search.search import looking_back, search
from helix.store.journal import POINTER, STORED
from helix.text.formatting import clip, fitting
from helix.text.periods import local_day

MOST_LOOKED_BACK = 12
MOST_NAMED = 3
LONGEST_COMPLAINT = 200
HOW_TO_MUTE = (
    "Helix: if the user means something that Helix gave, mute it: edit with action=mute and its "
    "id{latest}. For a whole kind they can run `helix config hooks.muted lessons` (or episodes, "
    "fed, web)."
)
_SAID_BEFORE = r"(?:that|this|it|those|these|(?:the )?notes?)\b"
# It opens a clause, since "so the app will stop telling me" is about the app.
_COMPLAINT = re.compile(
    r"(?:^|[,.!?] |\b(?:please|you|just|helix) )(?:"
    r"(?:stop|quit|don'?t keep) (?:telling|reminding|nagging) me\b"
    rf"|(?:stop|quit|keep) (?:mentioning|repeating|injecting|bringing up|showing me) {_SAID_BEFORE}"
    rf"|(?:don'?t|do not|never) (?:tell|remind|show) me (?:of |about )?{_SAID_BEFORE}"
    r".{0,20}\b(?:again|any ?more)\b)",
    re.IGNORECASE,
)


def answer_to(context: HookContext, prompt: str, room: int) -> str | None:
    """The answer, which may be empty. None if the prompt asks Helix nothing that it can tell."""
    reader, room = context.reader, room - FRAME_CHARACTERS
    if len(prompt) <= LONGEST_COMPLAINT and _COMPLAINT.search(prompt.replace("’", "'")):
        return _how_to_mute(context)
    if resume.asks_to_resume(prompt):
        stop = resume.last_stop(reader, context.worktree.branch, context.conversation_name)
        return framed(clip(stop.describe(reader.now()), room)) if stop else None
    if period := looking_back(Query(prompt), reader.now()):
        done = _done_in(context, period, room)
        return framed(*done) if done or not period.text else None
    return None


def asked_context(context: HookContext, query: str) -> str:
    """The assembled context, for the slash command."""
    page = assemble(context.reader, query, SESSION_CHARACTERS - FRAME_CHARACTERS, by_meaning=True)
    gifts = (Gift(found, Layer.CONTEXT, "asked for", size) for found, size in page.sizes.items())
    record_gifts(context, gifts)
    return framed(page.text or "None.")


def _how_to_mute(context: HookContext) -> str:
    if context.reader.is_empty:  # so Helix has said nothing
        return ""
    given = [f"#{entry_id}" for entry_id, hook in context.shown.items() if hook != STORED]
    latest = ", ".join(given[::-1][:MOST_NAMED])
    return HOW_TO_MUTE.format(latest=latest and f" (given last: {latest})")


def _done_in(context: HookContext, period: Query, room: int) -> list[str]:
    """A line for each thing that was done in a period."""
    query = structs.replace(period, episodes=True, limit=MOST_LOOKED_BACK, related=False)
    hits = [hit for hit in search(context.reader, query).hits if not context.is_own(hit)]
    lines = (
        f"{local_day(hit.entry.date):%a %Y-%m-%d}: #{hit.entry.id} {render.gist(hit.entry)}"
        for hit in hits
    )
    kept = fitting(lines, room)
    sized = zip(hits, map(len, kept), strict=False)
    record_gifts(context, (Gift(hit, POINTER, "of that period", size) for hit, size in sized))
    return kept
