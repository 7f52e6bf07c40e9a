"""basic-memory, and any Markdown kept its way: a note in each file, with `[[links]]`."""

import os
import re

from helix.ingest.source import Note, Reading, Source
from helix.store.log.entry import Entry

_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")
_OBSERVATION = re.compile(r"^[-*] \[([^\[\]\n]{2,40})\](?!\() (.*)", re.MULTILINE)
_HASH_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]*)")


def recognises(source: Source) -> bool:
    return source.is_markdown


def read(source: Source) -> Reading:
    matter, text = source.front_matter, source.body.strip()
    if not source.text.strip():
        return
    title = matter.text("title") or source.stem
    path = os.path.splitext(os.path.relpath(source.path, source.root or "."))[0]
    tags = [*matter.words("tags")]
    for category, observation in _OBSERVATION.findall(text):
        tags += (category, *_HASH_TAG.findall(observation))
    # A title of one word is a label such as n01. A longer one says what the note is about.
    if " " in title and title.casefold() not in text.partition("\n")[0].casefold():
        text = f"{title}\n{text}"
    entry = Entry(
        topic=os.path.dirname(path),
        text=text or title,
        date=source.written,
        tags=tuple(tags),
    )
    permalink = matter.text("permalink")
    names = (title, path, source.stem, permalink, permalink.partition("/")[2])
    yield Note(entry, f"{source.path}:1", tuple(filter(None, names)), wiki_links(text))


def wiki_links(text: str) -> tuple[str, ...]:
    return tuple(name.strip().removeprefix("memory://") for name in _WIKI_LINK.findall(text))
