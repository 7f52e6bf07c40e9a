"""The two ways to forget a conversation: one that can be undone, and one that erases."""

from helix.ui.views.conversations import in_words
from helix.ui.writes.orders import Done, Order
from helix.writer.writer import Writer
from pipelines.capture.forgetting import forget_conversation, hide_conversation


def forget(writer: Writer, order: Order) -> Done:
    extent = in_words(hide_conversation(writer, order.id))
    return Done(f"Forgot the conversation {order.id[:8]}, with {extent}")


def erase(writer: Writer, order: Order) -> Done:
    report = forget_conversation(writer, order.id)
    outcome = "Could not erase all of" if report.failures else "Erased"
    details = [*report.lines(), *report.failures]
    return Done(f"{outcome} the conversation {order.id[:8]}", details=details, is_only_logged=False)
