"""The `edit` actions that put entries elsewhere: rename, merge and move."""

from helix.agent.tools.arguments import EditArguments
from helix.agent.tools.reply import Reply
from helix.agent.tools.targets import named_topic
from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index import keys
from helix.index.links import find_topic, pinned
from helix.index.reader import Found
from helix.index.view import View
from helix.store.home import GLOBAL, PROJECT
from helix.text.formatting import plural
from helix.text.secrets import quoted
from helix.writer.moves import move_entry
from helix.writer.writer import Writer


def still_there(view: View, chosen: list[Found], revision: str = "") -> list[Entry]:
    """The chosen entries as they are under the lock: another process may have been first."""
    entries = [entry for found in chosen if (entry := view.get(found.entry.id))]
    if len(entries) < len(chosen):
        raise HelixError("another process has just deleted the entry; look again")
    if revision and len(entries) > 1:
        raise HelixError('"revision" is that of one entry, and the call names several')
    if revision and entries[0].revision != revision.strip().lower():
        raise HelixError(
            f"#{entries[0].id} has changed: it is at revision {entries[0].revision}, "
            f"not {quoted(revision)}; read it again"
        )
    return entries


def retopic(writer: Writer, arguments: EditArguments) -> Reply:
    """Rename a topic, or merge it into another, where its entries come last."""
    renames = arguments.action == "rename"
    wanted = arguments.new_name if renames else arguments.into
    if not wanted.strip():
        raise HelixError(f'"{"new_name" if renames else "into"}" is missing; give a topic')
    view, old = named_topic(writer.reader, arguments.topic, arguments.scope)
    with writer.changing(view) as change:
        existing = None if renames else find_topic([view], wanted)
        new = existing[1] if existing else change.validated(Entry(wanted, old, 0)).topic
        if new == old:
            raise HelixError(f"{old} has that name already")
        if renames and view.labelled(keys.TOPIC + new):
            raise HelixError(f"{new} exists already; use merge to join the two")
        if not (renames or existing):
            raise HelixError(f'there is no topic "{new}" beside {old}; use rename, or move first')
        change.pin_links()
        entries = list(view.entries(view.topic_rows(old)))
        for entry in entries:
            change.replace(entry.changed(topic=new, links=pinned(writer.reader, view, entry.links)))
    verb = f"renamed {old} to" if renames else f"merged {old} into"
    return Reply(f"{verb} {new}: {plural(len(entries), 'entry')}", notices=change.notices())


def move(writer: Writer, chosen: list[Found], arguments: EditArguments) -> Reply:
    owner = writer.reader_of(chosen[0].view)
    scope = arguments.into.strip().lower()
    if scope not in (PROJECT, GLOBAL):
        raise HelixError(f'"into" is {quoted(arguments.into)}; give {PROJECT} or {GLOBAL}')
    source, target = chosen[0].view, owner.view(scope)
    if source is target:
        only = "there is only one store here" if len(owner.views) == 1 else f"it is {scope} already"
        raise HelixError(only)
    with writer.changing_all([target, source]) as (arriving, leaving):
        leaving.pin_links()
        entries = still_there(source, chosen, arguments.revision)
        for entry in entries:
            move_entry(entry, arriving, leaving)
    arrived = [found for entry in entries if (found := owner.find(entry.id, scope))]
    what = f"#{entries[0].id}" if len(entries) == 1 else plural(len(entries), "entry")
    return Reply(
        f"moved {what} in {entries[0].topic} to the {scope} store",
        arrived,
        notices=arriving.notices() + leaving.notices(),
    )
