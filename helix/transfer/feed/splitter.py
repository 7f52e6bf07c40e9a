"""Turn a file's text into entries: one for each piece, with what the front matter says of it."""

import os
from collections import Counter

from msgspec import Struct, structs

from helix import clock
from helix.clock import Minutes
from helix.code.anchor import fingerprint
from helix.entry.entry import Entry
from helix.entry.ids import id_for
from helix.entry.kinds import Document
from helix.errors import HelixError
from helix.text.categories import DECISIONS
from helix.text.formatting import clip
from helix.text.names import tag_names
from helix.text.secrets import well_formed
from helix.transfer import metadata
from helix.transfer.feed import file_types, records
from helix.transfer.feed.documents import (
    TITLE_CHARACTERS,
    heading_of,
    split_markdown,
    split_restructured,
)
from helix.transfer.feed.pieces import Piece, split_code
from helix.transfer.fields import Fields, read_document
from helix.writer.change import Draft


class Passage(Struct, frozen=True):
    """A piece as it would be stored if it were new."""

    entry: Entry
    is_dated: bool  # by its front matter, and not by when its file was saved
    stated_tags: tuple[str, ...]  # those of its front matter, and of its status
    headings: str  # a hash of its place within its file


def passages_of(
    draft: Draft, path: str, text: str, not_kept: Counter[str], committed: Minutes | None = None
) -> list[Passage]:
    """The validated passages of a file. `not_kept` counts the fields that none of them holds."""
    project = draft.reader.project
    now = draft.reader.now()
    name = project.relative(path)
    if "\n" in name or well_formed(name) != name:
        raise HelixError(f"{name!r} has a name that no source can hold; rename it")
    # A secret may span a blank line, and half of one is not recognised.
    text = draft.masking.text(text, name, keep_lines=True)
    matter, pieces = split_file(path.removesuffix(".gz"), text)
    is_record = file_types.is_document(name) and records.is_record(name, pieces)
    if is_record:
        pieces = records.with_status(pieces)
    # A checkout gives every file today's date.
    saved = min(committed or clock.from_unix(os.stat(path).st_mtime), now)
    dates = metadata.UPDATED + metadata.CREATED
    date = min(metadata.date_of(matter, default=saved, now=now, others=dates), now)
    tags = metadata.tags_of(matter)
    kind = Document(name)
    topic = file_types.topic_of(name)
    passages: list[Passage] = []
    seen: Counter[str] = Counter()
    for piece in pieces:
        seen[piece.name] += 1
        source = f"{name}:{piece.line}"
        category = file_types.tags_of(name, heading_of(piece.name), is_first=not passages)
        if is_record and records.has_status(piece.text):
            category = (DECISIONS.tag,)
        stated = (*tags, *(records.retired_tags(piece.text) if is_record else ()))
        place = (piece.name, str(seen[piece.name]))
        entry = Entry(
            topic=topic,
            text=piece.text,
            date=date,
            id=id_for(kind.origin, *place),
            tags=(*category, *stated),
            source=source,
            kind=kind,
            anchor=fingerprint(project.root, source, piece.text),
        )
        entry = draft.validated(entry, source)
        passages.append(Passage(entry, date != saved, tag_names(stated), id_for(*place)))
    not_kept.update(matter.unread())
    return passages


def split_file(path: str, text: str) -> tuple[Fields, list[Piece]]:
    """A file's front matter and its pieces, split as its name suggests."""
    if path.lower().endswith(file_types.RESTRUCTURED):
        return Fields({}), list(split_restructured(text))
    if not file_types.is_document(path):
        return Fields({}), list(split_code(path, text))
    try:
        matter, body = read_document(text)
    except HelixError:  # what only looks like front matter is fed as text
        matter, body = Fields({}), text
    title = matter.value("title")
    title = " ".join(title.split()) if isinstance(title, str) else ""
    pieces = list(split_markdown(body, title))
    opening = pieces[0].text.casefold() if pieces else ""
    if not title or clip(title, TITLE_CHARACTERS).casefold() not in opening:
        matter.put_back("title")  # the document has another of its own
    return matter, _with_details(pieces, matter)


def _with_details(pieces: list[Piece], matter: Fields) -> list[Piece]:
    """Add the description to the first piece, and the status to each, as each is read alone."""
    first, *rest = pieces or [Piece(1, "")]
    text = "\n".join(filter(None, (first.text, *metadata.description_of(matter, first.text))))
    if not text:
        return []
    conditions = metadata.conditions_of(matter)
    return [
        structs.replace(piece, text="\n".join((piece.text, *conditions)))
        for piece in (structs.replace(first, text=text), *rest)
    ]
