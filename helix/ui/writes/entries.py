"""The writes that a button makes to one entry."""

from msgspec import structs

from helix.entry.kinds import Author
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index.links import find_topic
from helix.store.home import GLOBAL, PROJECT
from helix.text.formatting import plural
from helix.transfer.team import publisher
from helix.ui.sharing import State, sharing_of
from helix.ui.states import last_known, state_of
from helix.ui.writes.orders import Done, Order, live, named, use_tool, with_notices
from helix.writer.writer import Writer

# The actions of the `edit` tool that need only an id, each with its word.
VERBS = {
    "delete": "Deleted",
    "restore": "Restored",
    "mute": "Muted",
    "unmute": "Unmuted",
    "repeat": "Counted a repeat of",
}


def edit(writer: Writer, order: Order) -> Done:
    before = last_known(writer.reader, order.id)
    use_tool(writer, "edit", action=order.action, id=order.id)
    assert before  # or the tool would have refused
    message = f"{VERBS[order.action]} {named(before.entry)}"
    if order.action == "delete" and before.entry.team_file:
        message += ". The team keeps its file until you remove that, under Shared"
    return Done(message)


def move(writer: Writer, order: Order) -> Done:
    reply = use_tool(writer, "edit", action="move", id=order.id, into=order.other)
    message = f"Moved {named(reply.entries[0].entry)} to the {order.other} store"
    back = _opposite(writer, "move", order.id, other=PROJECT if order.other == GLOBAL else GLOBAL)
    return Done(with_notices(message, reply.notices), undo=back, is_only_logged=False)


def retopic(writer: Writer, order: Order) -> Done:
    """Rename an entry's whole topic. If the name is taken, the two topics become one."""
    found, name = live(writer.reader, order.id), order.fields.topic or ""
    exists = find_topic([found.view], name)
    how = {"action": "merge", "into": name} if exists else {"action": "rename", "new_name": name}
    reply = use_tool(writer, "edit", topic=found.entry.topic, scope=found.view.store.scope, **how)
    return Done(reply.text.capitalize())


def delete_topic(writer: Writer, order: Order) -> Done:
    found = live(writer.reader, order.id)
    topic, scope = found.entry.topic, found.view.store.scope
    count = len(found.view.topic_rows(topic))
    use_tool(writer, "edit", action="delete", topic=topic, scope=scope, all=True)
    return Done(f"Deleted {plural(count, 'entry')} in {topic}")


def restore_text(writer: Writer, order: Order) -> Done:
    """Give an entry an earlier text again, and leave the rest of it as it is."""
    view = (found := live(writer.reader, order.id)).view
    if found.entry.author is Author.REPOSITORY:  # its moments are still not the user's choice
        writer = structs.replace(writer, author=Author.REPOSITORY)
    with writer.changing(view) as change:
        texts = {each.revision: each.text for each in view.entries(view.versions(order.id))}
        if order.revision not in texts:
            raise HelixError("that text is no longer in the log, which has been compacted")
        entry = change.revise(live(writer.reader, order.id).entry, texts[order.revision])
    return Done(f"Restored an earlier text of {named(entry)}")


def share(writer: Writer, order: Order) -> Done:
    entry = publisher.as_shared(writer.reader, order.id, [], Masking())
    if order.revision not in ("", entry.revision):
        raise HelixError(f"#{order.id} has changed since you saw it; look at it once more")
    [path] = publisher.share(writer, [entry])
    advice = publisher.obstacle(writer.reader.worktree, [path]) or "commit it to share it"
    # Taking the file away would not undo an update of it.
    undo = None if entry.team_file else _opposite(writer, "unshare", order.id)
    message = f"Wrote {writer.reader.worktree.relative(path)}; {advice}"
    return Done(message, undo=undo, is_only_logged=False)


def unshare(writer: Writer, order: Order) -> Done:
    found = writer.reader.find(order.id)
    # After a change here, sharing it again would publish more than its file had.
    was_published = found and sharing_of(writer.reader, found).state is State.PUBLISHED
    path = writer.reader.worktree.relative(publisher.unshare(writer, order.id))
    undo = _opposite(writer, "share", order.id) if was_published else None
    return Done(f"Removed {path}", undo=undo, is_only_logged=False)


def _opposite(writer: Writer, action: str, entry_id: str, other: str = "") -> Order:
    """An order for an entry as it is now."""
    reader = writer.reader.refresh()
    seen, revision = {entry_id: state_of(reader, entry_id)}, live(reader, entry_id).entry.revision
    return Order(action, id=entry_id, seen=seen, other=other, revision=revision)
