"""A file in `.helix/`. Anyone who can commit may have written it, so little in it is believed."""

import os
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Struct, msgpack

from helix.clock import Minutes
from helix.entry import codec
from helix.entry.entry import BOOKKEEPING, Entry
from helix.entry.ids import is_id, revision_name
from helix.entry.kinds import Trait
from helix.errors import HelixError
from helix.text.formatting import clip
from helix.text.secrets import well_formed
from helix.transfer import note_file
from helix.transfer.decoder import read_text

FOLDER = ".helix"
LARGEST_FILE = 64 * 1024
LONGEST_ANCHOR = 200


class Details(Struct, frozen=True, omit_defaults=True):
    """A file's closing comment. Git has its history."""

    id: str
    date: Minutes
    source: str = ""  # that the anchor was taken for
    anchor: str = ""
    more: codec.FlatFields = {}  # what else may be shared, and has no place in the front matter


def written(entry: Entry) -> bytes:
    source = entry.source if entry.anchor else ""
    more = _further(codec.to_fields(entry.uncounted().changed(team_file="")))
    details = Details(entry.id, entry.date, source, entry.anchor, more)
    return note_file.written(entry, msgspec.to_builtins(details))


def read(path: str, notices: list[str]) -> Entry:
    """A file's entry, with its digest. Fields that it may not have are left out, and named."""
    if os.path.islink(path) or os.path.getsize(path) > LARGEST_FILE:
        raise HelixError(f"it is a link, or larger than {LARGEST_FILE // 1024} KiB")
    return parse(read_text(path, notices=notices), path, notices)


def parse(text: str, path: str, notices: list[str]) -> Entry:
    if note_file.has_conflict(text):
        raise HelixError("it has git's conflict markers; resolve them")
    file = note_file.read(text)
    try:
        details = msgspec.convert(file.comment, Details)
    except msgspec.ValidationError as error:
        raise HelixError(f"its closing comment is damaged: {error}") from None
    entry = codec.from_fields(_further(details.more) | file.fields | {"date": 0})
    if entry.team_file or Trait.SHARED not in entry.provenance.policy.traits:
        raise HelixError("its closing comment names a kind that is never shared")
    if not is_id(details.id):
        raise HelixError("its closing comment has no id")
    if leaves_repository(entry, os.path.dirname(os.path.dirname(path))):
        raise HelixError(f'its source "{clip(entry.source, 60)}" is outside the repository')
    if unread := [*file.unread, "muted"] if entry.muted else file.unread:
        notices.append(f"{path}: a shared entry has no {', '.join(unread)}, so that is ignored")
    is_anchored = details.source == entry.source and details.anchor.isprintable()
    anchor = details.anchor if is_anchored and "]" not in details.anchor else ""
    entry = entry.uncounted()  # a lesson's repeats are one user's, and no file may claim any
    entry = entry.changed(id=details.id, anchor=anchor[:LONGEST_ANCHOR], muted=False)
    return entry.changed(date=details.date, shared=_digest(entry))


def name_of(path: str) -> str:
    return well_formed(os.path.basename(path))


def path_of(shared: Entry, root: str) -> str:
    return f"{root}/{FOLDER}/{os.path.basename(shared.team_file)}"


def with_text(digest: str, text: str) -> str:
    """What an entry records of its file. The second half tells if its text is still the file's."""
    return digest + revision_name(note_file.normal_text(text))


def is_edited(entry: Entry) -> bool:
    """Whether the entry's text is no longer that of its file."""
    return not entry.shared.endswith(with_text("", entry.text))


def leaves_repository(entry: Entry, root: str) -> bool:
    path = entry.file.strip().replace("\\", "/")
    if path.startswith(("http://", "https://")) or not path:
        return False
    if path.startswith(("/", "~")) or ".." in path.split("/") or ":/" in path or "\0" in path:
        return True
    return not Path(os.path.realpath(Path(root, path))).is_relative_to(os.path.realpath(root))


def _further(fields: codec.FlatFields) -> codec.FlatFields:
    """The fields that a team may share, beyond those of the front matter."""
    unwanted = {*BOOKKEEPING, *note_file.FRONT_MATTER, "text", "unknown"}
    return {
        name: value
        for name, value in fields.items()
        if name in codec.FIELD_TYPES and name not in unwanted
    }


def _digest(entry: Entry) -> str:
    """A digest of a file's fields, as a MessagePack map 16. Stores keep it, so it never changes."""
    fields = codec.to_fields(entry) | {"confidence": entry.confidence}
    pairs = [(name, fields[name]) for name in codec.FIELD_TYPES if name in fields]
    header = b"\xde" + len(pairs).to_bytes(2)
    return revision_name(msgspec.Raw(header + b"".join(map(msgpack.encode, chain(*pairs)))))
