"""The `edit` action that undoes: an entry's earlier versions are in the log until a compaction."""

from itertools import pairwise

import numpy as np

from helix.agent.tools import targets
from helix.agent.tools.arguments import EditArguments
from helix.agent.tools.reply import Reply
from helix.entry.entry import Entry
from helix.entry.history import changed_parts
from helix.entry.kinds import Moved, Trait
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.search import render
from helix.text.formatting import plural
from helix.text.names import topic_name
from helix.text.secrets import quoted
from helix.transfer.team import intake
from helix.writer.writer import Writer

MOST_LISTED = 10
_NO_EDIT = {"topic", "shared"}  # the parts that a rename or a team's file changes


def restore(writer: Writer, arguments: EditArguments) -> Reply:
    chosen = _chosen(writer.reader, arguments)
    if arguments.revision and len(chosen) > 1:
        raise HelixError('"revision" is that of one entry, and the call names several')
    view = chosen[0].view
    with writer.changing(view) as change:
        change.pin_links()
        for each in chosen:
            versions = list(view.entries(reversed(view.versions(each.entry.id))))
            if not versions:
                raise HelixError("another process has just compacted the log; look again")
            wanted = arguments.revision.strip().lower()
            if wanted:
                change.undo(_named(versions, wanted))
            elif view.row_of(each.entry.id) is None:
                change.undo(versions[0])
            else:
                change.undo(*_last_edit(versions))
    intake.follow_if_shared(writer, (each.entry for each in chosen))
    restored = load(view, view.rows_of(each.entry.id for each in chosen))
    if len(restored) == 1:
        text = f"restored {render.line(writer.reader, restored[0], position=restored[0].position)}"
    else:
        text = f"restored {plural(len(restored), 'entry')} in {chosen[0].entry.topic}"
    return Reply(text, restored, used=restored, notices=change.notices())


def _named(versions: list[Entry], revision: str) -> Entry:
    """The version with this revision, in the topic that the entry has now."""
    for version in versions:
        if version.revision == revision:
            return version.changed(topic=versions[0].topic)
    known = ", ".join(list(dict.fromkeys(version.revision for version in versions))[:MOST_LISTED])
    raise HelixError(f"#{versions[0].id} has no revision {quoted(revision)}; the log has {known}")


def _last_edit(versions: list[Entry]) -> tuple[Entry, str]:
    """A live entry as it was before its last edit, and the revision that made that edit."""
    for edit, earlier in pairwise(versions):
        # Renaming its topic and pinning its links rewrite an entry, but do not edit it.
        # Links are only ever added at the end, so those that both versions have are the same.
        links = (*versions[0].links, *earlier.links[len(versions[0].links) :])[: len(earlier.links)]
        before, after = earlier.changed(links=links, topic=edit.topic), versions[0]
        if set(changed_parts(before, after)) - _NO_EDIT or before.modified != after.modified:
            return before, edit.revision
    raise HelixError(
        f"#{versions[0].id} has no earlier version in the log; a rename or a move makes none"
    )


def _was_moved(view: View, entry_id: str) -> bool:
    latest = view.latest(entry_id)
    return bool(latest and isinstance(latest.kind, Moved))


def _chosen(reader: Reader, arguments: EditArguments) -> list[Found]:
    if arguments.id:
        return [_with_id(reader, targets.checked_id(arguments.id), arguments.scope)]
    if arguments.index is not None:
        view, topic = targets.named_topic(reader, arguments.topic, arguments.scope)
        return [targets.entry_at(view, topic, arguments.index)]
    if not (arguments.topic or arguments.match_str):
        raise HelixError('name the entry: by "id", by "match_str", or by "topic"')
    matches: list[Found] = []
    deleted_only = arguments.all or not arguments.match_str
    for view in reader.views_in(arguments.scope):
        rows = _last_versions(view, arguments.topic, deleted_only)
        matches += (
            found
            for found in targets.containing(view, rows, arguments.match_str)
            if not _was_moved(view, found.entry.id)
        )
        if matches and arguments.topic:
            break
    if arguments.all and arguments.topic and matches:
        return matches
    target = quoted(arguments.match_str) if arguments.match_str else "the topic's deleted ones"
    return [targets.only_one(reader, matches, target)]


def _with_id(reader: Reader, entry_id: str, scope: str) -> Found:
    """The live entry with this id, or else the last version of a deleted one."""
    if found := reader.find(entry_id, scope):
        return found
    gone = ""
    for view in reader.searched(scope):
        if _was_moved(view, entry_id):
            gone = "it was moved to the other store, or "
        elif last := load(view, view.versions(entry_id)[-1:]):
            return last[0]
    raise HelixError(f"there is no entry #{entry_id}; {gone}a log compaction may have erased it")


def _last_versions(view: View, topic: str, deleted_only: bool) -> list[int]:
    arrays = view.arrays
    rows = np.flatnonzero(~arrays.having(Trait.MARKER))[::-1]
    rows = rows[np.unique(arrays["id"][rows], return_index=True)[1]]
    if deleted_only:
        rows = rows[~arrays.live[rows]]
    if topic:
        spellings = [keys.key_of(keys.TOPIC + name) for name in (topic, topic_name(topic))]
        rows = rows[np.isin(arrays["topic"][rows], np.array(spellings, np.uint64))]
    last: list[int] = arrays.in_order(rows).tolist()
    return last
