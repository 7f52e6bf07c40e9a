"""The files that the jobs derive from a log. One that is missing or behind is no problem."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from helix.disk import files, lookup
from helix.disk.sections import map_sections
from helix.doctor.finding import Finding, ok, problem
from helix.doctor.logs import keep_copy
from helix.doctor.workers import run_jobs
from helix.embedding.vectors import VERSION as VECTORS_VERSION
from helix.embedding.vectors import VectorFile
from helix.errors import NewerFormatError
from helix.home import INDEX, VECTORS, Home, Store
from helix.index import published
from helix.index.derived import TABLES
from helix.memory import Memory
from helix.render import plural
from helix.spiral.database import DATABASE, is_sound_database


def check_derived_files(memory: Memory) -> Iterator[Finding]:
    sound = 0
    for store in memory.home.all_stores():
        for name, is_sound in _TESTS.items():
            path = store.file(name)
            if not os.path.exists(path):
                continue
            try:
                if is_sound(path):
                    sound += 1
                else:
                    repair = partial(_rebuild, memory.home, store, name)
                    yield problem(f"{path} is damaged", "`helix doctor --repair`", repair)
            except NewerFormatError as error:
                yield problem(str(error), "upgrade Helix; the file has not been touched")
    yield ok(f"{plural(sound, 'file')} sound")


def _rebuild(home: Home, store: Store, name: str) -> str:
    path, kept = store.file(name), ""
    if name == DATABASE:  # the history of use is nowhere else
        kept = f"; the old file is {keep_copy(store, path)}"
    for suffix in ("", "-wal", "-shm", "-journal"):
        files.remove(path + suffix)
    run_jobs(home)
    return f"built it anew{kept}"


def _is_sound_index(path: str) -> bool:
    return published.open_index(path, verify=True) is not None or _is_older(path, published.VERSION)


def _is_sound_table(path: str) -> bool:
    sections = map_sections(path, lookup.MAGIC, lookup.VERSION, verify=True)
    return sections is not None or _is_older(path, lookup.VERSION)


def _are_sound_vectors(path: str) -> bool:
    """The header alone counts: the embed job replaces a damaged slot by itself."""
    vectors = VectorFile(path).refresh()
    if vectors.newer_version:
        raise NewerFormatError(path, vectors.newer_version)
    return vectors.dimensions > 0 or _is_older(path, VECTORS_VERSION)


def _is_older(path: str, version: int) -> bool:
    """After an upgrade, the jobs replace such a file when they next run."""
    with open(path, "rb") as file:
        return 0 < int.from_bytes(file.read(8)[4:], "little") < version


_TESTS: dict[str, Callable[[str], bool]] = {
    INDEX: _is_sound_index,
    VECTORS: _are_sound_vectors,
    DATABASE: is_sound_database,
    **dict.fromkeys(TABLES, _is_sound_table),
}
