"""The page's writes. Each names its entries and the states of them that it saw, and can be undone.

Only text that the user typed comes from the page. The rest is read from the store, under its lock.
"""

from collections.abc import Callable

from msgspec import Struct

from helix.agent.tools.calls import call_tool
from helix.code.anchor import fingerprint
from helix.errors import HelixError
from helix.index.memory import Memory
from helix.index.stores import Found
from helix.ingest.conversations.forgetting import forget_conversation
from helix.ingest.proposals import offering
from helix.ingest.team import following, shared_file, sharing
from helix.retrieval.spiral.insights import open_insights
from helix.store.log.entry import Entry
from helix.text.categories import SYNC_CONFLICT
from helix.text.formatting import plural
from helix.text.moments import ALWAYS
from helix.ui.cards import Json, last_version, state_of
from helix.writing.change import Change, changing, changing_all
from helix.writing.masking import Masking


class Order(Struct, frozen=True):
    action: str
    project: str = ""
    id: str = ""  # of an entry, an insight, a proposal or a conversation
    seen: dict[str, str] = {}  # by id
    other: str = ""  # the second entry of a pair
    revision: str = ""
    code: str = ""  # the fingerprint of the code that was shown with it
    fields: dict[str, str] = {}  # what was typed: text, topic, source and when
    before: dict[str, str] = {}  # to undo: each entry's revision, or "" if it was new


class ChangedError(HelixError):
    def __init__(self, entries: list[Json]) -> None:
        super().__init__("This has changed")
        self.entries = entries


def act(memory: Memory, order: Order) -> Json:
    """Gives what to tell the user, the entry to show, and the order that undoes it."""
    if order.action not in _ACTIONS:
        raise HelixError(f'there is no action "{order.action[:40]}"')

    def check() -> None:
        if changed := [name for name, seen in order.seen.items() if state_of(memory, name) != seen]:
            raise ChangedError([_as_it_is(memory, name) for name in changed])

    following.catch_up(memory)  # so that what it writes is not taken for the action's
    check()
    rewritten: Rewritten = {}
    memory.precondition, memory.rewritten = check, rewritten
    try:
        message, shown = _ACTIONS[order.action](memory, order)
    finally:
        memory.precondition = memory.rewritten = None
    return {"message": message, "id": shown, "undo": _undoing(memory.refresh(), order, rewritten)}


Rewritten = dict[str, tuple[Entry | None, Entry]]
Done = tuple[str, str]  # what to say, and the id of a new entry to show


def _tool(memory: Memory, name: str, **arguments: object) -> Done:
    reply = call_tool(memory, name, arguments, is_use=False)
    message = " · ".join((reply.text.partition("\n")[0].partition("; restore")[0], *reply.notices))
    return message, reply.entries[0].entry.id if name == "store" else ""


def _edit(memory: Memory, order: Order) -> Done:
    return _tool(memory, "edit", action=order.action, id=order.id)


def _add(memory: Memory, order: Order) -> Done:
    typed = {name: order.fields.get(name, "") for name in ("text", "topic", "source")}
    return _tool(memory, "store", **typed, when=_moments(order), terse=True)


def _save(memory: Memory, order: Order) -> Done:
    entry = _live(memory, order.id).entry
    when = {"when": _moments(order) or ["none"]} if entry.when and "when" in order.fields else {}
    text = order.fields.get("text", "")
    if not text.strip():
        raise HelixError("the text is empty; use Delete to end an entry")
    return _tool(memory, "edit", action="revise", id=entry.id, text=text, **when)


def _supersede(memory: Memory, order: Order) -> Done:
    found = _live(memory, order.id)
    old, text = found.entry, order.fields.get("text", "")
    kept = {"topic": old.topic, "tags": old.tags, "source": found.place.source, "hold": old.hold}
    kept |= {"when": old.when, "links": old.links, "scope": found.view.store.scope}
    return _tool(memory, "store", text=text, supersedes=[old.id], terse=True, **kept)


def _restore(memory: Memory, order: Order) -> Done:
    return _tool(memory, "edit", action="restore", id=order.id, revision=order.revision)


def _confirm(memory: Memory, order: Order) -> Done:
    """Tie it to its code as that is now, or to the source that was typed, or to none."""
    found = _live(memory, order.id)
    source = order.fields.get("source", found.place.source).strip()
    with changing(memory, found.view) as change:
        source = source and change.screened(Entry("", found.entry.id, 0, source=source)).source
        anchor = source and fingerprint(memory.worktree.root, source, found.entry.text)
        if source and not anchor:
            raise HelixError(f"the project has no file {source}; give another source, or drop it")
        if order.code not in ("", anchor):
            raise HelixError("its code has changed again; look at it once more")
        change.replace(found.entry.changed(source=source, anchor=anchor))
    return f"#{order.id} holds" + (f" for {source}" if source else ", with no source"), ""


