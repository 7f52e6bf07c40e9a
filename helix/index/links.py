"""Links between entries. One given as `topic:index` is pinned to its target's id."""

from collections.abc import Sequence

from helix.entry.ids import is_id
from helix.index import keys
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.text.names import topic_name


def find_topic(views: Sequence[View], name: str) -> tuple[View, str] | None:
    """The first store that has this topic, and its spelling there."""
    for view in views:
        for topic in dict.fromkeys((name, topic_name(name))):
            if view.labelled(keys.TOPIC + topic):
                return view, topic
    return None


def link_target(reader: Reader, link: str, first: View | None = None) -> Found | None:
    """What an id or a `topic:index` names. The topic is looked for in `first`, then everywhere."""
    if is_id(link.removeprefix("#")):
        return reader.find(link)
    name, _, index = link.rpartition(":")
    place = find_topic([first, *reader.views] if first else reader.views, name)
    if place is None or not index.isdecimal() or len(index) > 9:
        return None
    view, topic = place
    return next(iter(load(view, view.topic_rows(topic)[int(index) :][:1])), None)


def pinned(reader: Reader, view: View, links: tuple[str, ...]) -> tuple[str, ...]:
    """The links as ids. One with no target stays as it was given."""
    targets = ((link, link_target(reader, link, view)) for link in links)
    return tuple(dict.fromkeys(f"#{found.entry.id}" if found else link for link, found in targets))
