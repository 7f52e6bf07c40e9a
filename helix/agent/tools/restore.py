"""The `edit` action that undoes: an entry's earlier versions are in the log until a compaction."""

import numpy as np

from helix.agent.tools import targets
from helix.agent.tools.arguments import EditArguments
from helix.agent.tools.reorganise import MOVED
from helix.agent.tools.reply import Reply
from helix.errors import HelixError
from helix.index import keys
from helix.index.memory import Memory
from helix.index.stores import Found, load
from helix.index.view import View
from helix.retrieval import render
from helix.store.log.entry import Entry
from helix.text.formatting import plural
from helix.text.names import topic_name
from helix.text.secrets import quoted
from helix.writing.change import changing
from helix.writing.links import pin_positions


def restore(memory: Memory, arguments: EditArguments) -> Reply:
    chosen = _chosen(memory, arguments)
    view = chosen[0].view
    with changing(memory, view) as change:
        pin_positions(change)
        for each in chosen:
            change.replace(_earlier(view, each.entry.id))
    restored = [found for each in chosen if (found := memory.find(each.entry.id, view.store.scope))]
    if len(restored) == 1:
        text = f"restored {render.line(memory, restored[0], position=restored[0].position)}"
    else:
        text = f"restored {plural(len(restored), 'entry')} in {chosen[0].entry.topic}"
    return Reply(text, restored, used=restored, notices=change.notices())


def _earlier(view: View, entry_id: str) -> Entry:
    """A deleted entry as it last was, or a live one as it was before its last edit."""
    versions = [v for v in view.entries(reversed(view.history(entry_id))) if v.origin != MOVED]
    if versions and view.row_of(entry_id) is None:
        return versions[0]
    for version in versions[1:]:
        # Renaming its topic and pinning its links rewrite an entry, but do not edit it.
        # Links are only ever added at the end, so those that both versions have are the same.
        links = (*versions[0].links, *version.links[len(versions[0].links) :])
        same_place = version.changed(topic=versions[0].topic, links=links[: len(version.links)])
        if same_place != versions[0]:
            return same_place
    raise HelixError(f"#{entry_id} has no earlier version since the log was last compacted")


def _chosen(memory: Memory, arguments: EditArguments) -> list[Found]:
    views = memory.views_in(arguments.scope)
    if arguments.id:
        entry_id = targets.checked_id(arguments.id)
        if found := memory.find(entry_id, arguments.scope):
            return [found]
        last = [found for view in views for found in load(view, view.history(entry_id)[-1:])]
        if deleted := [found for found in last if found.entry.origin != MOVED]:
            return deleted[:1]
        gone = "it was moved to the other store, or " if last else ""
        raise HelixError(
            f"there is no entry #{entry_id}; {gone}a log compaction may have erased it"
        )
    if arguments.index is not None:
        view, topic = targets.named_topic(memory, arguments.topic, arguments.scope)
        return [targets.entry_at(view, topic, arguments.index)]
    if not (arguments.topic or arguments.match_str):
        raise HelixError('name the entry: by "id", by "match_str", or by "topic"')
    matches: list[Found] = []
    for view in views:
        rows = _last_versions(
            view, arguments.topic, deleted_only=not arguments.match_str or arguments.all
        )
        matches += (
            found
            for found in targets.containing(view, rows, arguments.match_str)
            if found.entry.origin != MOVED
        )
        if matches and arguments.topic:
            break
    if arguments.all and arguments.topic and matches:
        return matches
    target = quoted(arguments.match_str) if arguments.match_str else "the topic's deleted ones"
    return [targets.only_one(memory, matches, target)]


def _last_versions(view: View, topic: str, deleted_only: bool) -> list[int]:
    arrays = view.arrays
    rows = view.size - 1 - np.unique(arrays["id"][::-1], return_index=True)[1]
    if deleted_only:
        rows = rows[~arrays.live[rows]]
    if topic:
        spellings = [keys.key_of(keys.TOPIC + name) for name in (topic, topic_name(topic))]
        rows = rows[np.isin(arrays["topic"][rows], np.array(spellings, np.uint64))]
    last: list[int] = arrays.in_order(rows).tolist()
    return last
