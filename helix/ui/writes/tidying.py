"""The writes that tidy a store: its stale notes, its insights and its deleted entries."""

from helix.code.locator import CODE_GONE
from helix.errors import HelixError
from helix.search.spiral.insights import Flaw, open_insights
from helix.text.formatting import clip
from helix.ui.writes.fields import refuse_past_the_end
from helix.ui.writes.orders import Done, Order, live, use_tool
from helix.writer.duplicates import in_place_of
from helix.writer.editing import with_source
from helix.writer.writer import Writer


def dismiss(writer: Writer, order: Order) -> Done:
    reply = use_tool(writer, "edit", action="dismiss", id=order.id)
    return Done(f"Dismissed: {clip(reply.text.removeprefix('dismissed: '))}")


def confirm(writer: Writer, order: Order) -> Done:
    """Tie an entry to its code as that is now, or to the source that was typed, or to none."""
    found, source = live(writer.reader, order.id), order.fields.source
    if source is None and found.place.stale == CODE_GONE:
        raise HelixError("its code is gone; say where that is now, or drop the source")
    source = found.place.source if source is None else source.strip()
    refuse_past_the_end(writer.reader, source)
    with writer.changing(found.view) as change:
        entry = with_source(change, live(writer.reader, order.id).entry, source)
        if source and not entry.anchor:
            raise HelixError(f"the project has no file {source}; give another source, or drop it")
        if order.code not in ("", entry.anchor):
            raise HelixError("its code has changed again; look at it once more")
        change.replace(entry)
    return Done(f"#{order.id} is now tied to {source or 'no source'}")


def keep(writer: Writer, order: Order) -> Done:
    with writer.changing(live(writer.reader, order.id).view) as change:
        kept, other = (live(writer.reader, name).entry for name in (order.id, order.other))
        change.replace(in_place_of(kept, other))
    return Done(f"#{order.id} now supersedes #{other.id}")


def link(writer: Writer, order: Order) -> Done:
    with writer.changing(live(writer.reader, order.id).view) as change:
        entry, other = (live(writer.reader, name).entry for name in (order.id, order.other))
        change.replace(entry.changed(links=(*entry.links, f"#{other.id}")))
    return Done(f"#{order.id} now links to #{other.id}")


def compact(writer: Writer, _: Order) -> Done:
    reply = use_tool(writer, "topics", action="compact", log=True)
    details = [reply.text, *reply.notices]
    return Done("Erased the deleted entries", details=details, is_only_logged=False)


def merge(writer: Writer, order: Order) -> Done:
    for insight in open_insights(writer.reader):
        if insight.id == order.id and insight.kind is Flaw.MERGE:
            return Done(use_tool(writer, insight.tool, **insight.arguments).text.capitalize())
    raise HelixError("these topics have changed; look again")
