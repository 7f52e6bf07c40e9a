"""Stop: have a turn's failures learned from at once. It never makes the agent go on."""

import contextlib

from helix.inject.context import HookContext
from helix.inject.lessons import news
from helix.store import inbox


def handle(context: HookContext) -> str:
    if context.conversation.has_failed_in_turn:  # the next conversation may begin in a moment
        with contextlib.suppress(OSError):
            inbox.hurry(context.reader.view().store, context.event.text("transcript_path"))
    news.show_waiting(context)
    return ""
