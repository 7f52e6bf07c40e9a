"""The `edit` tool: its actions on entries. Those on whole topics are in `reorganise`."""

from collections.abc import Callable

import numpy as np

from helix.agent.tools import reorganise, targets
from helix.agent.tools.arguments import EditArguments
from helix.agent.tools.repeat import repeat
from helix.agent.tools.reply import Reply
from helix.agent.tools.restore import restore
from helix.entry.entry import Entry
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.proposals import offers
from helix.search.spiral.insights import open_insights
from helix.text import names
from helix.text.categories import cue_tags
from helix.text.formatting import plural, trimmed
from helix.text.secrets import quoted
from helix.writer.change import Change
from helix.writer.compaction import compaction_hint
from helix.writer.editing import tied_anew, with_moments, with_source
from helix.writer.given_moments import given_moments
from helix.writer.writer import Writer

NO_MOMENT = "none"


def edit(writer: Writer, arguments: EditArguments) -> Reply:
    _refuse_misplaced(arguments)
    if arguments.action == "restore":
        return restore(writer, arguments)
    if arguments.action == "dismiss":
        return _dismiss(writer, arguments.id.removeprefix("#"))
    if arguments.action == "repeat":
        return repeat(writer, arguments)
    if arguments.action in ("rename", "merge"):
        return reorganise.retopic(writer, arguments)
    chosen = _chosen(writer.reader, arguments)
    if arguments.action == "move":
        return reorganise.move(writer, chosen, arguments)
    return _act_on(writer, chosen, arguments)


def _dismiss(writer: Writer, name: str) -> Reply:
    """Dismiss a proposed rule, or the insights that have this id or are about this entry."""
    insights = [each for each in open_insights(writer.reader) if name in (each.id, *each.ids)]
    for insight in insights:
        with writer.changing(writer.reader.view(insight.scope)) as change:
            change.dismiss(insight.id)
    dismissed = [each.message for each in insights] or [offers.dismiss(writer, name).text]
    return Reply("\n".join(f"dismissed: {text}" for text in dismissed))


def _act_on(writer: Writer, chosen: list[Found], arguments: EditArguments) -> Reply:
    verb, act = _ACTIONS[arguments.action]
    view = chosen[0].view
    deletes = arguments.action == "delete"
    # An import can put one entry in both stores, and its twin must not take its place.
    twins = _twins(writer.reader, chosen) if deletes and arguments.scope == "all" else {}
    with writer.changing_all([view, *twins]) as [change, *others]:
        if deletes:
            for each in (change, *others):
                each.pin_links()
        for entry in reorganise.still_there(view, chosen, arguments.revision):
            act(change, entry, arguments)
        for other in others:
            for entry_id in twins[other.view]:
                other.delete(entry_id)
    edited = load(view, view.rows_of(each.entry.id for each in chosen))
    notices = [*change.notices(), *filter(None, [compaction_hint(view)])]
    shared = [each.entry.id for each in chosen if each.entry.team_file]
    if shared and arguments.action not in ("mute", "unmute"):
        command = f"helix {'unshare' if deletes else 'share'} {shared[0]}"
        notices.append(f"the team's file in .helix/ is unchanged until `{command}`")
    if arguments.hold and edited and not edited[0].entry.is_binding:
        notices.append("it is the repository's, and holds no call until the user accepts it")
    text = f"{verb} {_outcome(arguments.action, chosen, edited)}"
    return Reply(text, edited, used=edited, notices=notices)


def _outcome(action: str, chosen: list[Found], edited: list[Found]) -> str:
    """The entries that were acted on, and what follows from that."""
    first = chosen[0].entry
    if len(chosen) > 1:
        what = f"{plural(len(chosen), 'entry')} in {first.topic}"
    else:
        what = f"#{first.id} in {first.topic}" + (f"[{edited[0].position}]" if edited else "")
    if action == "delete":
        return f"{what}; restore undoes it, until the log is compacted"
    if action == "mute":
        return f"{what}; no hook gives it, and search still finds it"
    if action == "tag" and len(edited) == 1:
        return f"{what}: {', '.join(edited[0].entry.tags) or 'no tags'}"
    return what


def _refuse_misplaced(arguments: EditArguments) -> None:
    """Refuse an argument that was meant to narrow the call, since ignoring it would widen it."""
    if _sets_fields(arguments) and arguments.action != "revise":
        raise HelixError(f'{arguments.action} takes no "source", "when" or "hold"; revise does')
    if arguments.action in ("rename", "merge"):
        narrowing = (arguments.id, arguments.match_str, arguments.tag, arguments.revision)
        if any(narrowing) or arguments.index is not None:
            raise HelixError(f'{arguments.action} takes a whole topic; name it by "topic" alone')
    elif arguments.tags and arguments.action in ("delete", "move", "restore"):
        raise HelixError(f'{arguments.action} takes no "tags"; "tag" chooses entries by a tag')


