"""The `edit` tool: its actions on entries. Those on whole topics are in `reorganise`."""

from collections.abc import Callable

import numpy as np

from helix.agent.tools import reorganise, targets
from helix.agent.tools.arguments import EditArguments
from helix.agent.tools.reply import Reply
from helix.agent.tools.restore import restore
from helix.errors import HelixError
from helix.index import keys
from helix.index.memory import Memory
from helix.index.stores import Found
from helix.index.view import View
from helix.store.log.entry import Entry
from helix.text import names
from helix.text.categories import cue_tags
from helix.text.formatting import plural
from helix.text.secrets import quoted
from helix.writing.change import Change, changing
from helix.writing.links import pin_positions, pinned


def edit(memory: Memory, arguments: EditArguments) -> Reply:
    _refuse_misplaced(arguments)
    if arguments.action == "restore":
        return restore(memory, arguments)
    if arguments.action in ("rename", "merge"):
        return reorganise.retopic(memory, arguments)
    chosen = _chosen(memory, arguments)
    if arguments.action == "move":
        return reorganise.move(memory, chosen, arguments.into)
    verb, act = _ACTIONS[arguments.action]
    view, topic = chosen[0].view, chosen[0].entry.topic
    with changing(memory, view) as change:
        if arguments.action == "delete":
            pin_positions(change)
            _keep_superseded(change, {each.entry.id: each.entry for each in chosen})
        for entry in reorganise.still_there(view, chosen):
            act(change, entry, arguments)
    edited = [found for each in chosen if (found := memory.find(each.entry.id, view.store.scope))]
    if len(chosen) > 1:
        what = f"{plural(len(chosen), 'entry')} in {topic}"
    else:
        what = f"#{chosen[0].entry.id} in {topic}" + (f"[{edited[0].position}]" if edited else "")
    if arguments.action == "delete":
        what += "; restore undoes it, until the log is compacted"
    elif arguments.action == "tag" and len(edited) == 1:
        what += f": {', '.join(edited[0].entry.tags) or 'no tags'}"
    return Reply(f"{verb} {what}", edited, used=edited, notices=change.notices())


def _refuse_misplaced(arguments: EditArguments) -> None:
    """Ignoring an argument that was meant to narrow a call would widen it."""
    if arguments.action in ("rename", "merge"):
        narrowing = (arguments.id, arguments.match_str, arguments.tag, arguments.index is not None)
        if any(narrowing):
            raise HelixError(f'{arguments.action} takes a whole topic; name it by "topic" alone')
    elif arguments.tags and arguments.action in ("delete", "move", "restore"):
        raise HelixError(f'{arguments.action} takes no "tags"; "tag" chooses entries by a tag')


def _keep_superseded(change: Change, deleted: dict[str, Entry]) -> None:
    """A successor takes over what a deleted entry superseded, which would else be current again."""
    view = change.view
    rows = {row for old in deleted for row in view.labelled(keys.SUPERSEDES + old)}
    for heir in (entry for entry in view.entries(sorted(rows)) if entry.id not in deleted):
        older = list(heir.supersedes)
        for entry_id in older:  # it grows, along a chain of deleted entries
            if entry_id in deleted:
                older += [old for old in deleted[entry_id].supersedes if old not in older]
        if len(older) > len(heir.supersedes):
            links = pinned(change.memory, view, heir.links)
            change.replace(heir.changed(supersedes=tuple(older), links=links))


def _chosen(memory: Memory, arguments: EditArguments) -> list[Found]:
    """The entries to act on: one, unless the call is about a whole topic."""
    if arguments.id:
        return [_confirmed(targets.entry_with_id(memory, arguments.id, arguments.scope), arguments)]
    if not arguments.topic and arguments.match_str:
        everywhere = [
            found
            for view in memory.views_in(arguments.scope)
            for found in targets.containing(
                view, np.flatnonzero(view.arrays.live).tolist(), arguments.match_str
            )
        ]
        return [targets.only_one(memory, everywhere, quoted(arguments.match_str))]
    if not arguments.topic:
        raise HelixError('name the entry: by "id", by "match_str", or by "topic" and "index"')
    view, topic = targets.named_topic(memory, arguments.topic, arguments.scope)
    if arguments.index is not None:
        return [_confirmed(targets.entry_at(view, topic, arguments.index), arguments)]
    return _chosen_in_topic(memory, view, topic, arguments)


def _confirmed(found: Found, arguments: EditArguments) -> Found:
    """Positions shift, so a call that also gives a piece of the text is held to it."""
    if arguments.match_str.casefold() not in found.entry.text.casefold():
        raise HelixError(f"#{found.entry.id} does not hold {quoted(arguments.match_str)}")
    return found


def _chosen_in_topic(
    memory: Memory, view: View, topic: str, arguments: EditArguments
) -> list[Found]:
    rows, target = view.topic_rows(topic), topic
    if arguments.tag:
        spellings = (arguments.tag, names.tag_name(arguments.tag))
        tagged = {row for tag in spellings for row in view.labelled(keys.TAG + tag)}
        rows, target = [row for row in rows if row in tagged], f"the tag {quoted(arguments.tag)}"
    if arguments.match_str:
        target = quoted(arguments.match_str)
    takes_all = arguments.action in ("delete", "tag", "move")
    many = arguments.all and takes_all
    many |= arguments.action == "move" and not (arguments.match_str or arguments.tag)
    if not (many or arguments.match_str) and (arguments.tag or arguments.action == "append"):
        rows = rows[-1:]
    found = targets.containing(view, rows, arguments.match_str)
    way_out = "give an id, or all=true (--all)" if takes_all else "give an id"
    return found if many and found else [targets.only_one(memory, found, target, way_out)]


def _text(arguments: EditArguments) -> str:
    if not arguments.text.strip():
        raise HelixError(f'"text" is missing; {arguments.action} needs it')
    return arguments.text.strip("\r\n").rstrip()


def _append(change: Change, entry: Entry, arguments: EditArguments) -> None:
    _rewrite(change, entry, f"{entry.text}\n{_text(arguments)}")


def _revise(change: Change, entry: Entry, arguments: EditArguments) -> None:
    text = _text(arguments)
    _rewrite(change, _with_tags(change, entry, (*arguments.tags, *cue_tags(text))), text)


def _rewrite(change: Change, entry: Entry, text: str) -> None:
    """The new text describes the code as it is now, so the entry is stale no longer."""
    source = change.view.derived.place(entry).source
    change.revise(change.anchored(entry.changed(text=text), source), text)


def _with_tags(change: Change, entry: Entry, tags: tuple[str, ...]) -> Entry:
    added = change.screened(Entry("", entry.id, entry.date, tags=tags)).tags
    return entry.changed(tags=tuple(dict.fromkeys((*entry.tags, *added))))


def _delete(change: Change, entry: Entry, _: EditArguments) -> None:
    change.delete(entry.id)


def _tag(change: Change, entry: Entry, arguments: EditArguments) -> None:
    if not (arguments.tags or arguments.remove):
        raise HelixError('give "tags" to add, or tags to "remove"')
    removed = names.tag_names(arguments.remove)
    tags = _with_tags(change, entry, arguments.tags).tags
    tags = tuple(tag for tag in tags if names.tag_name(tag) not in removed)
    if tags != entry.tags:
        change.replace(entry.changed(tags=tags))


_ACTIONS: dict[str, tuple[str, Callable[[Change, Entry, EditArguments], None]]] = {
    "append": ("appended to", _append),
    "revise": ("revised", _revise),
    "delete": ("deleted", _delete),
    "tag": ("tagged", _tag),
}
