"""Account for what an event added: in the journal, and in one line for the user."""

from collections import Counter

from helix.agent.hooks.context import HookContext
from helix.agent.hooks.injection import tokens
from helix.errors import HelixError
from helix.retrieval import render
from helix.store import conversations
from helix.store.spending import FRAME
from helix.text.formatting import plural, printable

GIST_CHARACTERS = 60


def receipt(context: HookContext, said: str) -> str:
    """The line to show, or "" if no entry was given or the user wants none."""
    given = [(found.entry, size) for found, size in context.given if size]
    parts = [f"{entry.id} {entry.kind.policy.noun} {size}" for entry, size in given]
    rest = len(said) - sum(size for _, size in given)
    now = str(context.reader.now())
    context.record(conversations.SAID, now, context.hook, *parts, f"- {FRAME} {rest}")
    if not (given and _is_wanted(context)):
        return ""
    kinds = Counter(entry.kind.policy.noun for entry, _ in given)
    counted = ", ".join(plural(count, kind) for kind, count in kinds.items())
    first = f"#{given[0][0].id} {render.gist(given[0][0], GIST_CHARACTERS)}"
    return printable(f"Helix gave {counted} ({plural(tokens(len(said)), 'token')}): {first}")


def _is_wanted(context: HookContext) -> bool:
    try:
        return context.reader.config.hooks.receipts
    except HelixError:
        return True