def _twins(reader: Reader, chosen: list[Found]) -> dict[View, list[str]]:
    """The ids of the chosen entries that another store has too, by store."""
    others = (view for view in reader.views if view is not chosen[0].view)
    ids = {view: [f.entry.id for f in chosen if view.get(f.entry.id)] for view in others}
    return {view: found for view, found in ids.items() if found}


def _chosen(reader: Reader, arguments: EditArguments) -> list[Found]:
    """The entries to act on: one, unless the call is about a whole topic."""
    if arguments.id:
        return [_confirmed(targets.entry_with_id(reader, arguments.id, arguments.scope), arguments)]
    if not arguments.topic and arguments.match_str:
        everywhere = [
            found
            for view in reader.searched(arguments.scope)
            for found in targets.containing(
                view, np.flatnonzero(view.arrays.live).tolist(), arguments.match_str
            )
        ]
        return [targets.only_one(reader, everywhere, quoted(arguments.match_str))]
    if not arguments.topic:
        raise HelixError('name the entry: by "id", by "match_str", or by "topic" and "index"')
    view, topic = targets.named_topic(reader, arguments.topic, arguments.scope)
    if arguments.index is not None:
        return [_confirmed(targets.entry_at(view, topic, arguments.index), arguments)]
    return _chosen_in_topic(reader, view, topic, arguments)


def _confirmed(found: Found, arguments: EditArguments) -> Found:
    """Hold a call to any piece of the text that it gives too, since positions shift."""
    if arguments.match_str.casefold() not in found.entry.text.casefold():
        raise HelixError(f"#{found.entry.id} does not hold {quoted(arguments.match_str)}")
    return found


def _chosen_in_topic(
    reader: Reader, view: View, topic: str, arguments: EditArguments
) -> list[Found]:
    rows = view.topic_rows(topic)
    target = topic
    if arguments.tag:
        spellings = (arguments.tag, names.tag_name(arguments.tag))
        tagged = {row for tag in spellings for row in view.labelled(keys.TAG + tag)}
        rows = [row for row in rows if row in tagged]
        target = f"the tag {quoted(arguments.tag)}"
    if arguments.match_str:
        target = quoted(arguments.match_str)
    takes_all = arguments.action in ("delete", "tag", "move", "mute", "unmute")
    moves_topic = arguments.action == "move" and not (arguments.match_str or arguments.tag)
    many = (arguments.all and takes_all) or moves_topic
    if not (many or arguments.match_str) and (arguments.tag or arguments.action == "append"):
        rows = rows[-1:]
    found = targets.containing(view, rows, arguments.match_str)
    way_out = "give an id, or all=true (--all)" if takes_all else "give an id"
    return found if many and found else [targets.only_one(reader, found, target, way_out)]


def _text(arguments: EditArguments) -> str:
    if not arguments.text.strip():
        raise HelixError(f'"text" is missing; {arguments.action} needs it')
    return trimmed(arguments.text)


def _append(change: Change, entry: Entry, arguments: EditArguments) -> None:
    _rewrite(change, entry, f"{entry.text}\n{_text(arguments)}")


def _revise(change: Change, entry: Entry, arguments: EditArguments) -> None:
    if not arguments.text.strip() and _sets_fields(arguments):
        entry = _with_fields(change, _with_tags(change, entry, arguments.tags), arguments)
        change.revise(entry, entry.text)
        return
    text = _text(arguments)
    entry = _with_tags(change, entry, (*arguments.tags, *cue_tags(text)))
    _rewrite(change, _with_fields(change, entry.changed(text=text), arguments), text)


def _sets_fields(arguments: EditArguments) -> bool:
    return bool(arguments.source or arguments.when) or arguments.hold is not None


def _with_fields(change: Change, entry: Entry, arguments: EditArguments) -> Entry:
    if not _sets_fields(arguments):
        return entry
    when = given_moments(arguments.when, change.reader, change.view) or entry.moments
    entry = with_moments(change, entry, () if when == (NO_MOMENT,) else when, arguments.hold)
    return with_source(change, entry, arguments.source) if arguments.source.strip() else entry


def _rewrite(change: Change, entry: Entry, text: str) -> None:
    change.revise(tied_anew(change, entry.changed(text=text)), text)


def _with_tags(change: Change, entry: Entry, tags: tuple[str, ...]) -> Entry:
    added = change.validated(Entry("", entry.id, entry.date, tags=tags)).tags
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


def _mute(change: Change, entry: Entry, arguments: EditArguments) -> None:
    muted = arguments.action == "mute"
    if entry.muted != muted:
        change.replace(entry.changed(muted=muted))


_ACTIONS: dict[str, tuple[str, Callable[[Change, Entry, EditArguments], None]]] = {
    "append": ("appended to", _append),
    "revise": ("revised", _revise),
    "delete": ("deleted", _delete),
    "tag": ("tagged", _tag),
    "mute": ("muted", _mute),
    "unmute": ("unmuted", _mute),
}
