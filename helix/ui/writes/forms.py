"""The writes that a form makes. An edit changes only the fields that the user changed."""

import re

import msgspec
from msgspec import structs

from helix.code.listing import read_listing
from helix.code.locator import CODE_GONE
from helix.entry.entry import Entry, split_source
from helix.entry.history import joined
from helix.entry.moments import ALWAYS
from helix.errors import HelixError
from helix.index.links import link_target
from helix.index.reader import Found, Reader
from helix.proposals import offers
from helix.text.formatting import plural, trimmed
from helix.text.globs import split_list
from helix.text.secrets import quoted
from helix.ui.cards import fields_of
from helix.ui.states import last_known
from helix.ui.writes.orders import Done, Fields, Order, named, use_tool, with_notices
from helix.writer.change import Change
from helix.writer.editing import as_users_rule, tied_anew, with_moments, with_source
from helix.writer.given_moments import given_moments
from helix.writer.writer import Writer

RULES_TOPIC = "rules"
_BEFORE_A_MOMENT = re.compile(r",\s*(?=always\b|(?:run|edit|error):)", re.IGNORECASE)


def add(writer: Writer, order: Order) -> Done:
    return _store(writer, order.fields)


def save(writer: Writer, order: Order) -> Done:
    return _correct(writer, order, as_rule=False)


def enforce(writer: Writer, order: Order) -> Done:
    """Make a lesson or a note the user's rule. It keeps its id."""
    return _correct(writer, order, as_rule=True)


def supersede(writer: Writer, order: Order, as_rule: bool = False) -> Done:
    """Store the form's text in the place of an entry, or of whatever has replaced that."""
    found, typed = writer.reader.current(_known(writer.reader, order.id)), order.fields
    kept = msgspec.convert(fields_of(found) | {"scope": found.view.store.scope}, Fields)
    fields = _overlaid(kept, structs.replace(_edited(order), text=typed.text))
    is_live = writer.reader.find(found.entry.id) is not None
    if as_rule:
        fields = structs.replace(fields, lesson="", when=typed.when or ALWAYS, hold=typed.hold)
    elif found.entry.when and not found.entry.is_binding:
        # The new rule is the user's, so it gets only the moments that the form showed.
        fields = structs.replace(fields, when=typed.when, hold=typed.hold)
    elif fields.lesson and fields.when == kept.when and is_live:
        # An heir becomes the lesson anyway. Stored as one, it would count as a repeat.
        fields = structs.replace(fields, lesson="", when="")
    return _store(writer, fields, supersedes=[found.entry.id] if is_live else [])


def accept(writer: Writer, order: Order) -> Done:
    """Make a repository's rule or a proposal the user's own."""
    if (rule := writer.reader.find(order.id)) and rule.entry.when:
        offers.accept_shared(writer, rule)
        return Done(f"Accepted {named(rule.entry)}")
    proposal = offers.named(writer.reader, order.id)
    # The wording is that of the page, since the file may have another under the same id by now.
    done = _store(writer, structs.replace(order.fields, when=order.fields.when or ALWAYS))
    offers.close(writer, proposal)
    return done


def refuse_past_the_end(reader: Reader, source: str) -> None:
    path, line = split_source(source.strip())
    if line and (listing := read_listing(reader.worktree.root, reader.worktree.relative(path))):
        length = len(listing.lines) - (not listing.lines[-1])
        if line > length:
            raise HelixError(f"{path} has {plural(length, 'line')}, so there is no line {line:,}")


def _store(writer: Writer, fields: Fields, **more: object) -> Done:
    _refuse_if_empty(fields.text or "")
    refuse_past_the_end(writer.reader, fields.source or "")
    given = {name: value for name, value in structs.asdict(fields).items() if value}
    if fields.when and not (fields.lesson or fields.topic or fields.source):
        given["topic"] = RULES_TOPIC
    given["when"] = _moments(fields.when or "")
    reply = use_tool(writer, "store", **given, **more)
    entry = reply.entries[0].entry
    verb = "Stored" if reply.data["stored"] else "Helix already had"
    older = "".join(f", in place of #{name}" for name in entry.supersedes[:1])
    return Done(with_notices(f"{verb} {named(entry)}{older}", reply.notices), entry.id)


def _correct(writer: Writer, order: Order, as_rule: bool) -> Done:
    """Apply a form to the current fact, even if the entry was deleted or superseded meanwhile."""
    reader, edited = writer.reader, _edited(order)
    found = _known(reader, order.id)
    if reader.is_superseded(order.id):
        if edited.text is not None:
            return supersede(writer, order, as_rule)
        found = reader.current(found)
    with writer.changing(found.view) as change:
        found = _known(reader, found.entry.id)  # as it is under the lock
        entry = _with_labels(change, found.entry, edited, order.was)
        entry = _with_moments(change, entry, order.fields if as_rule else edited, as_rule)
        entry = _with_text_and_source(change, entry, edited)
        # Making a rule rewrites no word, so a captured lesson still stays out of a sync folder.
        if entry.text != found.entry.text or (entry.wording != found.entry.wording and not as_rule):
            entry = change.revise(entry, entry.text)
        elif entry != change.live(entry.id):
            entry = change.replace(entry)
    verb = "Made" if as_rule else "Saved"
    return Done(with_notices(f"{verb} {named(entry)}", change.notices()), entry.id)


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
        when = given_moments(_moments(typed.when), change.reader, change.view)
    if as_rule:
        return as_users_rule(change, entry, when or (ALWAYS,), bool(typed.hold))
    is_untouched = typed.when is None and typed.hold is None
    return entry if is_untouched else with_moments(change, entry, when, typed.hold)


def _with_text_and_source(change: Change, entry: Entry, edited: Fields) -> Entry:
    if edited.text is not None:
        _refuse_if_empty(edited.text)
        entry = entry.changed(text=trimmed(edited.text))
    if edited.source is not None:
        refuse_past_the_end(change.reader, edited.source)
        return with_source(change, entry, edited.source)
    # The form does not show the code, and once that is gone, other code stands on its line.
    is_gone = change.view.derived.place(entry).stale == CODE_GONE
    return entry if edited.text is None or is_gone else tied_anew(change, entry)


def with_difference(
    items: tuple[str, ...], before: tuple[str, ...], after: tuple[str, ...]
) -> tuple[str, ...]:
    """A list with what was added to and taken from an earlier state of it."""
    kept = (item for item in items if item in after or item not in before)
    return joined(kept, (item for item in after if item not in before))


def _edited(order: Order) -> Fields:
    """The fields that the user has changed since the form opened."""
    pairs = zip(structs.astuple(order.fields), structs.astuple(order.was), strict=True)
    return Fields(*(None if typed == was else typed for typed, was in pairs))


def _overlaid(fields: Fields, over: Fields) -> Fields:
    return structs.replace(fields, **msgspec.to_builtins(over))


def _known(reader: Reader, entry_id: str) -> Found:
    if (found := last_known(reader, entry_id)) is None:
        raise HelixError(f"#{entry_id[:20]} has been erased; store the text as a new note")
    return found


def _moments(typed: str) -> list[str]:
    return [moment for part in _BEFORE_A_MOMENT.split(typed) if (moment := part.strip(", "))]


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


def _refuse_if_empty(text: str) -> None:
    if not text.strip():
        raise HelixError("the text is empty; say what should be remembered")
