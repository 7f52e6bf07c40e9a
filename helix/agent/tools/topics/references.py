"""The `xref` and `graph` actions: which topics refer to which, by a link or by name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import Reply, headed
from helix.agent.tools.targets import named_topic
from helix.agent.tools.topics.browse import topic_sizes
from helix.index import keys
from helix.index.arrays import Rows
from helix.index.links import link_target
from helix.index.reader import Found, Reader, load
from helix.index.view import View
from helix.search import render
from helix.search.keyword import are_among
from helix.search.query import matching_topics
from helix.text.formatting import plural
from helix.text.tokenizer import query_terms

MOST_MENTIONS = 20
MOST_EDGES = 60


class Mentions:
    """Finds the entries that mention a topic: they have every word of its name.

    An entry whose own topic has those words does not count.
    """

    def __init__(self, view: View) -> None:
        self.view = view
        self.names = view.topic_names()
        self._words = cache(lambda name: frozenset(query_terms(_spaced(name))))
        self._rows_with = cache(lambda word: view.arrays.postings(keys.key_of(word))[0])

    def of(self, topic: str) -> Rows:
        words = self._words(topic)
        rows, *others = sorted(map(self._rows_with, words), key=len) or [np.zeros(0, np.uint32)]
        for other in others:
            rows = rows[are_among(rows, other)]
        homes = self.view.arrays["topic"][rows]
        kin = [key for key in np.unique(homes).tolist() if words <= self._words(self.names[key])]
        mentioning: Rows = rows[~np.isin(homes, np.array(kin, np.uint64))]
        return mentioning


def xref(reader: Reader, arguments: TopicsArguments) -> Reply:
    _, topic = named_topic(reader, arguments.topic, arguments.scope)
    views = reader.views_in(arguments.scope)
    shown: list[tuple[Found, str]] = []
    for source, target in _links(reader, views):
        if target.entry.topic == topic:
            shown.append((source, f"links to #{target.entry.id}"))
        elif source.entry.topic == topic:
            shown.append((target, f"linked from #{source.entry.id}"))
    total = len(shown)
    linked = {found.entry.id for found, _ in shown}
    for view in views:
        rows = Mentions(view).of(topic).tolist()[::-1]
        newest = load(view, rows[:MOST_MENTIONS])
        mentions = [(found, "mentions it") for found in newest if found.entry.id not in linked]
        total += len(rows) - len(newest) + len(mentions)
        shown += mentions
    lines = (render.line(reader, found, how) for found, how in shown)
    heading = f"{topic}: {plural(total, 'reference')} to or from other topics"
    text = headed(heading, lines, total, "search for the topic's name")
    return Reply(text, [found for found, _ in shown], {"count": total})


def graph(reader: Reader, arguments: TopicsArguments) -> Reply:
    views = reader.views_in(arguments.scope)
    links = Counter((one.entry.topic, other.entry.topic) for one, other in _links(reader, views))
    mentions = _mention_counts(views, {size.topic for size in topic_sizes(reader, arguments.scope)})
    edges = sorted({*links, *mentions}, key=lambda edge: (-links[edge], -mentions[edge], edge))
    if focus := arguments.focus or arguments.topic:
        wanted = {topic for view in views for topic in matching_topics(view, focus)}
        edges = [edge for edge in edges if not wanted.isdisjoint(edge)]

    def line(edge: tuple[str, str]) -> str:
        counts = ((links[edge], "link"), (mentions[edge], "mention"))
        return f"{' → '.join(edge)}: {', '.join(plural(*c) for c in counts if c[0])}"

    data = [{"from": e[0], "to": e[1], "links": links[e], "mentions": mentions[e]} for e in edges]
    heading = f"{plural(len(edges), 'edge')} between topics"
    text = headed(heading, map(line, edges[:MOST_EDGES]), len(edges), "give a focus")
    return Reply(text, data={"edges": data})


def _mention_counts(views: Sequence[View], topics: set[str]) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for view in filter(lambda view: view.size, views):
        mentions = Mentions(view)
        for topic in topics:
            homes, sizes = np.unique(view.arrays["topic"][mentions.of(topic)], return_counts=True)
            for key, size in zip(homes.tolist(), sizes.tolist(), strict=True):
                counts[mentions.names[key], topic] += size
    return counts


def _links(reader: Reader, views: Sequence[View]) -> Iterator[tuple[Found, Found]]:
    """Both ends of each link that leaves its topic."""
    for view in views:
        linking = view.arrays.live & view.arrays.flagged(keys.LINKING)
        for source in load(view, np.flatnonzero(linking).tolist()):
            for link in source.entry.links:
                target = link_target(reader, link, view)
                if target and target.entry.topic != source.entry.topic:
                    yield source, target


def _spaced(topic: str) -> str:
    return topic.replace("/", " ").replace("-", " ")
