"""The page's writes. Each names its entries and the states of them that it saw, and can be undone.

Only text that the user typed comes from the page. The rest is read from the store, under its lock.
"""

from collections.abc import Callable

from msgspec import Struct, structs

from helix.agent.tools.calls import call_tool, catch_up
from helix.code.anchor import fingerprint
from helix.entry.entry import Entry
from helix.entry.kinds import Deleted
from helix.entry.masking import Masking
from helix.entry.moments import ALWAYS
from helix.errors import HelixError
from helix.index.reader import Found, Reader
from helix.proposals import offers
from helix.search.spiral.insights import Flaw, open_insights
from helix.text.formatting import plural
from helix.text.globs import split_list
from helix.transfer.team import publisher, shared_file
from helix.ui.cards import Json, last_version, state_of
from helix.writer.change import Change
from helix.writer.duplicates import in_place_of
from helix.writer.writer import Rewritten, Writer
from pipelines.capture.forgetting import hide_conversation

Done = tuple[str, str]  # what to say, and the id of a new entry to show


class Order(Struct, frozen=True):
    """A write that the page asks for."""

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
    """The entries of an order are no longer as the page saw them."""

    def __init__(self, entries: list[Json]) -> None:
        super().__init__("This has changed")
        self.entries = entries


def act(writer: Writer, order: Order) -> Json:
    """Carry out an order. The answer has a message, the entry to show, and the order to undo it."""
    if order.action not in _ACTIONS:
        raise HelixError(f'there is no action "{order.action[:40]}"')
    reader = writer.reader
    rewritten: Rewritten = {}

    def check() -> None:
        changed = [name for name, seen in order.seen.items() if state_of(reader, name) != seen]
        if changed and not rewritten:  # once it has written, the changes are the action's own
            raise ChangedError([_as_it_is(reader, name) for name in changed])

    def note(committed: Rewritten) -> None:
        for name, (before, after) in committed.items():
            rewritten[name] = (rewritten[name][0] if name in rewritten else before, after)

    catch_up(writer)  # first, so that what it writes is not taken for the action's
    check()
    watched = structs.replace(writer, precondition=check, on_commit=note)
    message, shown = _ACTIONS[order.action](watched, order)
    return {"message": message, "id": shown, "undo": _undoing(reader.refresh(), order, rewritten)}


def _tool(writer: Writer, name: str, **arguments: object) -> Done:
    reply = call_tool(writer, name, arguments, is_use=False)
    message = " · ".join((reply.text.partition("\n")[0].partition("; restore")[0], *reply.notices))
    return message, reply.entries[0].entry.id if name == "store" else ""


def _edit(writer: Writer, order: Order) -> Done:
    return _tool(writer, "edit", action=order.action, id=order.id)


def _add(writer: Writer, order: Order) -> Done:
    typed = {name: order.fields.get(name, "") for name in ("text", "topic", "source")}
    return _tool(writer, "store", **typed, when=_moments(order), terse=True)


def _save(writer: Writer, order: Order) -> Done:
    entry = _live(writer.reader, order.id).entry
    when = {"when": _moments(order) or ["none"]} if entry.when and "when" in order.fields else {}
    text = order.fields.get("text", "")
    if not text.strip():
        raise HelixError("the text is empty; use Delete to end an entry")
    return _tool(writer, "edit", action="revise", id=entry.id, text=text, **when)


def _supersede(writer: Writer, order: Order) -> Done:
    found = _live(writer.reader, order.id)
    old, text = found.entry, order.fields.get("text", "")
    kept = {"topic": old.topic, "tags": old.tags, "source": found.place.source, "hold": old.hold}
    kept |= {"when": old.when, "links": old.links, "scope": found.view.store.scope}
    return _tool(writer, "store", text=text, supersedes=[old.id], terse=True, **kept)


def _restore(writer: Writer, order: Order) -> Done:
    return _tool(writer, "edit", action="restore", id=order.id, revision=order.revision)


def _confirm(writer: Writer, order: Order) -> Done:
    """Tie an entry to its code as that is now, or to the source that was typed, or to none."""
    found = _live(writer.reader, order.id)
    source = order.fields.get("source", found.place.source).strip()
    with writer.changing(found.view) as change:
        source = source and change.validated(Entry("", found.entry.id, 0, source=source)).source
        anchor = source and fingerprint(writer.reader.worktree.root, source, found.entry.text)
        if source and not anchor:
            raise HelixError(f"the project has no file {source}; give another source, or drop it")
        if order.code not in ("", anchor):
            raise HelixError("its code has changed again; look at it once more")
        change.replace(found.entry.changed(source=source, anchor=anchor))
    return f"#{order.id} holds" + (f" for {source}" if source else ", with no source"), ""


