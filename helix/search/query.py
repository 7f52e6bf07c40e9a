"""A query, and the rows that its filters allow."""

import re
from fnmatch import fnmatchcase
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from helix.clock import Minutes
from helix.entry.entry import split_source
from helix.entry.ids import id_number
from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.arrays import Mask
from helix.index.derived import TAGS
from helix.index.view import View
from helix.store.project import Project
from helix.text.names import tag_name, topic_name

Mode = Literal["hybrid", "semantic", "and", "or"]

LONGEST_QUERY = 4_000
_FILTER = re.compile(r"(?<!\S)(tag|topic|source):([^\s:]\S*)")


class Query(Struct, frozen=True):
    """What to search for, and the filters that narrow it."""

    text: str = ""
    mode: Mode = "hybrid"
    limit: int = 10
    scope: str | None = None
    tags: tuple[str, ...] = ()  # all of them
    topic: str = ""  # with its subtopics, or a glob
    source: str = ""  # a file, a folder or a glob
    after: Minutes | None = None
    before: Minutes | None = None
    active_files: tuple[str, ...] = ()  # files being worked on; their entries rank higher
    episodes: bool | None = None  # only those, or none of them
    related: bool = True  # whether related entries come along


def with_inline_filters(query: Query, project: Project) -> Query:
    """Move `tag:`, `topic:` and `source:` out of the text."""
    text = query.text[:LONGEST_QUERY]
    for name, value in _FILTER.findall(text):
        if name == "tag":
            query = structs.replace(query, tags=(*query.tags, *value.split(",")))
        elif name == "topic":
            query = structs.replace(query, topic=value)
        else:
            query = structs.replace(query, source=project.relative(split_source(value)[0]))
    return structs.replace(query, text=_FILTER.sub("", text).strip())


def matching_topics(view: View, pattern: str) -> list[str]:
    """The topics that a name covers, its subtopics included, or that a glob matches."""
    spellings = {pattern.lower()} if "*" in pattern else {pattern.lower(), topic_name(pattern)}
    openings = tuple(re.split(r"[*?[]", spelling)[0].rstrip("/") for spelling in spellings)
    return [
        topic
        for topic in view.listed(keys.TOPIC)
        if topic.lower().startswith(openings)  # which spares nearly all topics the full test
        and any(_covers(spelling, topic.lower()) for spelling in spellings)
    ]


def allowed_rows(view: View, query: Query) -> Mask:
    arrays = view.arrays
    # Remembered fixes stay out, unless the query names their topic.
    allowed = arrays.live if query.topic else arrays.searchable
    if query.topic:
        topics = matching_topics(view, query.topic)
        allowed = allowed & arrays.with_any([keys.TOPIC + topic for topic in topics])
    if query.episodes is not None:
        allowed = allowed & (arrays.of_kind(Episode) == query.episodes)
    for tag in query.tags:
        allowed = allowed & tagged_rows(view, tag)
    if query.source:
        allowed = allowed & _sourced_rows(view, query.source)
    if query.after is not None:
        allowed = allowed & (arrays["date"] >= query.after)
    if query.before is not None:
        allowed = allowed & (arrays["date"] < query.before)
    return allowed


def tagged_rows(view: View, tag: str) -> Mask:
    """The rows with a tag, whether the user gave it or a job derived it."""
    name = tag_name(tag)
    given = [found for found in view.listed(keys.TAG) if tag_name(found) == name]
    derived = _rows_of(view, view.derived.table(TAGS).labelled(name))
    derived &= ~view.arrays.flagged(keys.TAGGED)
    return derived | view.arrays.with_any([keys.TAG + found for found in given])


def _sourced_rows(view: View, pattern: str) -> Mask:
    paths = [
        path
        for path in view.listed(keys.FILE)
        if _covers(pattern, path) or path.endswith(f"/{pattern}")
    ]
    moved = _rows_of(view, view.derived.moved_to(pattern))
    return moved | view.arrays.with_any([keys.FILE + path for path in paths])


def _rows_of(view: View, ids: list[str]) -> Mask:
    if not ids:  # as for most tags
        return np.zeros(view.size, np.bool_)
    return np.isin(view.arrays["id"], np.array([id_number(found) for found in ids], np.uint64))


def _covers(pattern: str, path: str) -> bool:
    if "*" in pattern:
        return fnmatchcase(path, pattern) or pattern == f"{path}/*"
    return path == pattern or path.startswith(f"{pattern.rstrip('/')}/")
