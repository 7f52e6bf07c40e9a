"""The files that the jobs derive from a log. One that is missing or behind is no problem."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from helix.doctor.diagnosis import Diagnosis, ok, problem
from helix.doctor.logs import keep_copy
from helix.doctor.workers import run_jobs
from helix.errors import NewerFormatError
from helix.index import published, table
from helix.index.embedding.vectors import VERSION as VECTORS_VERSION
from helix.index.embedding.vectors import VectorFile
from helix.index.reader import Reader
from helix.index.sections import map_sections
from helix.store import files
from helix.store.database import is_sound_database
from helix.store.home import Home, Store
from helix.store.layout import DATABASE, REGISTRY, Format
from helix.text.formatting import plural


def check_derived_files(reader: Reader) -> Iterator[Diagnosis]:
    sound = 0
    for store in reader.home.all_stores():
        for file in REGISTRY:
            name, path = file.pattern, store.file(file.pattern)
            if not (file.format and os.path.exists(path)):
                continue
            try:
                if _TESTS[file.format](path):
                    sound += 1
                else:
                    repair = partial(_rebuild, reader.home, store, name)
                    yield problem(f"{path} is damaged", "`helix doctor --repair`", repair)
            except NewerFormatError as error:
                yield problem(str(error), "upgrade Helix; the file has not been touched")
    yield ok(f"{plural(sound, 'file')} sound")


def _rebuild(home: Home, store: Store, name: str) -> str:
    path, kept = store.file(name), ""
    if name == DATABASE:  # the history of use is nowhere else
        kept = f"; the old file is {keep_copy(store, path)}"
    files.remove(path, f"{path}-journal")
    run_jobs(home)
    return f"built it anew{kept}"


def _has_sound_sections(magic: bytes, version: int, path: str) -> bool:
    return map_sections(path, magic, version) is not None or _is_older(path, version)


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


_TESTS: dict[Format, Callable[[str], bool]] = {
    "index": partial(_has_sound_sections, published.MAGIC, published.VERSION),
    "vectors": _are_sound_vectors,
    "database": is_sound_database,
    "table": partial(_has_sound_sections, table.MAGIC, table.VERSION),
}