def _keep(writer: Writer, order: Order) -> Done:
    kept, other = _live(writer.reader, order.id), _live(writer.reader, order.other).entry
    with writer.changing(kept.view) as change:
        change.replace(in_place_of(kept.entry, other))
    return f"#{order.id} now supersedes #{other.id}", ""


def _link(writer: Writer, order: Order) -> Done:
    found, other = _live(writer.reader, order.id), _live(writer.reader, order.other).entry
    with writer.changing(found.view) as change:
        change.replace(found.entry.changed(links=(*found.entry.links, f"#{other.id}")))
    return f"#{order.id} now links to #{other.id}", ""


def _merge(writer: Writer, order: Order) -> Done:
    for insight in open_insights(writer.reader):
        if insight.id == order.id and insight.kind is Flaw.MERGE:
            return _tool(writer, insight.tool, **insight.arguments)
    raise HelixError("these topics have changed; look again")


def _accept(writer: Writer, order: Order) -> Done:
    if (rule := writer.reader.find(order.id)) and rule.entry.when:
        offers.accept_shared(writer, rule)
        return f"#{order.id} is now your rule", ""
    proposal = offers.named(writer.reader, order.id)
    text = order.fields.get("text") or proposal.text
    when = _moments(order) or proposal.when or [ALWAYS]
    message, _ = _tool(
        writer, "store", text=text, when=when, topic="rules", scope=proposal.scope, terse=True
    )
    offers.close(writer, proposal)
    return message, ""


def _forget(writer: Writer, order: Order) -> Done:
    count = hide_conversation(writer, order.id)
    return f"forgot {plural(count, 'episode')}; `helix forget {order.id}` erases the text too", ""


def _share(writer: Writer, order: Order) -> Done:
    [path] = publisher.share(writer, [publisher.as_shared(writer.reader, order.id, [], Masking())])
    advice = publisher.obstacle(writer.reader.worktree, [path]) or "commit it to share it"
    return f"wrote {writer.reader.worktree.relative(path)}; {advice}", ""


def _unshare(writer: Writer, order: Order) -> Done:
    return f"removed {writer.reader.worktree.relative(publisher.unshare(writer, order.id))}", ""


def _undo(writer: Writer, order: Order) -> Done:
    views = [view for view in writer.reader.searched() if any(map(view.history, order.before))]
    with writer.changing_all(views) as changes:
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
        change.undo(old)
    elif view.versions(entry_id):
        change.end(entry_id, Deleted())
    elif view.is_dismissed(entry_id):
        change.recall(entry_id)
    else:
        change.dismiss(entry_id)


_ACTIONS: dict[str, Callable[[Writer, Order], Done]] = {
    **dict.fromkeys(("delete", "mute", "unmute", "dismiss"), _edit),
    "add": _add,
    "save": _save,
    "supersede": _supersede,
    "restore": _restore,
    "confirm": _confirm,
    "keep": _keep,
    "link": _link,
    "merge": _merge,
    "accept": _accept,
    "forget": _forget,
    "share": _share,
    "unshare": _unshare,
    "undo": _undo,
}
_OPPOSITES = {"share": "unshare", "unshare": "share"}  # they change a file too


def _undoing(reader: Reader, order: Order, rewritten: Rewritten) -> Order | None:
    """The order that would undo this one, if any would."""
    before = {name: old.revision if old else "" for name, (old, _) in rewritten.items()}
    seen = {name: state_of(reader, name, new) for name, (_, new) in rewritten.items()}
    if order.action not in _OPPOSITES:
        return Order("undo", order.project, seen=seen, before=before) if before else None
    old = rewritten.get(order.id, (None,))[0]
    if order.action == "unshare" and (old is None or shared_file.is_edited(old)):
        return None  # sharing it again would publish more than its file had
    return Order(_OPPOSITES[order.action], order.project, order.id, seen, before=before)


def _as_it_is(reader: Reader, entry_id: str) -> Json:
    last, successor = last_version(reader, entry_id), reader.successor(entry_id)
    return {
        "id": entry_id,
        "seen": state_of(reader, entry_id),
        "text": last.text if last else "",
        "successor": successor and successor.entry.text,
    }


def _live(reader: Reader, entry_id: str) -> Found:
    if (found := reader.find(entry_id)) is None:
        raise HelixError(f"#{entry_id[:20]} is deleted; restore it first")
    return found


def _moments(order: Order) -> list[str]:
    return split_list(order.fields.get("when", ""))
