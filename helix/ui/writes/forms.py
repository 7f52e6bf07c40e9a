"""The writes that a form makes. An edit changes only the fields that the user changed."""

import msgspec
from msgspec import structs

from helix.entry.moments import ALWAYS
from helix.errors import HelixError
from helix.index.reader import Found, Reader
from helix.inject.rules.rulebook import RULES_TOPIC
from helix.proposals import offers
from helix.ui.cards import fields_of
from helix.ui.states import last_known
from helix.ui.writes.fields import (
    edited_in,
    moments_in,
    refuse_if_empty,
    refuse_past_the_end,
    with_fields,
)
from helix.ui.writes.orders import Done, Fields, Order, named, use_tool, with_notices
from helix.writer.writer import Writer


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
    fields = _overlaid(kept, structs.replace(edited_in(order), text=typed.text))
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


def _store(writer: Writer, fields: Fields, **more: object) -> Done:
    refuse_if_empty(fields.text or "")
    refuse_past_the_end(writer.reader, fields.source or "")
    given = {name: value for name, value in structs.asdict(fields).items() if value}
    if fields.when and not (fields.lesson or fields.topic or fields.source):
        given["topic"] = RULES_TOPIC
    given["when"] = moments_in(fields.when or "")
    reply = use_tool(writer, "store", **given, **more)
    entry = reply.entries[0].entry
    verb = "Stored" if reply.data["stored"] else "Helix already had"
    older = "".join(f", in place of #{name}" for name in entry.supersedes[:1])
    return Done(with_notices(f"{verb} {named(entry)}{older}", reply.notices), entry.id)


def _correct(writer: Writer, order: Order, as_rule: bool) -> Done:
    """Apply a form to the current fact, even if the entry was deleted or superseded meanwhile."""
    reader = writer.reader
    found = _known(reader, order.id)
    if reader.is_superseded(order.id):
        if edited_in(order).text is not None:
            return supersede(writer, order, as_rule)
        found = reader.current(found)
    with writer.changing(found.view) as change:
        found = _known(reader, found.entry.id)  # as it is under the lock
        entry = with_fields(change, found.entry, order, as_rule)
        # Making a rule rewrites no word, so a captured lesson still stays out of a sync folder.
        if entry.text != found.entry.text or (entry.wording != found.entry.wording and not as_rule):
            entry = change.revise(entry, entry.text)
        elif entry != change.live(entry.id):
            entry = change.replace(entry)
    verb = "Made" if as_rule else "Saved"
    return Done(with_notices(f"{verb} {named(entry)}", change.notices()), entry.id)


def _overlaid(fields: Fields, over: Fields) -> Fields:
    return structs.replace(fields, **msgspec.to_builtins(over))


def _known(reader: Reader, entry_id: str) -> Found:
    if (found := last_known(reader, entry_id)) is None:
        raise HelixError(f"#{entry_id[:20]} has been erased; store the text as a new note")
    return found
