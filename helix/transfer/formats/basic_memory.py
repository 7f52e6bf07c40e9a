"""basic-memory, and any Markdown kept its way: a note in each file, with `[[links]]`."""

import os
import re
from collections.abc import Iterator

from helix.entry.entry import Entry
from helix.text.prose import without_code
from helix.transfer.imports.source import Incoming, Reading, Source
from helix.transfer.metadata import details_of, tags_of

DEFAULT_TYPE = "note"
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")
_OBSERVATION = re.compile(r"^[-*] \[([^\[\]\n]{2,40})\](?!\() (.*)", re.MULTILINE)
# Words, unlike a time, a date, a footnote, a citation or a checkbox.
_CATEGORY = re.compile(r"[^\W\d_][^\s/:.,_-]*(?:[ /_-]+[^\W\d_][^\s/:.,_-]*)*")
_HASH_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")


def recognises(source: Source) -> bool:
    return source.is_markdown


def read(source: Source) -> Reading:
    matter = source.front_matter
    if not source.text.strip():
        return
    title = matter.text("title") or source.stem
    path = os.path.splitext(os.path.relpath(source.path, source.root or "."))[0]
    # Masked first, or part of a secret might become a tag.
    text = source.masking.text(source.body.strip(), source.path)
    types = (name for name in tags_of(matter, ("type",)) if name != DEFAULT_TYPE)
    tags = (*tags_of(matter), *types, *_observed_tags(text))
    # A title of one word is a label such as n01. A longer one says what the note is about.
    if " " in title and title.casefold() not in text.partition("\n")[0].casefold():
        text = f"{title}\n{text}"
    entry = Entry(
        topic=os.path.dirname(path),
        text=text or title,
        date=source.written,
        tags=tags,
    )
    permalink = matter.text("permalink")
    names = (title, path, source.stem, permalink, permalink.partition("/")[2])
    details = details_of(matter, entry.text)
    place = f"{source.path}:1"
    yield Incoming(entry, place, tuple(filter(None, names)), wiki_links(text), details=details)


def wiki_links(text: str) -> tuple[str, ...]:
    return tuple(name.strip().removeprefix("memory://") for name in _WIKI_LINK.findall(text))


def _observed_tags(text: str) -> Iterator[str]:
    """The categories and tags in lines such as `- [category] A fact #tag`."""
    for category, observation in _OBSERVATION.findall(without_code(text)):
        if _CATEGORY.fullmatch(category):
            yield category
        yield from _HASH_TAG.findall(observation)
