"""One store's part of a sync folder: a file `ID.REVISION.md` for each current version.

Helix never changes a file, so two machines never write different things to one name, and no
carrier meets a conflict. A deletion is a file too. One that is absent means nothing.
"""

import os
import re

from msgspec import Struct

from helix.clock import Minutes
from helix.errors import HelixError
from helix.ingest import note_file
from helix.ingest.sync.versions import History, Version, following, is_intact
from helix.limits import ENTRY_BYTES
from helix.store import files
from helix.store.home import GLOBAL, Store
from helix.store.log.entry import Entry, revision_name
from helix.store.repository import read_repository
from helix.text.hashing import hash_text
from helix.text.moments import read_moments
from helix.text.names import tag_names, topic_name
from helix.writing.masking import Masking
from helix.writing.screening import check_limits

LARGEST_FILE = 2 * ENTRY_BYTES
_NAME = re.compile(r"([0-9a-z]{8})\.[0-9a-z]{1,16}\.md")
_STRAY_NAME = re.compile(r"[^.~].*\.(?i:md).*(?<!\.tmp)")  # and not a file being written
_STRAY = "it is a conflict copy or a stray, and is not read; take what you need, and delete it"


class Details(Struct, frozen=True, omit_defaults=True):
    """A file's closing comment."""

    id: str
    date: Minutes
    history: History
    modified: str = ""
    origin: str = ""
    anchor: str = ""
    branch: str = ""
    shared: str = ""
    own: bool = False
    unknown: tuple[str, ...] = ()


_HIDDEN = [name for name in Details.__struct_fields__ if name != "history"]


def place_of(store: Store) -> str:
    """Where a store's files are in any sync folder: by its remote, or else by its first commit."""
    repository = read_repository(store.path)
    if store.scope == GLOBAL or not repository.checkouts:
        return "global" if store.scope == GLOBAL else "projects/single"
    checkout = next((c for c in repository.checkouts if c.is_alive), repository.checkouts[-1])
    remote = checkout.current_remote
    if remote and not remote.startswith("/"):  # a path means nothing on another machine
        return f"projects/{topic_name(os.path.basename(remote))}-{hash_text(remote) >> 16:012x}"
    if repository.first_commit:
        return f"projects/commit-{repository.first_commit[:16]}"
    return f"projects/folder-{topic_name(os.path.basename(checkout.root))}"


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path
        self.problems: list[str] = []
        self.stamps: dict[str, dict[str, int]] = {}  # by id, and by name
        if os.path.isdir(path):
            with os.scandir(path) as listed:
                for each in listed:
                    self._note(each)

    def read(self, name: str) -> Version | None:
        """None, with a problem noted, if it is no whole version."""
        try:
            return _version(self._text(name), name)
        except FileNotFoundError:  # the carrier has just removed it
            return None
        except (HelixError, OSError, UnicodeDecodeError) as error:
            self.problems.append(f"{self.path}/{name}: {error}")
            return None

    def put(self, version: Version) -> bool:
        """Write it, unless something other than a part of it has its name. Says if it is there."""
        name, path = name_of(version), f"{self.path}/{name_of(version)}"
        hidden = {field: getattr(version.entry, field) for field in _HIDDEN}
        data = note_file.written(version.entry, Details(history=version.history, **hidden))
        if not data.startswith(files.read_or_empty(path)):
            return False
        files.replace(path, [data])
        self.stamps.setdefault(version.entry.id, {})[name] = _stamp(os.stat(path))
        return True

    def remove(self, entry_id: str, name: str) -> None:
        files.remove(f"{self.path}/{name}")
        self.stamps[entry_id].pop(name, None)

    def stamp(self, entry_id: str) -> int:
        """It changes when any of an entry's files does."""
        return sum(self.stamps.get(entry_id, {}).values()) % (1 << 64)

    def _note(self, file: os.DirEntry[str]) -> None:
        try:
            if named := _NAME.fullmatch(file.name):
                self.stamps.setdefault(named[1], {})[file.name] = _stamp(file.stat())
            elif _STRAY_NAME.fullmatch(file.name):
                self.problems.append(f"{file.path}: {_STRAY}")
        except FileNotFoundError:
            return

    def _text(self, name: str) -> str:
        path = f"{self.path}/{name}"
        if os.path.getsize(path) > LARGEST_FILE or not os.path.isfile(path):
            raise HelixError("it is too large for an entry, or is no file")
        with open(path, encoding="utf-8-sig") as file:
            return file.read()


def name_of(version: Version) -> str:
    return f"{version.entry.id}.{version.history.revision}{note_file.SUFFIX}"


def _version(text: str, name: str) -> Version:
    entry, details, _ = note_file.read(text, Details)
    entry = entry.changed(**{field: getattr(details, field) for field in _HIDDEN})
    version = Version(entry, details.history)
    if name_of(version) != name:
        raise HelixError("its name is not that of the version in it; rename it back, or delete it")
    check_limits(entry.changed(text=entry.id) if entry.is_marker else entry)
    if is_intact(version):
        return version
    if note_file.has_conflict(entry.text):
        raise HelixError("it has git's conflict markers; resolve them")
    edited = _tidied(entry)
    return following(details.history, edited, [revision_name((details.history.revision, edited))])


def _tidied(edited: Entry) -> Entry:
    return Masking().entry(
        edited.changed(
            topic=topic_name(edited.topic) or "general",
            tags=tag_names(edited.tags),
            when=read_moments(edited.when, edited.hold),
        )
    )


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)) % (1 << 64)
