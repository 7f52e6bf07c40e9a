"""One store's part of a sync folder: a file `ID.REVISION.md` for each current version.

Helix never changes a file, so two machines never write different things to one name, and no
carrier meets a conflict. A deletion is a file too. One that is absent means nothing.
"""

import os
import re

import msgspec
from msgspec import Struct

from helix.entry import codec
from helix.entry.entry import Entry
from helix.entry.history import History, edit_of, history_of, is_intact, with_history
from helix.entry.ids import ID_LENGTH
from helix.entry.masking import Masking
from helix.entry.moments import read_moments
from helix.errors import HelixError
from helix.limits import ENTRY_BYTES
from helix.store import files
from helix.text.names import DEFAULT_TOPIC, tag_names, topic_name
from helix.transfer import note_file
from helix.transfer.sync import eviction
from helix.writer.validation import check_limits

LARGEST_FILE = 2 * ENTRY_BYTES
VERSION_NAME = re.compile(r"([0-9a-z]{8})\.([0-9a-z]{1,16})\.md")  # an id and a revision
_STRAY_NAME = re.compile(r"[^.~].*\.(?i:md).*(?<!\.tmp)")  # and not a file being written
_STRAY = "it is a conflict copy or a stray, and is not read; take what you need, and delete it"


# The fields that the closing comment has by name. Any other goes among `unknown`, which is all
# that an earlier Helix on the same folder passes on.
_NAMED = ("id", "date", "modified", "origin", "anchor", "branch", "shared", "own")
_ELSEWHERE = ("text", *note_file.FRONT_MATTER, "revisions", "changes", "ended", "unknown")


class SyncedFile(Struct, frozen=True):
    name: str
    entry: Entry  # if the file was edited by hand, the version that follows the one it was


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path
        self.strays: dict[str, list[str]] = {}  # by the id that their names begin with
        self._problems: dict[str, str] = {}  # by name
        self._evicted: set[str] = set()  # the names that `read` found not to be downloaded
        self.stamps: dict[str, dict[str, int]] = {}  # by id, and by name
        if os.path.isdir(path):
            with os.scandir(path) as listed:
                for each in listed:
                    self._note(each)

    @property
    def problems(self) -> list[str]:
        return [f"{self.path}/{name}: {cause}" for name, cause in self._problems.items()]

    @property
    def waiting(self) -> list[str]:
        """The paths of the files that were needed, and that the cloud has yet to bring back."""
        return [f"{self.path}/{name}" for name in sorted(self._evicted)]

    def read(self, entry_id: str) -> list[SyncedFile]:
        """An entry's files. One that is evicted, or is no whole version, is noted and left out."""
        found = []
        for name in sorted(self.stamps.get(entry_id, ())):
            try:
                found.append(SyncedFile(name, _version(self._text(name), name)))
            except FileNotFoundError:  # the carrier has just removed it
                continue
            except eviction.EvictedError:
                self._evicted.add(name)
            except (HelixError, OSError, UnicodeDecodeError) as error:
                self._problems[name] = str(error)
        return found

    def put(self, version: Entry, history: History) -> bool:
        """Write a version, unless something other than a part of it has its name. Say if it did."""
        name = name_of(version)
        path, data = f"{self.path}/{name}", note_file.written(version, _comment(version, history))
        try:
            if not data.startswith(eviction.read_local(path)):
                return False
        except (HelixError, OSError):
            self.read(version.id)  # which notes why
            return False
        files.replace(path, [data])
        self.stamps.setdefault(version.id, {})[name] = _stamp(os.stat(path))
        return True

    def remove(self, entry_id: str, name: str) -> None:
        path = f"{self.path}/{name}"
        files.remove(path, eviction.placeholder_of(path))
        self._evicted.discard(name)
        self.stamps.get(entry_id, {}).pop(name, None)
        self._problems.pop(name, None)

    def unread(self, entry_id: str) -> list[str]:
        """The names of an entry's files that are strays, or that `read` found unsound."""
        names = (*self.stamps.get(entry_id, ()), *self.strays.get(entry_id, ()))
        return [name for name in names if name in self._problems]

    def evicted(self, entry_id: str) -> list[str]:
        """The names of an entry's files that `read` found not to be downloaded."""
        return [name for name in self.stamps.get(entry_id, ()) if name in self._evicted]

    def stamp(self, entry_id: str) -> int:
        """A number that changes when any of an entry's files does."""
        return sum(self.stamps.get(entry_id, {}).values()) % (1 << 64)

    def _note(self, file: os.DirEntry[str]) -> None:
        placeholder = eviction.PLACEHOLDER.fullmatch(file.name)
        try:
            if named := VERSION_NAME.fullmatch(placeholder[1] if placeholder else file.name):
                self.stamps.setdefault(named[1], {})[named[0]] = _stamp(file.stat())
            elif _STRAY_NAME.fullmatch(file.name):
                self._problems[file.name] = _STRAY
                self.strays.setdefault(file.name[:ID_LENGTH], []).append(file.name)
        except FileNotFoundError:
            return

    def _text(self, name: str) -> str:
        path = f"{self.path}/{name}"
        if not eviction.is_listed(path):
            raise FileNotFoundError(path)
        if files.stamp_of(path)[1] > LARGEST_FILE:
            raise HelixError("it is too large for an entry")
        text = eviction.read_local(path).decode("utf-8-sig")
        # If the first line ends as Helix wrote it, any carriage return is the entry's own.
        return text if text.startswith("---\n") else note_file.with_line_feeds(text)


def name_of(version: Entry) -> str:
    return f"{version.id}.{version.revision}{note_file.SUFFIX}"


def revision_in(name: str) -> str:
    return name.split(".")[1]


def sealed(version: Entry) -> History:
    """A version's history, with digests that a change of line ends leaves alone."""
    return history_of(_with_normal_text(version))


def _with_normal_text(entry: Entry) -> Entry:
    return entry.changed(text=note_file.normal_text(entry.text))


def _comment(version: Entry, history: History) -> dict[str, object]:
    fields = codec.to_fields(version)
    comment = {name: fields[name] for name in _NAMED if name in fields}
    others = [name for name in fields if name not in (*_NAMED, *_ELSEWHERE)]
    unknown = [*version.unknown, *(f"{name}: {codec.spelt(name, fields[name])}" for name in others)]
    return comment | {"history": history} | ({"unknown": unknown} if unknown else {})


def _version(text: str, name: str) -> Entry:
    file = note_file.read(text)
    try:
        history = msgspec.convert(file.comment.get("history"), History)
    except msgspec.ValidationError as error:
        raise HelixError(f"its closing comment is damaged: {error}") from None
    hidden = {key: file.comment[key] for key in (*_NAMED, "unknown") if key in file.comment}
    entry = codec.from_fields({"date": 0} | hidden | file.fields)
    if name_of(with_history(entry, history)) != name:
        raise HelixError("its name is not that of the version in it; rename it back, or delete it")
    check_limits(entry.changed(text=entry.id) if entry.is_marker else entry)
    if is_intact(_with_normal_text(entry), history):
        return with_history(entry, history)
    if note_file.has_conflict(entry.text):
        raise HelixError("it has git's conflict markers; resolve them")
    return edit_of(history, _tidied(_with_normal_text(entry)))


def _tidied(edited: Entry) -> Entry:
    edited = edited.changed(
        topic=topic_name(edited.topic) or DEFAULT_TOPIC, tags=tag_names(edited.tags)
    )
    return Masking().entry(edited.with_moments(read_moments(edited.when, edited.hold), edited.hold))


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)) % (1 << 64)
