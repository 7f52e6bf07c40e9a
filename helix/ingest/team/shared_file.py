"""A file in `.helix/`. Anyone who can commit may have written it, so little in it is believed."""

import os
from pathlib import Path

from msgspec import Struct

from helix.clock import Minutes
from helix.errors import HelixError
from helix.ingest import note_file
from helix.ingest.decoding import read_text
from helix.store.log.entry import Entry, is_id, revision_name
from helix.text.formatting import clip

FOLDER = ".helix"
LARGEST_FILE = 64 * 1024
LONGEST_ANCHOR = 200


class Details(Struct, frozen=True, omit_defaults=True):
    """Its closing comment. Git has its history."""

    id: str
    date: Minutes
    source: str = ""  # that the anchor was taken for
    anchor: str = ""


def written(entry: Entry) -> bytes:
    source = entry.source if entry.anchor else ""
    return note_file.written(entry, Details(entry.id, entry.date, source, entry.anchor))


def read(path: str, notices: list[str]) -> Entry:
    """With its digest. The fields that a shared entry may not have are left out, and named."""
    if os.path.islink(path) or os.path.getsize(path) > LARGEST_FILE:
        raise HelixError(f"it is a link, or larger than {LARGEST_FILE // 1024} KiB")
    return parse(read_text(path, notices=notices), path, notices)


def parse(text: str, path: str, notices: list[str]) -> Entry:
    if note_file.has_conflict(text):
        raise HelixError("it has git's conflict markers; resolve them")
    entry, details, unread = note_file.read(text, Details)
    if not is_id(details.id):
        raise HelixError("its closing comment has no id")
    if leaves_repository(entry, os.path.dirname(os.path.dirname(path))):
        raise HelixError(f'its source "{clip(entry.source, 60)}" is outside the repository')
    if unread := unread + ["muted"] * entry.muted:
        notices.append(f"{path}: a shared entry has no {', '.join(unread)}, so that is ignored")
    is_anchored = details.source == entry.source and details.anchor.isprintable()
    anchor = details.anchor if is_anchored and "]" not in details.anchor else ""
    entry = entry.changed(id=details.id, anchor=anchor[:LONGEST_ANCHOR], muted=False)
    return entry.changed(date=details.date, shared=revision_name(entry))


def path_of(shared: Entry, root: str) -> str:
    return f"{root}/{FOLDER}/{os.path.basename(shared.origin.partition(':')[2])}"


def with_text(digest: str, text: str) -> str:
    """What an entry records of its file. The second half tells if its text is still the file's."""
    return digest + revision_name(note_file.normal_text(text))


def is_edited(entry: Entry) -> bool:
    return not entry.shared.endswith(with_text("", entry.text))


def leaves_repository(entry: Entry, root: str) -> bool:
    path = entry.file.strip().replace("\\", "/")
    if path.startswith(("http://", "https://")) or not path:
        return False
    if path.startswith(("/", "~")) or ".." in path.split("/") or ":/" in path or "\0" in path:
        return True
    return not Path(os.path.realpath(Path(root, path))).is_relative_to(os.path.realpath(root))