def _keep(memory: Memory, order: Order) -> Done:
    kept, other = _live(memory, order.id), _live(memory, order.other).entry
    with changing(memory, kept.view) as change:
        tags = tuple(tag for tag in kept.entry.tags if tag != SYNC_CONFLICT)
        change.replace(kept.entry.changed(supersedes=(*kept.entry.supersedes, other.id), tags=tags))
    return f"#{order.id} now supersedes #{other.id}", ""


def _link(memory: Memory, order: Order) -> Done:
    found, other = _live(memory, order.id), _live(memory, order.other).entry
    with changing(memory, found.view) as change:
        change.replace(found.entry.changed(links=(*found.entry.links, f"#{other.id}")))
    return f"#{order.id} now links to #{other.id}", ""


def _merge(memory: Memory, order: Order) -> Done:
    for insight in open_insights(memory):
        if insight.id == order.id and insight.kind == "merge":
            return _tool(memory, insight.tool, **insight.arguments)
    raise HelixError("these topics have changed; look again")


def _accept(memory: Memory, order: Order) -> Done:
    proposal = offering.named(memory, order.id)
    text, when = order.fields.get("text") or proposal.text, _moments(order) or proposal.when
    done = _tool(memory, "store", text=text, when=when or [ALWAYS], topic="rules", terse=True)
    offering.close(memory, proposal)
    return done[0], ""


def _forget(memory: Memory, order: Order) -> Done:
    count = forget_conversation(memory, order.id, erasing=False)
    return f"forgot {plural(count, 'episode')}; `helix forget {order.id}` erases the text too", ""


def _share(memory: Memory, order: Order) -> Done:
    [path] = sharing.share(memory, [sharing.as_shared(memory, order.id, [], Masking())])
    return f"wrote {memory.worktree.relative(path)}; commit it to share it", ""


def _unshare(memory: Memory, order: Order) -> Done:
    return f"removed {memory.worktree.relative(sharing.unshare(memory, order.id))}", ""


def _undo(memory: Memory, order: Order) -> Done:
    views = [view for view in memory.searched() if any(map(view.history, order.before))]
    with changing_all(memory, views) as changes:
        for change in changes:
            for entry_id in filter(change.view.history, order.before):
                _put_back(change, entry_id, order.before[entry_id])
    return "undone", ""


def _put_back(change: Change, entry_id: str, revision: str) -> None:
    view = change.view
    old = next((e for e in view.entries(view.history(entry_id)) if e.revision == revision), None)
    if revision and not old:
        raise HelixError("it cannot be undone: the log has been compacted since")
    if old and not old.is_marker:
        change.replace(old)
    elif view.versions(entry_id):
        change.delete(entry_id)
    elif view.is_dismissed(entry_id):
        change.recall(entry_id)
    else:
        change.dismiss(entry_id)


_ACTIONS: dict[str, Callable[[Memory, Order], Done]] = {
    **dict.fromkeys(("delete", "mute", "unmute", "dismiss"), _edit),
    **{each.__name__[1:]: each for each in (_add, _save, _supersede, _restore, _confirm, _keep)},
    **{each.__name__[1:]: each for each in (_link, _merge, _accept, _forget, _share, _unshare)},
    "undo": _undo,
}
_OPPOSITES = {"share": "unshare", "unshare": "share"}  # they change a file too


def _undoing(memory: Memory, order: Order, rewritten: Rewritten) -> Order | None:
    before = {name: old.revision if old else "" for name, (old, _) in rewritten.items()}
    seen = {name: state_of(memory, name, new) for name, (_, new) in rewritten.items()}
    if order.action not in _OPPOSITES:
        return Order("undo", order.project, seen=seen, before=before) if before else None
    old = rewritten.get(order.id, (None,))[0]
    if order.action == "unshare" and (old is None or shared_file.is_edited(old)):
        return None  # sharing it again would publish more than its file had
    return Order(_OPPOSITES[order.action], order.project, order.id, seen, before=before)


def _as_it_is(memory: Memory, entry_id: str) -> Json:
    last, successor = last_version(memory, entry_id), memory.successor(entry_id)
    return {
        "id": entry_id,
        "seen": state_of(memory, entry_id),
        "text": last.text if last else "",
        "successor": successor and successor.entry.text,
    }


def _live(memory: Memory, entry_id: str) -> Found:
    if (found := memory.find(entry_id)) is None:
        raise HelixError(f"#{entry_id[:20]} is deleted; restore it first")
    return found


def _moments(order: Order) -> list[str]:
    return list(filter(None, map(str.strip, order.fields.get("when", "").split(","))))
