"""The page's writes. Each names the states of the entries that it saw, and most can be undone.

Only text that the user typed comes from the page. The rest is read from the store, under its lock.
"""

from collections.abc import Callable

from msgspec import structs

from helix.agent.tools.calls import catch_up
from helix.errors import HelixError
from helix.index.reader import Reader
from helix.ui.cards import fields_of
from helix.ui.differences import differences
from helix.ui.questions import Json
from helix.ui.states import state_of
from helix.ui.writes import conversations, entries, forms, learning, tidying, undoing
from helix.ui.writes.orders import ChangedError, Done, Order
from helix.writer.writer import Rewritten, Writer

_ACTIONS: dict[str, Callable[[Writer, Order], Done]] = {
    "add": forms.add,
    "save": forms.save,
    "enforce": forms.enforce,
    "supersede": forms.supersede,
    "accept": forms.accept,
    **dict.fromkeys(entries.VERBS, entries.edit),
    "move": entries.move,
    "retopic": entries.retopic,
    "delete_topic": entries.delete_topic,
    "restore_text": entries.restore_text,
    "share": entries.share,
    "unshare": entries.unshare,
    "dismiss": tidying.dismiss,
    "confirm": tidying.confirm,
    "keep": tidying.keep,
    "link": tidying.link,
    "merge": tidying.merge,
    "compact": tidying.compact,
    "forget": conversations.forget,
    "erase": conversations.erase,
    "choose_writer": learning.choose_writer,
    "read_past": learning.read_past,
    "undo": undoing.undo,
}


def act(writer: Writer, order: Order) -> Json:
    """Carry out an order. The answer says what was done, and has the order that undoes it."""
    if order.action not in _ACTIONS:
        raise HelixError(f'there is no action "{order.action[:40]}"')
    reader = writer.reader
    rewritten: Rewritten = {}

    def check() -> None:
        changed = [name for name, seen in order.seen.items() if state_of(reader, name) != seen]
        if changed and not rewritten:  # once it has written, the changes are the action's own
            raise ChangedError([_as_it_is(reader, name, order) for name in changed])

    def note(committed: Rewritten) -> None:
        for name, (before, after) in committed.items():
            rewritten[name] = (rewritten[name][0] if name in rewritten else before, after)

    catch_up(writer)  # first, so that what it writes is not taken for the action's
    check()
    watched = structs.replace(writer, precondition=check, on_commit=note)
    done = _ACTIONS[order.action](watched, order)
    undo = undoing.taking_back(reader.refresh(), rewritten) if done.is_only_logged else done.undo
    return {
        "message": done.message,
        "shown": done.shown,
        "details": done.details,
        "undo": undo and structs.replace(undo, project=order.project),
    }


def _as_it_is(reader: Reader, entry_id: str, order: Order) -> Json:
    """What now stands in an entry's place: itself, the last of its successors, or nothing."""
    current = [reader.find(entry_id), *reader.successors(entry_id)][-1]
    state = {"id": entry_id, "seen": state_of(reader, entry_id)}
    if current is None:
        return state
    saw, text = order.was.text, current.entry.text
    return state | {
        "current": current.entry.id,
        "fields": fields_of(current),
        "difference": differences(saw, text) if saw and saw != text else None,
    }
