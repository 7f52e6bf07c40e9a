"""The fields worth keeping in any record or front matter: dates, tags and a few details.

Tools and people add these under many names. A value that cannot be used does not spoil its record:
it stays unread, and so is reported with the other fields that were not kept.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from helix import clock
from helix.clock import DAY, Minutes
from helix.errors import HelixError
from helix.transfer.fields import Fields

CREATED = (
    *("date", "created", "created_at", "created_at_iso", "date_created", "creation_date"),
    *("timestamp", "pub_date", "publish_date", "published_at"),
)
UPDATED = (
    *("updated", "updated_at", "updated_at_iso", "last_updated", "date_modified"),
    *("modified", "modified_at", "last_modified", "lastmod"),
)
_TAGS = ("tags", "tag", "keywords", "labels", "categories", "category")
# Each detail's label in an entry's text, and the names of its field.
_Labels = dict[str, tuple[str, ...]]
_TITLE: _Labels = {"Title": ("title",)}
_DESCRIPTIONS: _Labels = {"Description": ("description",), "Summary": ("summary",)}
_CONDITIONS: _Labels = {
    "Status": ("status",),
    "Superseded by": ("superseded_by",),
    "Applies to": ("globs", "paths", "apply_to"),
}
_DETAIL_LINES = re.compile(rf"^(?:{'|'.join(_DESCRIPTIONS | _CONDITIONS)}): .*\n?", re.MULTILINE)
_OLDEST = clock.from_unix(0)

Value = TypeVar("Value")


def date_of(
    fields: Fields,
    *own: str,
    default: Minutes,
    now: Minutes,
    others: tuple[str, ...] = CREATED + UPDATED,
) -> Minutes:
    """The date under a format's `own` names, which must be sound, or else under the `others`."""
    date = fields.date(*own, default=default) if fields.value(*own) is not None else None
    for holder, name in fields.offered(others):
        found = _usable(holder, name, partial(holder.date, default=default))
        if date is None and found is not None and _OLDEST < found <= now + DAY:
            date = found
        elif found != date:  # the same moment under another name is no loss
            holder.put_back(name)
    return default if date is None else date


def tags_of(fields: Fields, names: tuple[str, ...] = _TAGS) -> tuple[str, ...]:
    tags: list[str] = []
    for holder, name in fields.offered(names):
        tags += _usable(holder, name, holder.words) or ()
    return tuple(tags)


def description_of(fields: Fields, text: str) -> list[str]:
    """Lines that describe a text, unless it says the same itself."""
    return list(_lines(fields, _DESCRIPTIONS, text))


def conditions_of(fields: Fields) -> list[str]:
    """Lines that say whether and where a text holds: its status, and the files that it is for."""
    return list(_lines(fields, _CONDITIONS))


def details_of(fields: Fields, text: str) -> tuple[str, ...]:
    """Lines for a note's title, description and conditions."""
    return (*_lines(fields, _TITLE | _DESCRIPTIONS, text), *conditions_of(fields))


def without_details(text: str) -> str:
    """A fed piece without the lines that its front matter gave it."""
    return _DETAIL_LINES.sub("", text).strip()


def _lines(fields: Fields, labels: _Labels, said: str = "") -> Iterator[str]:
    for label, names in labels.items():
        for holder, name in fields.offered(names):
            texts = _usable(holder, name, holder.texts) or ()
            value = " ".join(", ".join(texts).split())
            if value.casefold() not in " ".join(said.casefold().split()):
                yield f"{label}: {value}"


def _usable(fields: Fields, name: str, read: Callable[[str], Value]) -> Value | None:
    """What `read` makes of a field, or None if it is unusable, and then it counts as unread."""
    try:
        return read(name)
    except HelixError:
        fields.put_back(name)
        return None
