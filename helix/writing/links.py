"""Links between entries. One given as `topic:index` is pinned to its target's id."""

from helix.index import keys
from helix.index.stores import Found, Stores, load
from helix.index.view import View
from helix.store.log.entry import is_id
from helix.text.names import topic_name
from helix.writing.change import Change


def find_topic(views: list[View], name: str) -> tuple[View, str] | None:
    """The first store that has this topic, and its spelling there."""
    for view in views:
        for topic in dict.fromkeys((name, topic_name(name))):
            if view.labelled(keys.TOPIC + topic):
                return view, topic
    return None


def link_target(stores: Stores, link: str, first: View | None = None) -> Found | None:
    """What an id or a `topic:index` names. The topic is looked for in `first`, then everywhere."""
    if is_id(link.removeprefix("#")):
        return stores.find(link)
    name, _, index = link.rpartition(":")
    place = find_topic([first, *stores.views] if first else stores.views, name)
    if place is None or not index.isdecimal() or len(index) > 9:
        return None
    view, topic = place
    return next(iter(load(view, view.topic_rows(topic)[int(index) :][:1])), None)


def pinned(stores: Stores, view: View, links: tuple[str, ...]) -> tuple[str, ...]:
    """The links as ids. One with no target stays as it was given."""
    targets = ((link, link_target(stores, link, view)) for link in links)
    return tuple(dict.fromkeys(f"#{found.entry.id}" if found else link for link, found in targets))


def pin_positions(change: Change) -> None:
    """Pin the links that the original wrote, before a change that shifts positions."""
    view = change.view
    for entry in view.entries(view.labelled(keys.UNPINNED)):
        if (links := pinned(change.memory, view, entry.links)) != entry.links:
            change.receive(entry.changed(links=links))
