"""Read what was typed into a form, and apply it to an entry."""

import re

from msgspec import structs

from helix.code.listing import read_listing
from helix.code.locator import CODE_GONE
from helix.entry.entry import Entry, split_source
from helix.entry.history import joined
from helix.entry.moments import ALWAYS
from helix.errors import HelixError
from helix.index.links import link_target
from helix.index.reader import Reader
from helix.text.formatting import plural, trimmed
from helix.text.globs import split_list
from helix.text.secrets import quoted
from helix.ui.writes.orders import Fields, Order
from helix.writer.change import Change
from helix.writer.editing import as_users_rule, tied_anew, with_moments, with_source
from helix.writer.given_moments import given_moments

_BEFORE_A_MOMENT = re.compile(r",\s*(?=always\b|(?:run|edit|error):)", re.IGNORECASE)


def with_fields(change: Change, entry: Entry, order: Order, as_rule: bool) -> Entry:
    """The entry with the fields that the user changed. A new rule gets its moments as shown."""
    edited = edited_in(order)
    entry = _with_labels(change, entry, edited, order.was)
    entry = _with_moments(change, entry, order.fields if as_rule else edited, as_rule)
    return _with_text_and_source(change, entry, edited)


def edited_in(order: Order) -> Fields:
    """The fields that the user has changed since the form opened."""
    pairs = zip(structs.astuple(order.fields), structs.astuple(order.was), strict=True)
    return Fields(*(None if typed == was else typed for typed, was in pairs))


def moments_in(typed: str) -> list[str]:
    return [moment for part in _BEFORE_A_MOMENT.split(typed) if (moment := part.strip(", "))]


def with_difference(
    items: tuple[str, ...], before: tuple[str, ...], after: tuple[str, ...]
) -> tuple[str, ...]:
    """A list with what was added to and taken from an earlier state of it."""
    kept = (item for item in items if item in after or item not in before)
    return joined(kept, (item for item in after if item not in before))


def refuse_if_empty(text: str) -> None:
    if not text.strip():
        raise HelixError("the text is empty; say what should be remembered")


def refuse_past_the_end(reader: Reader, source: str) -> None:
    path, line = split_source(source.strip())
    if line and (listing := read_listing(reader.worktree.root, reader.worktree.relative(path))):
        length = len(listing.lines) - (not listing.lines[-1])
        if line > length:
            raise HelixError(f"{path} has {plural(length, 'line')}, so there is no line {line:,}")


def _with_labels(change: Change, entry: Entry, edited: Fields, was: Fields) -> Entry:
    """The entry with its topic, tags, links and confidence as they were typed."""
    typed = Entry(edited.topic or "", entry.id, entry.date, tags=_items(edited.tags))
    typed = change.validated(typed)
    if edited.topic is not None:
        entry = entry.changed(topic=typed.topic)
    if edited.tags is not None:
        entry = entry.changed(tags=with_difference(entry.tags, _items(was.tags), typed.tags))
    if edited.links is not None:
        before = _items(was.links)
        links = tuple(n if n in before else _link(change, n) for n in _items(edited.links))
        entry = entry.changed(links=with_difference(entry.links, before, links))
    if edited.confidence is not None:
        entry = entry.changed(confidence=_confidence(edited.confidence))
    return entry


def _with_moments(change: Change, entry: Entry, typed: Fields, as_rule: bool) -> Entry:
    when = entry.moments
    if typed.when is not None:
        when = given_moments(moments_in(typed.when), change.reader, change.view)
    if as_rule:
        return as_users_rule(change, entry, when or (ALWAYS,), bool(typed.hold))
    is_untouched = typed.when is None and typed.hold is None
    return entry if is_untouched else with_moments(change, entry, when, typed.hold)


def _with_text_and_source(change: Change, entry: Entry, edited: Fields) -> Entry:
    if edited.text is not None:
        refuse_if_empty(edited.text)
        entry = entry.changed(text=trimmed(edited.text))
    if edited.source is not None:
        refuse_past_the_end(change.reader, edited.source)
        return with_source(change, entry, edited.source)
    # The form does not show the code, and once that is gone, other code stands on its line.
    is_gone = change.view.derived.place(entry).stale == CODE_GONE
    return entry if edited.text is None or is_gone else tied_anew(change, entry)


def _items(typed: str | None) -> tuple[str, ...]:
    return tuple(split_list(typed or ""))


def _link(change: Change, name: str) -> str:
    if (found := link_target(change.reader, name, change.view)) is None:
        raise HelixError(f"the link {quoted(name)} leads to no entry; give an id")
    return f"#{found.entry.id}"


def _confidence(typed: str) -> float:
    try:
        if 0 <= (confidence := float(typed or 1)) <= 1:
            return confidence
    except ValueError:
        pass
    raise HelixError(f"the confidence is {quoted(typed)}; give a number from 0 to 1")
