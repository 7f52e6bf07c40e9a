"""Notes for the compress job: two subjects that each have several, and one that stands alone."""

RETRIES = (
    "Payment webhooks are retried five times. The provider waits a minute between deliveries, "
    "because our gateway restarts take about that long. After the last one it sends an email to "
    "the finance team, who then replay the event by hand from the dashboard.",
    "Payment webhook handlers must be idempotent. A retried webhook carries the same event id, so "
    "the handler looks that id up in the processed_events table before it touches an order. We "
    "charged a customer twice before that lookup existed.",
    "Payment webhooks can arrive out of order. A retried capture event may come after the refund "
    "for the same charge, so the handler compares timestamps and ignores the older event. The "
    "provider's documentation mentions this only in a footnote.",
    "Slow payment webhook handlers cause retries. The provider gives up waiting after ten seconds "
    "and delivers the webhook again, so the handler only puts the event on a queue and returns. "
    "The real work is done later by the billing worker.",
)
FONTS = (
    "Invoice PDFs embed their fonts. The renderer in the container has no system fonts at all, and "
    "falls back to empty boxes for any glyph that the embedded font lacks.",
    "Invoice PDFs need the Noto font for Greek. The default font has no Greek glyphs, so customers "
    "in Athens got invoices with empty boxes in place of their names.",
)
LONER = "The office plants are watered on Fridays by whoever leaves last, using the green can."


def store_old(call, texts, topic="shop", **more):
    """Store notes that are old enough for L5, a day apart, and give their ids."""
    entries = [
        {"text": text, "topic": topic, "date": f"2022-03-{day + 1:02}", **more}
        for day, text in enumerate(texts)
    ]
    return tuple(found.entry.id for found in call("batch", entries=entries).entries)
